#include <tactus/control/api/recording_finder.hpp>
#include <tactus/control/storage/recordings/recording_folder.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// Sends a GET to each host that has run the match, and returns the bodies of the 200 answers.
std::vector<std::string> ask_past_hosts(const RecordingFinder& finder, MatchId match,
                                        std::optional<std::uint32_t> epoch,
                                        const std::string& path) {
    std::map<std::uint32_t, std::string> owners;  // By epoch.
    if (const std::optional<MatchRecord> record = finder.history.find(match)) {
        owners[record->epoch] = record->host;
    }
    for (const EpochRecord& change : finder.history.epochs(match)) {
        owners[change.epoch - 1] = change.from_host;
    }
    std::vector<std::string> bodies;
    for (const HostLease& host : finder.cluster.leases.hosts()) {
        // A host that has been started again has another id, and the same address and files.
        const bool has_run_it = std::ranges::any_of(owners, [&](const auto& owner) {
            return epoch.value_or(owner.first) == owner.first &&
                   address_in_host_id(owner.second) == address_in_host_id(host.id);
        });
        try {
            if (HttpResponse answer = has_run_it
                                          ? finder.cluster.peers.request(host.api, "GET", path)
                                          : HttpResponse{404};
                answer.status == 200) {
                bodies.push_back(std::move(answer.body));
            }
        } catch (const PeerUnreachable&) {
            continue;
        }
    }
    return bodies;
}

}  // namespace

Json RecordingFinder::list(MatchId match) const {
    std::map<std::pair<std::int64_t, std::int64_t>, Json> found;
    for (const std::string& body :
         ask_past_hosts(*this, match, {}, "/v1/matches/" + to_string(match) + "/recordings")) {
        const Json answer = Json::parse(body);
        for (const Json& recording : answer.at("recordings")) {
            found[{recording.at("epoch"), recording.at("first_step")}] = recording;
        }
    }
    Json listed = Json::array();
    for (const auto& [place, recording] : found) {
        listed.push_back(recording);
    }
    return listed;
}

std::optional<std::string> RecordingFinder::fetch(const std::string& name) const {
    const std::optional<RecordingName> parts = RecordingName::read(name);
    if (!parts) {
        return {};
    }
    std::vector<std::string> copies =
        ask_past_hosts(*this, parts->match, parts->epoch, "/v1/recordings/" + name);
    return copies.empty() ? std::nullopt : std::optional(std::move(copies.front()));
}

HttpResponse recording_response(const std::string& name, std::optional<std::string> bytes) {
    if (!bytes) {
        return problem(404, "there is no recording \"" + excerpt(name) +
                                "\"; see GET /v1/matches/{id}/recordings");
    }
    return {200,
            "application/octet-stream",
            std::move(*bytes),
            {{"Content-Disposition", "attachment; filename=\"" + name + "\""}}};
}

}  // namespace tactus::detail
