#include <charconv>
#include <utility>

#include <tactus/match/roster.hpp>

namespace tactus::detail {

using enum Occupant::Status;

namespace {

constexpr int least_seats_in_turn = 128;

}  // namespace

Roster::Roster(int seats, const GameType* game)
    : occupants_(seats),
      luggage_(seats, game),
      told_(seats),
      hands_over_(game != nullptr && game->hands_seats_over),
      tells_reasons_(game != nullptr && game->takes_leave_reasons) {
    changed_.reserve(seats);
}

Seat Roster::find(std::string_view player_name) const {
    const auto found = std::ranges::find_if(occupants_, [&](const Occupant& occupant) {
        return occupant.is_here() && occupant.player.name.view() == player_name;
    });
    return found == occupants_.end() ? Seat{} : seat_at(found - occupants_.begin());
}

Seat Roster::free_seat() {
    for (int index = 0; bots_ > 0 && index < size(); ++index) {
        if (told_[index].is_bot && occupants_[index].status == vacant) {
            return seat_at(index);
        }
    }
    // In turn, so that a seat remembers for as long as it can why its last player lost it. A large
    // match with few players keeps to its first seats, and the others take no memory.
    const int in_use = std::min(size(), std::max(2 * (taken_ + 1), least_seats_in_turn));
    while (next_seat_ >= in_use || occupants_[next_seat_].status != vacant) {
        next_seat_ = next_seat_ < in_use ? next_seat_ + 1 : 0;
    }
    return seat_at(std::exchange(next_seat_, (next_seat_ + 1) % size()));
}

Seat Roster::reserve(const PlayerInfo& player, std::uint64_t serial, Instant deadline) {
    if (const Seat seat = find(player.name.view())) {
        if (Occupant& occupant = occupants_[seat.index]; occupant.status == reserved) {
            set_deadline(occupant, deadline);
        }
        return seat;
    }
    if (taken_ == size() || player.luggage.size() > luggage_.room()) {
        return {};
    }
    const Seat seat = free_seat();
    if (Told& told = told_[seat.index]; tells_reasons_ && told.joined && !told.is_bot) {
        told.left_because = leave_reason(seat);
    }
    occupants_[seat.index] = {
        .status = reserved, .serial = serial, .player = {player.name, player.team}};
    luggage_.put(seat.index, luggage_bytes(player));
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

void Roster::dismiss(Seat seat, Instant deadline, bool is_kick) {
    Occupant& occupant = occupants_[seat.index];
    const bool was_dismissed = std::exchange(occupant.dismissed, true);
    occupant.kicked = occupant.kicked || is_kick;
    set_deadline(occupant, was_dismissed ? std::min(occupant.deadline, deadline) : deadline);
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

std::optional<SeatChange::Kind> Roster::next_change(Seat seat, bool hands_over, int fill_to) const {
    const Occupant& occupant = occupants_[seat.index];
    const Told& told = told_[seat.index];
    if (told.is_bot && occupant.playing) {
        return hands_over ? SeatChange::Kind::passes_to_person : SeatChange::Kind::leave;
    }
    if (told.is_bot) {
        return told.turned_back ? std::optional(SeatChange::Kind::turned_back) : std::nullopt;
    }
    if (told.joined && (!occupant.is_here() || occupant.serial != told.serial)) {
        // A traveller has taken their things along, so no bot may go on with them.
        const bool bot_goes_on = hands_over && played_ <= fill_to && !occupant.is_here() &&
                                 occupant.ended_by != DisconnectReason::travelled &&
                                 !occupant.dismissed;
        return bot_goes_on ? SeatChange::Kind::passes_to_bot : SeatChange::Kind::leave;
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

Seat::LeaveReason Roster::leave_reason(Seat seat) const {
    using Reason = Seat::LeaveReason;
    const Occupant& occupant = occupants_[seat.index];
    const Told& told = told_[seat.index];
    if (told.is_bot) {
        return Reason::not_needed;
    }
    if (occupant.serial != told.serial) {
        return told.left_because;
    }
    // Or a player could dodge a kick by leaving during its delay.
    if (occupant.kicked && occupant.ended_by != DisconnectReason::travelled) {
        return Reason::kicked;
    }
    switch (occupant.ended_by) {
        case DisconnectReason::left: return Reason::left;
        case DisconnectReason::seat_lost: return Reason::timed_out;
        case DisconnectReason::kicked: return Reason::kicked;
        case DisconnectReason::eliminated: return Reason::eliminated;
        case DisconnectReason::travelled: return Reason::travelled;
        default: return Reason::client_error;
    }
}

void Roster::add_change(SeatChange::Kind kind, Seat seat, StepInput& step_input) {
    SeatChange change{kind, seat, occupants_[seat.index].player};
    if (kind == SeatChange::Kind::leave && tells_reasons_) {
        change.reason = leave_reason(seat);
    }
    if (change.brings_bot()) {
        std::array<char, 16> name{'b', 'o', 't', '-'};
        const char* end = std::to_chars(&name[4], &name.back(), seat.index + 1).ptr;
        change.player = {std::string_view(name.data(), end - name.data())};
    }
    step_input.add(change,
                   change.brings_player() && !change.brings_bot() ? luggage(seat) : Bytes{});
    Told& told = told_[seat.index];
    if (std::exchange(told.turned_back, false) && kind == SeatChange::Kind::turned_back) {
        return;
    }
    const bool leaves = kind == SeatChange::Kind::leave;
    played_ += int{!leaves} - int{std::exchange(told.joined, !leaves)};
    bots_ += int{change.brings_bot()} - int{std::exchange(told.is_bot, change.brings_bot())};
    told.connected = !leaves && kind != SeatChange::Kind::disconnect;
    told.lapsed = false;
    told.left_because = Seat::LeaveReason::unknown;
    told.serial = told.is_bot ? 0 : occupants_[seat.index].serial;
    told.name = leaves ? told.name : change.player.name;
}

void Roster::tell_changes(StepInput& step_input, const World* world, int fill_to) {
    std::erase_if(changed_, [&](Seat seat) {
        // An eliminated seat has nothing to hand over: its next player joins afresh.
        const bool hands_over = hands_over_ && (world == nullptr || !world->seat(seat).eliminated);
        const std::optional<SeatChange::Kind> change = next_change(seat, hands_over, fill_to);
        if (change && step_input.step() >= told_[seat.index].not_before &&
            step_input.has_room_for_a_change()) {
            add_change(*change, seat, step_input);
        }
        return !change;
    });
    balance_bots(step_input, fill_to);
}

void Roster::balance_bots(StepInput& step_input, int fill_to) {
    // A person who is about to join needs no bot in the meantime.
    const auto joining = std::ranges::count_if(changed_, [&](Seat seat) {
        return occupants_[seat.index].playing && !told_[seat.index].joined;
    });
    const auto is_unbalanced = [&] {
        return played_ + joining < fill_to || (played_ > fill_to && bots_ > 0);
    };
    // A seat that has been promised to someone is the last that a bot takes, or gives up.
    for (const bool may_be_promised : {false, true}) {
        for (int index = 0; index < size() && is_unbalanced(); ++index) {
            const Seat seat = seat_at(index);
            const bool adds = played_ < fill_to;
            if ((adds ? !told_[index].joined : told_[index].is_bot) &&
                (occupants_[index].status == vacant || may_be_promised) &&
                !std::ranges::binary_search(changed_, seat) && step_input.has_room_for_a_change()) {
                add_change(adds ? SeatChange::Kind::bot_joins : SeatChange::Kind::leave, seat,
                           step_input);
                note_change(seat, step_input.step() + 1);
            }
        }
    }
}

}  // namespace tactus::detail
