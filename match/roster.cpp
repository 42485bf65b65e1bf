#include <utility>

#include <tactus/match/roster.hpp>

namespace tactus::detail {

using enum Occupant::Status;

namespace {

constexpr int least_seats_in_turn = 128;

}  // namespace

Roster::Roster(int seats) : occupants_(seats), told_(seats) {
    changed_.reserve(seats);
}

Seat Roster::find(std::string_view player_name) const {
    const auto found = std::ranges::find_if(occupants_, [&](const Occupant& occupant) {
        return occupant.is_here() && occupant.player.name.view() == player_name;
    });
    return found == occupants_.end() ? Seat{} : seat_at(found - occupants_.begin());
}

Seat Roster::reserve(const PlayerInfo& player, std::uint64_t serial, Instant deadline) {
    if (const Seat seat = find(player.name.view())) {
        if (Occupant& occupant = occupants_[seat.index]; occupant.status == reserved) {
            set_deadline(occupant, deadline);
        }
        return seat;
    }
    if (taken_ == size()) {
        return {};
    }
    // In turn, so that a seat remembers for as long as it can why its last player lost it. A large
    // match with few players keeps to its first seats, and the others take no memory.
    const int in_use = std::min(size(), std::max(2 * (taken_ + 1), least_seats_in_turn));
    while (next_seat_ >= in_use || occupants_[next_seat_].status != vacant) {
        next_seat_ = next_seat_ < in_use ? next_seat_ + 1 : 0;
    }
    const Seat seat = seat_at(std::exchange(next_seat_, (next_seat_ + 1) % size()));

    occupants_[seat.index] = {.status = reserved, .serial = serial, .player = player};
    set_deadline(occupants_[seat.index], deadline);
    ++taken_;
    return seat;
}

std::optional<DisconnectReason> Roster::refusal(Seat seat, std::uint64_t serial) const {
    if (seat.index >= size() || occupants_[seat.index].serial != serial) {
        return DisconnectReason::seat_lost;
    }
    const Occupant& occupant = occupants_[seat.index];
    return occupant.is_here() ? std::nullopt : std::optional(occupant.ended_by);
}

void Roster::connect(Seat seat, Step step) {
    Occupant& occupant = occupants_[seat.index];
    occupant.status = connected;
    occupant.has_connected = true;
    occupant.playing = false;
    told_[seat.index].lapsed = true;
    note_change(seat, step);
}

void Roster::start_playing(Seat seat, Step step) {
    occupants_[seat.index].playing = true;
    note_change(seat, step);
}

void Roster::hold(Seat seat, Instant deadline, Step step) {
    Occupant& occupant = occupants_[seat.index];
    occupant.status = held;
    occupant.playing = false;
    set_deadline(occupant, occupant.dismissed ? occupant.deadline : deadline);
    note_change(seat, step);
}

void Roster::release(Seat seat, DisconnectReason reason, Step step) {
    Occupant& occupant = occupants_[seat.index];
    occupant.status = vacant;
    occupant.playing = false;
    occupant.ended_by = reason;
    --taken_;
    note_change(seat, step);
}

void Roster::depart(Seat seat, Instant deadline, Step step) {
    Occupant& occupant = occupants_[seat.index];
    occupant.status = departed;
    occupant.playing = false;
    occupant.ended_by = DisconnectReason::travelled;
    set_deadline(occupant, deadline);
    note_change(seat, step);
}

void Roster::turn_back(Seat seat, Step step) {
    told_[seat.index].turned_back = true;
    note_change(seat, step);
}

void Roster::dismiss(Seat seat, Instant deadline) {
    occupants_[seat.index].dismissed = true;
    set_deadline(occupants_[seat.index], deadline);
}

void Roster::set_deadline(Occupant& occupant, Instant deadline) {
    occupant.deadline = deadline;
    first_deadline_ = std::min(first_deadline_, deadline);
}

void Roster::each_overdue(Instant now, FunctionRef<void(Seat)> visit) {
    if (now < first_deadline_) {
        return;
    }
    first_deadline_ = Instant::max();
    for (int index = 0; index < size(); ++index) {
        const Occupant& occupant = occupants_[index];
        if (occupant.status == vacant || (occupant.status == connected && !occupant.dismissed)) {
            continue;
        }
        if (now >= occupant.deadline) {
            visit(seat_at(index));
        } else {
            first_deadline_ = std::min(first_deadline_, occupant.deadline);
        }
    }
}

void Roster::note_change(Seat seat, Step step) {
    told_[seat.index].not_before = step;
    const auto place = std::ranges::lower_bound(changed_, seat);
    if (place == changed_.end() || *place != seat) {
        changed_.insert(place, seat);
    }
}

std::optional<SeatChange::Kind> Roster::next_change(Seat seat) const {
    const Occupant& occupant = occupants_[seat.index];
    const Told& told = told_[seat.index];
    if (told.joined && (!occupant.is_here() || occupant.serial != told.serial)) {
        return SeatChange::Kind::leave;
    }
    if (told.joined && told.turned_back) {
        return SeatChange::Kind::turned_back;
    }
    if (told.connected && (!occupant.playing || told.lapsed)) {
        return SeatChange::Kind::disconnect;
    }
    if (!told.connected && occupant.playing) {
        return told.joined ? SeatChange::Kind::reconnect : SeatChange::Kind::join;
    }
    return {};
}

void Roster::tell(StepInput& step_input) {
    std::erase_if(changed_, [&](Seat seat) {
        Told& told = told_[seat.index];
        const std::optional<SeatChange::Kind> change = next_change(seat);
        if (change && step_input.step() >= told.not_before && step_input.has_room_for_a_change()) {
            const Occupant& occupant = occupants_[seat.index];
            step_input.add({*change, seat, occupant.player});
            if (std::exchange(told.turned_back, false) &&
                *change == SeatChange::Kind::turned_back) {
                return false;
            }
            told.joined = *change != SeatChange::Kind::leave;
            told.connected = told.joined && *change != SeatChange::Kind::disconnect;
            told.lapsed = false;
            told.serial = occupant.serial;
            told.name = told.joined ? occupant.player.name : told.name;
        }
        return !change;
    });
}

}  // namespace tactus::detail
