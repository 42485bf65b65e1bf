#include <tactus/control/log.hpp>
#include <tactus/control/text.hpp>
#include <tactus/control/travel.hpp>

namespace tactus {
namespace {

std::optional<Forwarding> reserve_in(MatchDirectory& matches, MatchId id,
                                     const PlayerInfo& player) {
    const std::uint64_t serial = secure_random<std::uint64_t>() | 1;
    std::optional<Tenancy> tenancy;
    const std::optional<MatchSummary> match = matches.visit(id, [&](Match& candidate, Instant now) {
        // A seat under the same name is someone else's.
        if (!candidate.roster().find(player.name.view()) && !candidate.world().header().finished) {
            tenancy = candidate.reserve(player, serial, now);
        }
    });
    return tenancy ? std::optional(Forwarding{*tenancy, static_cast<std::uint8_t>(match->shard)})
                   : std::nullopt;
}

std::optional<Forwarding> find_seat(const Departure& departure, const HostedMap& destination,
                                    MatchDirectory& matches) {
    const std::vector<MatchId> running = matches.running_on(destination.map->name());
    for (const MatchId id : running) {
        if (const std::optional<Forwarding> seat = reserve_in(matches, id, departure.player)) {
            return seat;
        }
    }
    // An overflow match ends when it empties, even on a map whose first one never does.
    HostedMap hosted = destination;
    if (!running.empty() && hosted.settings.empty_timeout == Duration{}) {
        hosted.settings.empty_timeout = MatchSettings{}.empty_timeout;
    }
    const std::optional<MatchSummary> made = matches.create(hosted, false);
    return made ? reserve_in(matches, made->id, departure.player) : std::nullopt;
}

}  // namespace

void arrange_travel(const Departure& departure, const MapsByName& maps, MatchDirectory& matches) {
    const std::optional<MatchSummary> source = matches.find(departure.from.match);
    const auto destination = maps.find(std::string(departure.map.view()));
    const bool is_known = source && destination != maps.end() &&
                          &destination->second.map->game() == &source->map->game();
    std::optional<Forwarding> seat;
    try {
        seat = is_known ? find_seat(departure, destination->second, matches) : std::nullopt;
    } catch (const ShardUnresponsive& error) {
        log(LogLevel::error, error.what());
    }
    if (!seat) {
        log(LogLevel::warning,
            "match " + to_string(departure.from.match) + ": " +
                string_literal(departure.player.name.view()) + " cannot travel to " +
                string_literal(departure.map.view()) +
                (is_known ? ": no shard can take them" : ": this game has no such map"));
    }

    bool is_coming = false;
    matches.visit(departure.from.match, [&](Match& match, Instant now) {
        is_coming = match.finish_travel(departure.from, seat, now);
    });
    if (seat && !is_coming) {
        matches.visit(seat->tenancy.match, [&](Match& match, Instant now) {
            match.release(seat->tenancy.seat, DisconnectReason::seat_lost, now);
        });
    }
}

}  // namespace tactus
