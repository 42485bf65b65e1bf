#include <utility>

#include <tactus/match/roster.hpp>

namespace tactus::detail {

using enum Tenant::Status;

Roster::Roster(int seats) : tenants_(seats), told_(seats) {
    changed_.reserve(seats);
}

Seat Roster::find(std::string_view player_name) const {
    const auto found = std::ranges::find_if(tenants_, [&](const Tenant& tenant) {
        return tenant.is_here() && tenant.player.name.view() == player_name;
    });
    return found == tenants_.end() ? Seat{} : seat_at(found - tenants_.begin());
}

Seat Roster::reserve(const PlayerInfo& player, std::uint64_t serial, Instant deadline) {
    if (const Seat seat = find(player.name.view())) {
        if (Tenant& tenant = tenants_[seat.index]; tenant.status == reserved) {
            set_deadline(tenant, deadline);
        }
        return seat;
    }
    if (taken_ == size()) {
        return {};
    }
    // In turn, so that a seat remembers for as long as it can why its last player lost it.
    while (tenants_[next_seat_].status != vacant) {
        next_seat_ = (next_seat_ + 1) % size();
    }
    const Seat seat = seat_at(std::exchange(next_seat_, (next_seat_ + 1) % size()));

    tenants_[seat.index] = {.status = reserved, .serial = serial, .player = player};
    set_deadline(tenants_[seat.index], deadline);
    ++taken_;
    return seat;
}

std::optional<DisconnectReason> Roster::refusal(Seat seat, std::uint64_t serial) const {
    if (seat.index >= size() || tenants_[seat.index].serial != serial) {
        return DisconnectReason::seat_lost;
    }
    const Tenant& tenant = tenants_[seat.index];
    return tenant.is_here() ? std::nullopt : std::optional(tenant.ended_by);
}

void Roster::connect(Seat seat, Step step) {
    Tenant& tenant = tenants_[seat.index];
    tenant.status = connected;
    tenant.has_connected = true;
    tenant.playing = false;
    told_[seat.index].lapsed = true;
    note_change(seat, step);
}

void Roster::start_playing(Seat seat, Step step) {
    tenants_[seat.index].playing = true;
    note_change(seat, step);
}

void Roster::hold(Seat seat, Instant deadline, Step step) {
    Tenant& tenant = tenants_[seat.index];
    tenant.status = held;
    tenant.playing = false;
    set_deadline(tenant, tenant.dismissed ? tenant.deadline : deadline);
    note_change(seat, step);
}

void Roster::release(Seat seat, DisconnectReason reason, Step step) {
    Tenant& tenant = tenants_[seat.index];
    tenant.status = vacant;
    tenant.playing = false;
    tenant.ended_by = reason;
    --taken_;
    note_change(seat, step);
}

void Roster::depart(Seat seat, const Forwarding& forwarding, Instant deadline, Step step) {
    Tenant& tenant = tenants_[seat.index];
    tenant.status = departed;
    tenant.playing = false;
    tenant.ended_by = DisconnectReason::travelled;
    tenant.forwarding = forwarding;
    set_deadline(tenant, deadline);
    note_change(seat, step);
}

void Roster::turn_back(Seat seat, Step step) {
    tenants_[seat.index].travelling = false;
    told_[seat.index].turned_back = true;
    note_change(seat, step);
}

void Roster::dismiss(Seat seat, Instant deadline) {
    tenants_[seat.index].dismissed = true;
    set_deadline(tenants_[seat.index], deadline);
}

void Roster::set_deadline(Tenant& tenant, Instant deadline) {
    tenant.deadline = deadline;
    first_deadline_ = std::min(first_deadline_, deadline);
}

void Roster::each_overdue(Instant now, FunctionRef<void(Seat)> visit) {
    if (now < first_deadline_) {
        return;
    }
    first_deadline_ = Instant::max();
    for (int index = 0; index < size(); ++index) {
        const Tenant& tenant = tenants_[index];
        if (tenant.status == vacant || (tenant.status == connected && !tenant.dismissed)) {
            continue;
        }
        if (now >= tenant.deadline) {
            visit(seat_at(index));
        } else {
            first_deadline_ = std::min(first_deadline_, tenant.deadline);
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
    const Tenant& tenant = tenants_[seat.index];
    const Told& told = told_[seat.index];
    if (told.joined && (!tenant.is_here() || tenant.serial != told.serial)) {
        return SeatChange::Kind::leave;
    }
    if (told.joined && told.turned_back) {
        return SeatChange::Kind::turned_back;
    }
    if (told.connected && (!tenant.playing || told.lapsed)) {
        return SeatChange::Kind::disconnect;
    }
    if (!told.connected && tenant.playing) {
        return told.joined ? SeatChange::Kind::reconnect : SeatChange::Kind::join;
    }
    return {};
}

void Roster::tell(Frame& frame) {
    std::erase_if(changed_, [&](Seat seat) {
        Told& told = told_[seat.index];
        const std::optional<SeatChange::Kind> change = next_change(seat);
        if (change && frame.step() >= told.not_before && frame.has_room_for_a_change()) {
            const Tenant& tenant = tenants_[seat.index];
            frame.add({*change, seat, tenant.player});
            if (std::exchange(told.turned_back, false) &&
                *change == SeatChange::Kind::turned_back) {
                return false;
            }
            told.joined = *change != SeatChange::Kind::leave;
            told.connected = told.joined && *change != SeatChange::Kind::disconnect;
            told.lapsed = false;
            told.serial = tenant.serial;
            told.name = told.joined ? tenant.player.name : told.name;
        }
        return !change;
    });
}

}  // namespace tactus::detail
