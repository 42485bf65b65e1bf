#include <tactus/match/journeys.hpp>

namespace tactus::detail {
namespace {

/// How long a traveller's old seat is kept: enough for the client to come back and ask the way.
constexpr Duration forwarding_time = 15s;

}  // namespace

bool Journeys::is_waiting(Seat seat) const {
    const Occupant& occupant = seats_.roster()[seat];
    return occupant.is_here() && journeys_[seat.index].serial == occupant.serial;
}

void Journeys::turn_back(Seat seat, Step step) {
    journeys_[seat.index].serial = 0;
    journeys_[seat.index].id.reset();
    seats_.turn_back(seat, step);
}

void Journeys::begin(Seat seat, std::string_view map, const void* luggage) {
    if (context_.world().seat(seat).is_bot) {
        seats_.turn_back(seat, context_.world().step() + 1);
        return;
    }
    // The game would take a `turned_back` that is still to come as the end of this journey.
    if (!seats_.roster().is_known_to_game(seat) || is_waiting(seat) ||
        seats_.roster().is_turning_back(seat)) {
        return;
    }
    const Occupant& occupant = seats_.roster()[seat];
    const JourneyId id{context_.plan.epoch, context_.world().step()};
    TravelRequest request{{context_.plan.id, seat, occupant.serial},
                          map,
                          {occupant.player.name, occupant.player.team},
                          id};
    ByteWriter packed(request.player.luggage.items);
    context_.map().game().luggage.encode(luggage, packed);
    request.player.luggage.count = static_cast<std::uint16_t>(packed.size());
    journeys_[seat.index].serial = occupant.serial;
    journeys_[seat.index].id = id;
    if (!context_.services->notices.post(request)) {
        turn_back(seat, context_.world().step() + 1);
    }
}

std::optional<JourneyId> Journeys::current(const SeatGrant& from) const {
    const bool is_awaited = !context_.has_stopped &&
                            !seats_.roster().refusal(from.seat, from.serial) &&
                            is_waiting(from.seat);
    return is_awaited ? journeys_[from.seat.index].id : std::nullopt;
}

bool Journeys::finish(const SeatGrant& from, JourneyId journey,
                      const std::optional<TravelDestination>& to, Instant now) {
    if (current(from) != journey) {
        return false;
    }
    // A frozen match may have been saved for a move, and its copy will turn the player back.
    if (!to || scheduler_.is_frozen()) {
        turn_back(from.seat, scheduler_.next_step(now));
        return false;
    }
    journeys_[from.seat.index].destination = *to;
    seats_.depart(from.seat, now + forwarding_time, now);
    return true;
}

void Journeys::reveal(const SeatGrant& from) {
    if (destination_of(from) != nullptr) {
        journeys_[from.seat.index].destination.withheld = false;
    }
}

const TravelDestination* Journeys::destination_of(const SeatGrant& from) const {
    const bool has_gone =
        seats_.roster().refusal(from.seat, from.serial) == DisconnectReason::travelled;
    return has_gone ? &journeys_[from.seat.index].destination : nullptr;
}

void Journeys::turn_all_back() {
    for (std::size_t index = 0; index < journeys_.size(); ++index) {
        if (is_waiting(seat_at(index))) {
            turn_back(seat_at(index), context_.world().step() + 1);
        }
    }
}

std::optional<SeatGrant> Journeys::expect(const PlayerInfo& player, std::uint64_t serial,
                                          Instant now) {
    if (context_.has_stopped || scheduler_.is_frozen() || context_.world().header().finished) {
        return {};
    }
    if (const Seat namesake = seats_.roster().find(player.name.view())) {
        const Occupant& occupant = seats_.roster()[namesake];
        const bool is_same = occupant.serial == serial;
        if (occupant.has_connected || !(is_same || is_later_arrival(serial, occupant.serial))) {
            return {};
        }
        // A host of release 0.1 gives all of a seat's journeys one unmarked serial, so its repeat
        // may carry other luggage.
        if (is_same && is_arrival_serial(serial)) {
            return SeatGrant{context_.plan.id, namesake, serial};
        }
        seats_.release(namesake, DisconnectReason::seat_lost, now);
    }
    return seats_.reserve(player, serial, now);
}

void Journeys::settle(std::uint64_t serial, bool has_left, Instant now) {
    for (std::size_t index = 0; index < journeys_.size(); ++index) {
        const Occupant& occupant = seats_.roster()[seat_at(index)];
        if (occupant.serial != serial || occupant.status != Occupant::Status::reserved) {
            continue;
        }
        if (has_left) {
            confirmed_arrivals_[index] = serial;
        } else {
            seats_.release(seat_at(index), DisconnectReason::seat_lost, now);
        }
    }
}

bool Journeys::is_in_doubt(std::string_view player_name) const {
    const Seat seat = seats_.roster().find(player_name);
    if (!seat) {
        return false;
    }
    const Occupant& occupant = seats_.roster()[seat];
    return !occupant.has_connected && is_arrival_serial(occupant.serial) &&
           confirmed_arrivals_[seat.index] != occupant.serial;
}

}  // namespace tactus::detail
