#include <tactus/control/api/recording_finder.hpp>
#include <tactus/control/storage/objects/stored_recordings.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// Sends a GET to each host that has run the match, and returns the bodies of the 200 answers.
std::vector<std::string> ask_past_hosts(const RecordingFinder& finder, MatchId match,
                                        std::optional<std::uint32_t> epoch,
                                        const std::string& path) {
    if (finder.cluster == nullptr) {
        return {};
    }
    const HttpHeaders headers =
        finder.objects != nullptr ? HttpHeaders{{disk_only_header, "1"}} : HttpHeaders{};
    std::map<std::uint32_t, std::string> owners;  // By epoch.
    if (const std::optional<MatchRecord> record = finder.history.find(match)) {
        owners[record->epoch] = record->host;
    }
    for (const EpochRecord& change : finder.history.epochs(match)) {
        owners[change.epoch - 1] = change.from_host;
    }
    std::vector<std::string> bodies;
    for (const HostLease& host : finder.cluster->leases.hosts()) {
        // A host that has been started again has another id, and the same address and files.
        const bool has_run_it = std::ranges::any_of(owners, [&](const auto& owner) {
            return epoch.value_or(owner.first) == owner.first &&
                   address_in_host_id(owner.second) == address_in_host_id(host.id);
        });
        try {
            if (HttpResponse answer =
                    has_run_it ? finder.cluster->peers.request(host.api, "GET", path, {}, headers)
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

Json describe_recording(const ListedRecording& file) {
    return {{"name", file.name.text()}, {"url", "/v1/recordings/" + file.name.text()},
            {"epoch", file.name.epoch}, {"first_step", file.name.first_step.number},
            {"bytes", file.bytes},      {"growing", file.is_growing}};
}

std::vector<ListedRecording> list_stored(ObjectStore& objects, HistoryStore& history,
                                         MatchId match) {
    const std::vector<StoredRecordings::Listed> stored = StoredRecordings{objects}.list(match);
    std::vector<ListedRecording> listed;
    listed.reserve(stored.size());
    for (const StoredRecordings::Listed& file : stored) {
        listed.push_back({file.name, file.bytes});
    }
    // Any other file that is still in parts was left so by a host that died.
    if (!stored.empty() && !stored.back().is_whole) {
        const std::optional<MatchRecord> record = history.find(match);
        listed.back().is_growing =
            record && !is_final(record->state) && record->epoch == stored.back().name.epoch;
    }
    return listed;
}

}  // namespace

Json RecordingFinder::list(MatchId match, std::span<const ListedRecording> own) const {
    std::map<std::pair<std::int64_t, std::int64_t>, Json> found;
    const auto add_missing = [&](std::span<const ListedRecording> files) {
        for (const ListedRecording& file : files) {
            found.try_emplace({file.name.epoch, file.name.first_step.number},
                              describe_recording(file));
        }
    };
    add_missing(own);
    for (const std::string& body :
         ask_past_hosts(*this, match, {}, "/v1/matches/" + to_string(match) + "/recordings")) {
        const Json answer = Json::parse(body);
        for (const Json& recording : answer.at("recordings")) {
            found[{recording.at("epoch"), recording.at("first_step")}] = recording;
        }
    }
    if (objects != nullptr) {
        add_missing(list_stored(*objects, history, match));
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
    if (!copies.empty()) {
        return std::move(copies.front());
    }
    return objects != nullptr ? StoredRecordings{*objects}.fetch(*parts) : std::nullopt;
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
