// A roster in a checkpoint.
#include <algorithm>

#include <tactus/match/roster.hpp>

namespace tactus::detail {
namespace {

/// Without the luggage.
constexpr std::size_t most_occupant_bytes = 96 + 2 * max_player_name_bytes;

template <std::size_t Count>
void write_flags(const std::array<bool, Count>& flags, ByteWriter& out) {
    std::uint64_t bits = 0;
    for (std::size_t index = 0; index < Count; ++index) {
        bits |= flags[index] ? bit_at(static_cast<int>(index)) : 0;
    }
    out.u8(bits);
}

void read_flags(ByteReader& in, std::initializer_list<bool*> flags) {
    unsigned bits = in.u8();
    for (bool* flag : flags) {
        *flag = (bits & 1) != 0;
        bits >>= 1;
    }
}

}  // namespace

std::size_t Roster::saved_room() const {
    return 2 + occupants_.size() * (most_occupant_bytes + luggage_.room());
}

void Roster::save_seat(const Occupant& occupant, Bytes luggage, const Told& told,
                       const Journey& journey, Instant now, ByteWriter& out) {
    const bool has_set_out = journey.serial != 0 && journey.serial == occupant.serial;
    out.u8(static_cast<std::uint8_t>(occupant.status));
    write_flags(std::array{occupant.playing, occupant.flagged, occupant.has_connected, has_set_out,
                           occupant.dismissed, told.lapsed, told.turned_back, occupant.kicked},
                out);
    out.u8(static_cast<std::uint8_t>(told.left_because));
    out.u8(static_cast<std::uint8_t>(occupant.ended_by));
    out.u64(occupant.serial);
    out.u32(std::max(occupant.deadline - now, Duration{}) / 1ms);
    out.sized_bytes(bytes_of(occupant.player.name.view()));
    out.u8(occupant.player.team);
    out.sized_bytes(luggage);
    out.u64(told.serial);
    out.sized_bytes(bytes_of(told.name.view()));
    if (occupant.ended_by == DisconnectReason::travelled) {
        out.u64(journey.destination.grant.match.value);
        out.u16(journey.destination.grant.seat.index);
        out.u64(journey.destination.grant.serial);
        out.u8(journey.destination.shard);
    }
}

Bytes Roster::restore_seat(ByteReader& in, Occupant& occupant, Told& told, Journey& journey) {
    bool has_set_out = false;
    occupant.status = static_cast<Occupant::Status>(in.u8());
    read_flags(in, {&occupant.playing, &occupant.flagged, &occupant.has_connected, &has_set_out,
                    &occupant.dismissed, &told.lapsed, &told.turned_back, &occupant.kicked});
    told.left_because = static_cast<Seat::LeaveReason>(in.u8());
    occupant.ended_by = disconnect_reason_from(in.u8());
    occupant.serial = in.u64();
    journey.serial = has_set_out ? occupant.serial : 0;
    occupant.deadline = Instant{in.u32() * 1ms};
    occupant.player.name = text_of(in.sized_bytes());
    occupant.player.team = in.u8();
    const Bytes luggage = in.sized_bytes();
    if (luggage.size() > max_luggage_bytes || occupant.player.team >= max_teams ||
        told.left_because > Seat::LeaveReason::not_needed ||
        occupant.status > Occupant::Status::departed) {
        in.fail();
    }
    told.serial = in.u64();
    told.name = text_of(in.sized_bytes());
    if (occupant.ended_by == DisconnectReason::travelled) {
        journey.destination = {{{in.u64()}, {in.u16()}, in.u64()}, in.u8()};
    }
    return luggage;
}

void Roster::save(Instant now, std::span<const Journey> journeys, ByteWriter& out) const {
    out.u16(next_seat_);
    for (int index = 0; index < size(); ++index) {
        save_seat(occupants_[index], luggage_[index], told_[index], journeys[index], now, out);
    }
}

void Roster::restore(const World& world, std::span<Journey> journeys, ByteReader& in) {
    next_seat_ = in.u16() % size();
    for (int index = 0; index < size(); ++index) {
        Occupant& occupant = occupants_[index];
        Told& told = told_[index];
        if (!luggage_.put(index, restore_seat(in, occupant, told, journeys[index]))) {
            in.fail();
        }
        told.joined = world.seat(seat_at(index)).occupied;
        told.connected = world.seat(seat_at(index)).connected;
        told.is_bot = world.seat(seat_at(index)).is_bot;
        played_ += told.joined ? 1 : 0;
        bots_ += told.is_bot ? 1 : 0;
        taken_ += occupant.status == Occupant::Status::vacant ? 0 : 1;
        note_change(seat_at(index), world.step() + 1);
    }
}

void Roster::inherit(const World& world, Seat seat, std::string_view name, std::uint64_t serial,
                     Duration hold) {
    ++played_;
    if (world.seat(seat).is_bot) {
        told_[seat.index] = {.joined = true, .connected = true, .is_bot = true, .name = name};
        ++bots_;
        return;
    }
    occupants_[seat.index] = {.status = Occupant::Status::held,
                              .serial = serial,
                              .deadline = Instant{hold},
                              .player = {name, world.seat(seat).team}};
    told_[seat.index] = {
        .joined = true, .connected = world.seat(seat).connected, .serial = serial, .name = name};
    ++taken_;
    note_change(seat, world.step() + 1);
}

void Roster::restart_deadlines(Instant now) {
    for (Occupant& occupant : occupants_) {
        set_deadline(occupant, now + occupant.deadline.time_since_epoch());
    }
}

}  // namespace tactus::detail
