#include <tactus/control/host/matches/travel.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_matches_abroad = 64;

/// A traveller who has left and is never told the way loses all that they carry. So after this long
/// with nowhere to store their leaving they are told, and only a crash as well could double it.
constexpr Duration max_withholding = 4s;

/// The same each time that they set out from that seat, so that a journey which a recovery undid
/// can be told from another player of the same name.
std::uint64_t serial_for(const Departure& departure) {
    return mix(departure.from.serial) | 1;
}

}  // namespace

std::optional<Forwarding> TravelAgent::receive(MatchId id, std::uint64_t build,
                                               const PlayerInfo& player, std::uint64_t serial) {
    const Hold hold = parts_.keeper.hold(id);
    if (!hold || hold->map->game().build_id != build) {
        return {};
    }
    std::optional<Tenancy> tenancy;
    parts_.matches.visit(id, [&](Match& match, Instant now) {
        const Seat namesake = match.roster().find(player.name.view());
        if (namesake && match.roster()[namesake].serial == serial &&
            !match.roster()[namesake].has_connected) {
            match.release(namesake, DisconnectReason::seat_lost, now);
        }
        if (!match.roster().find(player.name.view()) && !match.world().header().finished) {
            tenancy = match.reserve(player, serial, now);
        }
    });
    // A seat that is not used does no harm: nobody has a ticket for it, and it lapses.
    if (!tenancy || parts_.keeper.secure(hold) != Storage::stored) {
        return {};
    }
    return Forwarding{*tenancy, static_cast<std::uint8_t>(hold->shard), true};
}

std::optional<Forwarding> TravelAgent::find_seat_abroad(const Departure& departure,
                                                        const MatchSummary& source,
                                                        const Map& destination) {
    const HostLease& self = parts_.standing.identity();
    const std::vector<HostLease> hosts = parts_.cluster->leases.hosts();
    for (const MatchRecord& match : parts_.history.matches(
             {.running = true, .map = destination.name(), .limit = max_matches_abroad})) {
        const auto host = std::ranges::find(hosts, match.host, &HostLease::id);
        if (host == hosts.end() || host->id == self.id || host->zone != self.zone ||
            match.players >= destination.seats()) {
            continue;
        }
        const Passenger traveller{destination.game().build_id, departure.player,
                                  serial_for(departure)};
        const std::optional<Forwarding> seat =
            parts_.cluster->peers.send(host->api, match.id, traveller);
        if (seat) {
            // The client asks where it is for its next match, and is sent on from there.
            const Farewell signpost{DisconnectReason::moved, host->route_to(seat->shard),
                                    match.epoch};
            parts_.host.call(source.shard, [&](Shard& shard) {
                if (shard.find(match.id) == nullptr) {
                    shard.forward(match.id, signpost);
                }
            });
            return Forwarding{seat->tenancy, static_cast<std::uint8_t>(source.shard), true};
        }
    }
    return {};
}

std::optional<Forwarding> TravelAgent::find_seat(const Departure& departure,
                                                 const MatchSummary& source,
                                                 const HostedMap& destination) {
    const auto receive_in = [&](MatchId id) {
        return receive(id, source.map->game().build_id, departure.player, serial_for(departure));
    };
    const std::vector<MatchId> running = parts_.matches.running_on(destination.map->name());
    for (const MatchId id : running) {
        if (const std::optional<Forwarding> seat = receive_in(id)) {
            return seat;
        }
    }
    bool is_first = running.empty();
    if (parts_.cluster != nullptr) {
        try {
            if (const auto seat = find_seat_abroad(departure, source, *destination.map)) {
                return seat;
            }
            is_first = parts_.history
                           .matches({.running = true, .map = destination.map->name(), .limit = 1})
                           .empty();
        } catch (const DatabaseError&) {
            is_first = false;
        }
    }
    // An overflow match ends when it empties, even on a map whose first one never does.
    HostedMap hosted = destination;
    hosted.settings = is_first ? hosted.settings : for_a_while(hosted.settings);
    const MatchId made = std::get<Hold>(custodian_.create({hosted}))->id;
    return receive_in(made);
}

void TravelAgent::arrange(const Departure& departure) {
    const std::optional<MatchSummary> source = parts_.matches.find(departure.from.match);
    const auto maps = parts_.maps.current();
    const auto destination = maps->find(std::string(departure.map.view()));
    std::optional<Forwarding> seat;
    std::string failure = "no match can take them";
    if (!source || destination == maps->end() ||
        &destination->second.map->game() != &source->map->game()) {
        failure = "this game has no such map";
    } else if (parts_.cluster != nullptr && !parts_.cluster->redis.is_up()) {
        failure = "Redis is away, so a crash could lose or double what they carry";
    } else {
        try {
            seat = find_seat(departure, *source, destination->second);
        } catch (const std::runtime_error& error) {
            failure = error.what();
        }
    }
    if (!seat) {
        log(LogLevel::warning, "match " + to_string(departure.from.match) + ": " +
                                   string_literal(departure.player.name.view()) +
                                   " cannot travel to " + string_literal(departure.map.view()) +
                                   ": " + failure);
    }

    bool is_coming = false;
    if (const Hold hold = parts_.keeper.hold(departure.from.match)) {
        parts_.matches.visit(departure.from.match, [&](Match& match, Instant now) {
            is_coming = match.finish_travel(departure.from, seat, now);
        });
    }
    if (seat && is_coming) {
        withheld_.push_back({departure.from, SystemClock().now()});
    } else if (const Hold hold = seat ? parts_.keeper.hold(seat->tenancy.match) : Hold{}) {
        parts_.matches.visit(hold->id, [&](Match& match, Instant now) {
            if (!match.refusal(seat->tenancy)) {
                match.release(seat->tenancy.seat, DisconnectReason::seat_lost, now);
            }
        });
    }
}

bool TravelAgent::reveal(const Withheld& journey) {
    const Tenancy& from = journey.from;
    // If the match has moved, its checkpoint has gone with it, and its new host tells the client.
    if (const Hold hold = parts_.keeper.hold(from.match)) {
        const Storage storage = parts_.keeper.secure(hold);
        const bool is_overdue = SystemClock().now() - journey.since >= max_withholding;
        if (storage != Storage::stored && (storage != Storage::failed || !is_overdue)) {
            return false;
        }
        parts_.matches.visit(from.match, [&](Match& match, Instant) { match.reveal_travel(from); });
    }
    return true;
}

void TravelAgent::see_travellers_off() {
    Exchange& exchange = parts_.host.exchange();
    unfinished_ = unfinished_ ? unfinished_ : exchange.next_departure();
    for (; unfinished_; unfinished_ = exchange.next_departure()) {
        arrange(*unfinished_);
    }
    for (std::size_t index = withheld_.size(); index-- > 0;) {
        if (reveal(withheld_[index])) {
            withheld_.erase(withheld_.begin() + static_cast<std::ptrdiff_t>(index));
        }
    }
}

}  // namespace tactus::detail
