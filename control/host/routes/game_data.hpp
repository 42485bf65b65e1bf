// A backend's JSON as one of a game's own structs, encoded. Each throws a 400 that names the field.
#pragma once

#include <tactus/control/api/requests.hpp>
#include <tactus/sim/world/step_input.hpp>

namespace tactus::detail {

/// With the request's data as their luggage.
PlayerInfo player_from(const SeatRequest& request, const GameType& game);

/// From a body's "type" and "data".
std::vector<std::uint8_t> instruction_from(const Body& body, const GameType& game);

}  // namespace tactus::detail
