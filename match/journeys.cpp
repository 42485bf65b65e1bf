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
    seats_.turn_back(seat, step);
}

void Journeys::begin(Seat seat, std::string_view map, const void* luggage) {
    if (!seats_.roster().is_known_to_game(seat) || is_waiting(seat)) {
        return;
    }
    const Occupant& occupant = seats_.roster()[seat];
    TravelRequest request{{context_.plan.id, seat, occupant.serial}, map, occupant.player};
    ByteWriter packed(request.player.luggage.items);
    context_.map().game().luggage.encode(luggage, packed);
    request.player.luggage.count = static_cast<std::uint16_t>(packed.size());
    journeys_[seat.index].serial = occupant.serial;
    if (!context_.services->notices.post(request)) {
        turn_back(seat, context_.world().step() + 1);
    }
}

bool Journeys::finish(const SeatGrant& from, const std::optional<TravelDestination>& to,
                      Instant now) {
    if (seats_.roster().refusal(from.seat, from.serial)) {
        return false;
    }
    if (to) {
        journeys_[from.seat.index].destination = *to;
        seats_.depart(from.seat, now + forwarding_time, now);
    } else {
        turn_back(from.seat, scheduler_.next_step(now));
    }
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

}  // namespace tactus::detail
