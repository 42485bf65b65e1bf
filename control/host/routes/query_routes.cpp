#include <tactus/control/api/answers.hpp>
#include <tactus/control/api/requests.hpp>
#include <tactus/control/host/routes/query_routes.hpp>
#include <tactus/control/host/routes/world_json.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

Json describe_player(const PlayerSummary& player) {
    constexpr std::array statuses{"vacant", "reserved", "connected", "held"};
    Json json{{"player", player.occupant.player.name.view()},
              {"seat", player.seat.index},
              {"team", player.team},
              {"status", statuses[static_cast<int>(player.occupant.status)]},
              {"flagged", player.occupant.flagged}};
    if (player.occupant.status == Occupant::Status::connected) {
        json["address"] = to_string(player.address);
        json["rtt_ms"] = std::round(to_milliseconds(player.round_trip) * 10) / 10;
        json["loss"] = std::round(double{player.loss} * 1000) / 1000;
        json["down_kbit"] = std::round(double{player.bytes_per_second} / 12.5) / 10;
        json["snapshot_interval_ms"] = std::round(to_milliseconds(player.snapshot_interval));
        json["queue_ms"] = std::round(to_milliseconds(player.queue));
        json["throttled"] = player.throttled_to_kbit > 0;
    }
    return json;
}

bool is_running(const std::optional<MatchSummary>& match) {
    return match && match->status < Match::Status::ended;
}

}  // namespace

HttpResponse QueryRoutes::list_matches(const Call& call,
                                       std::span<const MatchRecord> waiting) const {
    const PageRequest wanted = PageRequest::read(call.request);
    if (wanted.is_for_past_matches()) {
        return list_past_matches(answers.history, wanted, answers.self.id);
    }
    std::map<MatchId, Json> page;  // Null for a match that has ended.
    for (const MatchRecord& world : waiting) {
        if (world.id > wanted.after && wanted.allows(world.state) &&
            wanted.allows(world.map, world.tags) && !matches.find(world.id)) {
            page[world.id] = describe_record(world);
        }
    }
    const auto has_map_and_tags = [&](const MatchEntry& match) {
        return wanted.allows(match.map->name(), match.options->tags);
    };
    // Only its shard knows a match's status, so a filter by that must look at them all.
    const std::size_t most = wanted.status ? SIZE_MAX : wanted.limit + 1;
    for (const MatchSummary& match : matches.list(wanted.after, most, has_map_and_tags)) {
        if (match.status != Match::Status::ended &&
            wanted.allows(static_cast<MatchState>(match.status))) {
            page[match.id] = answers.describe(call, match);
        } else if (!wanted.status) {
            page[match.id] = nullptr;
        }
    }
    const bool more = page.size() > wanted.limit;
    while (page.size() > wanted.limit) {
        page.erase(std::prev(page.end()));
    }
    Json listed = Json::array();
    for (auto& [id, match] : page) {
        if (!match.is_null()) {
            listed.push_back(std::move(match));
        }
    }
    return reply(200, {{"matches", listed},
                       {"next", more ? Json(to_string(page.rbegin()->first)) : Json()}});
}

HttpResponse QueryRoutes::find_player(const Call& call) const {
    Json seats = Json::array();
    for (const MatchId id : seat_index.matches_of(call.subject)) {
        const std::optional<MatchSummary> match = matches.find(id);
        for (const PlayerSummary& player :
             match ? matches.players(*match) : std::vector<PlayerSummary>{}) {
            if (player.occupant.player.name.view() == call.subject) {
                seats.push_back(describe_player(player));
                seats.back()["match"] = answers.describe(call, *match);
            }
        }
    }
    return reply(200, {{"player", call.subject}, {"seats", seats}});
}

HttpResponse QueryRoutes::get_match(const Call& call) const {
    const std::optional<MatchSummary> match = matches.find(call.match());
    return match ? reply(200, answers.describe(call, *match)) : answers.for_absent(call);
}

HttpResponse QueryRoutes::list_players(const Call& call) const {
    const std::optional<MatchSummary> match = matches.find(call.match());
    if (!match) {
        return answers.for_absent(call);
    }
    Json players = Json::array();
    for (const PlayerSummary& player : matches.players(*match)) {
        players.push_back(describe_player(player));
    }
    return reply(200, {{"players", players}});
}

HttpResponse QueryRoutes::get_level(const Call& call) const {
    const std::optional<MatchSummary> match = matches.find(call.match());
    return is_running(match) ? reply(200, level_json(match->map->level()))
                             : answers.for_absent(call);
}

HttpResponse QueryRoutes::get_world(const Call& call) const {
    const std::optional<MatchSummary> match = matches.find(call.match());
    if (!is_running(match)) {
        return answers.for_absent(call);
    }
    World world(*match->map);
    bool is_copied = false;
    matches.visit(match->id, [&](const Match& running, Instant) {
        is_copied = &running.map() == match->map.get();
        if (is_copied) {
            world.mirror(running.world());
        }
    });
    return is_copied ? HttpResponse{200, "application/json", world_json(world)}
                     : answers.for_absent(call);
}

}  // namespace tactus::detail
