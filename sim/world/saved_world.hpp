// A world as it is stored: field by field and by value, so that it does not depend on how a
// compiler, or a later version of the engine, lays its structs out.
#pragma once

#include <optional>

#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

/// The most that `save_world` writes.
std::size_t saved_world_room(const Map& map);

void save_world(const World& world, ByteWriter& out);

/// Overwrites the world, whose map need only have the saved one's step rate, seats and capacities.
/// Damage fails the reader.
std::optional<Problem> restore_world(ByteReader& in, World& world);

// The parts that do not depend on the game, which a StoredWorld shares.
void save_header_and_seats(const WorldHeader& header, std::span<const SeatState> seats,
                           ByteWriter& out);
void restore_header_and_seats(ByteReader& in, WorldHeader& header, std::span<SeatState> seats);
bool is_sound(const EntityHeader& header, int seats);

}  // namespace tactus::detail
