#include <tactus/control/host/matches/travel_service.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_remote_matches = 64;

/// A traveller who has left and is never told the way loses all that they carry. So if their
/// leaving cannot be stored for this long, they are told anyway. A crash on top of that could
/// double it.
constexpr Duration max_withholding = 4s;

std::uint64_t serial_for(const TravelRequest& request) {
    return arrival_serial(request.from, request.journey);
}

}  // namespace

std::optional<TravelDestination> TravelService::receive(MatchId id, std::uint64_t build,
                                                        const PlayerInfo& player,
                                                        std::uint64_t serial) {
    const MatchLock match_lock = registry_.lock(id);
    if (!match_lock || match_lock->map->game().build_id != build) {
        return {};
    }
    // A match with tags or rules of its own was made for particular players.
    if (!match_lock->is_persistent && *match_lock->options != MatchOptions{}) {
        return {};
    }
    std::optional<SeatGrant> grant;
    matches_.visit(id, [&](Match& match, Instant now) {
        grant = match.journeys().expect(player, serial, now);
    });
    // A seat that is not used does no harm: nobody can get a ticket for it, and it lapses.
    if (!grant || checkpointer_.checkpoint_durably(match_lock) != StoreResult::stored) {
        return {};
    }
    return TravelDestination{*grant, static_cast<std::uint8_t>(match_lock->shard), true};
}

bool TravelService::settle(MatchId id, std::uint64_t serial, bool has_left) {
    const MatchLock match_lock = registry_.lock(id);
    if (match_lock) {
        matches_.visit(
            id, [&](Match& match, Instant now) { match.journeys().settle(serial, has_left, now); });
    }
    return static_cast<bool>(match_lock);
}

void TravelService::tell_destination(const SeatGrant& seat, bool has_left) {
    try {
        if (settle(seat.match, seat.serial, has_left) || cluster_ == nullptr) {
            return;
        }
        const std::optional<MatchRecord> match = history_.find(seat.match);
        for (const HostLease& host : cluster_->leases.hosts()) {
            if (match && host.id == match->host) {
                cluster_->peers.settle(host.api, seat, has_left);
            }
        }
    } catch (const std::runtime_error& error) {
        // The seat stays in doubt, which keeps out everyone but a traveller who was told the way.
        log(LogLevel::warning, "match " + to_string(seat.match) +
                                   " was not told how a journey to it ended: " + error.what());
    }
}

std::optional<TravelDestination> TravelService::find_seat_on_another_host(
    const TravelRequest& request, const MatchSummary& source, const Map& destination) {
    const std::vector<HostLease> hosts = cluster_->leases.hosts();
    for (const MatchRecord& match : history_.matches(
             {.running = true, .map = destination.name(), .limit = max_remote_matches})) {
        const auto host = std::ranges::find(hosts, match.host, &HostLease::id);
        if (host == hosts.end() || host->id == self_.id || host->zone != self_.zone ||
            match.players >= destination.seats()) {
            continue;
        }
        const Traveller traveller{destination.game().build_id, request.player, serial_for(request)};
        const std::optional<TravelDestination> seat =
            cluster_->peers.send(host->api, match.id, traveller);
        if (seat) {
            // The client will ask its present shard for the new match, so that shard must know the
            // way.
            const CloseMessage redirect{DisconnectReason::moved, host->route_to(seat->shard),
                                        match.epoch};
            shard_pool_.call(source.shard, [&](Shard& shard) {
                if (shard.find(match.id) == nullptr) {
                    shard.forward(match.id, redirect);
                }
            });
            return TravelDestination{seat->grant, static_cast<std::uint8_t>(source.shard), true};
        }
    }
    return {};
}

std::optional<TravelDestination> TravelService::find_seat(const TravelRequest& request,
                                                          const MatchSummary& source,
                                                          const HostedMap& destination) {
    const auto receive_in = [&](MatchId id) {
        return receive(id, source.map->game().build_id, request.player, serial_for(request));
    };
    std::vector<MatchId> running;
    for (const std::shared_ptr<MatchEntry>& entry : registry_.live()) {
        if (entry->map->name() == destination.map->name()) {
            running.push_back(entry->id);
        }
    }
    for (const MatchId id : running) {
        if (const std::optional<TravelDestination> seat = receive_in(id)) {
            return seat;
        }
    }
    const bool is_persistent = destination.settings.is_persistent();
    try {
        if (const auto seat = cluster_ != nullptr
                                  ? find_seat_on_another_host(request, source, *destination.map)
                                  : std::nullopt) {
            return seat;
        }
    } catch (const DatabaseError&) {
        if (is_persistent) {
            throw;
        }
    }
    return receive_in(make_match(destination));
}

MatchId TravelService::make_match(const HostedMap& map) {
    if (!map.settings.is_persistent()) {
        return std::get<MatchLock>(starter_.create({map}))->id;
    }
    const ClusterLocks::Lock only_maker = first_world_.lock(map.map->name());
    return std::get<MatchLock>(starter_.create({first_world_.plan(map, {})}))->id;
}

void TravelService::arrange(const TravelRequest& request) {
    bool is_current = false;
    bool leaves_a_world = false;
    const std::optional<MatchSummary> source =
        matches_.visit(request.from.match, [&](Match& match, Instant) {
            is_current = match.journeys().current(request.from) == request.journey;
            leaves_a_world = match.plan().hosted.settings.is_persistent();
        });
    if (!source || !is_current) {
        return;
    }
    const auto maps = maps_.current();
    const auto destination = maps->find(std::string(request.map.view()));
    std::optional<TravelDestination> seat;
    std::string failure = "no match can take them";
    if (destination == maps->end() || &destination->second.map->game() != &source->map->game()) {
        failure = "this game has no such map";
    } else if (cluster_ != nullptr && !cluster_->redis.is_up()) {
        failure = "Redis is away, so a crash could lose or double what they carry";
    } else {
        try {
            const bool needs_copy = destination->second.settings.is_persistent() || leaves_a_world;
            if (cluster_ != nullptr && needs_copy) {
                history_.check();
            }
            seat = find_seat(request, *source, destination->second);
        } catch (const std::runtime_error& error) {
            failure = error.what();
        }
    }
    if (!seat) {
        log(LogLevel::warning, "match " + to_string(request.from.match) + ": " +
                                   string_literal(request.player.name.view()) +
                                   " cannot travel to " + string_literal(request.map.view()) +
                                   ": " + failure);
    }

    bool is_coming = false;
    if (const MatchLock match_lock = registry_.lock(request.from.match)) {
        matches_.visit(request.from.match, [&](Match& match, Instant now) {
            is_coming = match.journeys().finish(request.from, request.journey, seat, now);
        });
    }
    if (seat && is_coming) {
        withheld_.push_back({request.from, seat->grant, SystemClock().now()});
    } else if (seat) {
        tell_destination(seat->grant, false);
    }
}

bool TravelService::reveal(const Withheld& journey) {
    const SeatGrant& from = journey.from;
    bool is_revealed = false;
    // If the match has moved, its checkpoint has gone with it, and its new host tells the client.
    if (const MatchLock match_lock = registry_.lock(from.match)) {
        const StoreResult storage = checkpointer_.checkpoint_durably(match_lock);
        const bool is_overdue = SystemClock().now() - journey.since >= max_withholding;
        if (storage != StoreResult::stored && (storage != StoreResult::failed || !is_overdue)) {
            return false;
        }
        matches_.visit(from.match, [&](Match& match, Instant) {
            const TravelDestination* destination = match.journeys().destination_of(from);
            is_revealed = destination != nullptr && destination->grant.serial == journey.to.serial;
            match.journeys().reveal(from);
        });
    }
    if (is_revealed) {
        tell_destination(journey.to, true);
    }
    return true;
}

void TravelService::serve_travellers() {
    ShardQueues& queues = shard_pool_.queues();
    unfinished_ = unfinished_ ? unfinished_ : queues.next_travel_request();
    for (; unfinished_; unfinished_ = queues.next_travel_request()) {
        arrange(*unfinished_);
    }
    for (std::size_t index = withheld_.size(); index-- > 0;) {
        if (reveal(withheld_[index])) {
            withheld_.erase(withheld_.begin() + static_cast<std::ptrdiff_t>(index));
        }
    }
}

}  // namespace tactus::detail
