#include <set>

#include <fmt/core.h>

#include <tactus/control/api/answers.hpp>
#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

Json describe_offers(std::span<const HostLease> hosts) {
    std::map<std::pair<std::string, std::uint64_t>, const MapOffer*> offers;
    for (const HostLease& host : hosts) {
        for (const MapOffer& offer : host.maps) {
            if (offer.is_current) {
                offers.emplace(std::pair(offer.name, offer.build), &offer);
            }
        }
    }
    Json maps = Json::array();
    for (const auto& [key, offer] : offers) {
        maps.push_back({{"name", offer->name},
                        {"game", offer->game},
                        {"max_players", offer->seats},
                        {"build", fmt::format("{:016x}", offer->build)}});
    }
    return maps;
}

}  // namespace

Json describe_host(const HostLease& host) {
    const std::string_view unavailable = why_unavailable(host);
    return {{"id", host.id},
            {"address", to_string(host.main_address())},
            {"api", (host.api_has_tls ? "https://" : "http://") + to_string(host.api)},
            {"zone", host.zone},
            {"status", unavailable.empty() ? "open" : unavailable},
            {"shards", host.shards},
            {"matches", host.matches},
            {"players", host.players},
            {"load", host.load},
            {"loss", host.loss},
            {"memory", host.memory ? Json{{"limit_bytes", host.memory->limit},
                                          {"room_bytes", host.memory->room},
                                          {"match_bytes", host.memory->matches}}
                                   : Json()},
            {"cluster_keys", host.cluster_keys},
            {"maps", describe_offers({&host, 1})}};
}

HttpResponse describe_hosts(std::span<const HostLease> hosts) {
    Json described = Json::array();
    for (const HostLease& host : hosts) {
        described.push_back(describe_host(host));
    }
    return reply(200, {{"hosts", described}});
}

HttpResponse describe_maps(std::span<const HostLease> hosts) {
    return reply(200, {{"maps", describe_offers(hosts)}});
}

HttpResponse describe_games(std::span<const HostLease> hosts) {
    std::map<std::string, std::vector<std::string>> outcome_seats;
    for (const HostLease& host : hosts) {
        for (const MapOffer& offer : host.maps) {
            // A host of release 0.1 names none.
            if (std::vector<std::string>& known = outcome_seats[offer.game]; known.empty()) {
                known = offer.outcome_seats;
            }
        }
    }
    Json games = Json::array();
    for (const auto& [name, seats] : outcome_seats) {
        games.push_back({{"name", name}, {"outcome_seats", seats}});
    }
    return reply(200, {{"games", games}});
}

Json describe_record(const MatchRecord& match) {
    const std::optional<Address> host = address_in_host_id(match.host);
    return {{"id", to_string(match.id)},
            {"map", match.map},
            {"game", match.game},
            {"tags", match.tags},
            {"status", match_state_names[static_cast<int>(match.state)]},
            {"host", host ? Json(to_string(*host)) : Json()},
            {"zone", match.zone},
            {"epoch", match.epoch},
            {"shard", nullptr},
            {"players", is_final(match.state) ? 0 : match.players},
            {"bots", nullptr},
            {"seats_taken", nullptr},
            {"max_players", nullptr},
            {"joinable", is_final(match.state) ? Json(false) : Json()},
            {"spectators", nullptr},
            {"step", match.step.number},
            {"tick_ms", nullptr},
            {"tick_reason", nullptr}};
}

HttpResponse list_past_matches(HistoryStore& history, const PageRequest& page,
                               const std::string& host) {
    std::vector<MatchRecord> records = history.matches({.state = page.status,
                                                        .host = host,
                                                        .map = page.map,
                                                        .limit = page.limit + 1,
                                                        .after = page.after,
                                                        .tags = page.tags});
    const bool more = records.size() > page.limit;
    records.resize(std::min(records.size(), page.limit));
    Json matches = Json::array();
    std::ranges::transform(records, std::back_inserter(matches), describe_record);
    return reply(
        200, {{"matches", matches}, {"next", more ? Json(to_string(records.back().id)) : Json()}});
}

HttpResponse answer_from_record(const Call& call, const MatchRecord& match) {
    switch (call.operation) {
        case Operation::get_match:
        case Operation::end_match: return reply(200, describe_record(match));
        case Operation::list_players: return reply(200, {{"players", Json::array()}});
        default: return problem(409, "the match has ended");
    }
}

HttpResponse answer_for_waiting(const Call& call, const MatchRecord& world,
                                CheckpointStore& checkpoints, WorldCopies& copies) {
    if (call.operation == Operation::get_match) {
        return reply(200, describe_record(world));
    }
    if (call.operation == Operation::end_match && end_world(world, checkpoints, copies)) {
        return reply(200, describe_record(copies.history().find(world.id).value()));
    }
    return problem(503, "the world waits: " + world.waiting);
}

}  // namespace tactus::detail
