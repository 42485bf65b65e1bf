// What the routes that give out seats share.
#pragma once

#include <tactus/control/api/requests.hpp>
#include <tactus/sim/world/map.hpp>
#include <tactus/sim/world/step_input.hpp>

namespace tactus::detail {

/// Throws a 400 if there are too many for the map, or if one's data is bad.
std::vector<PlayerInfo> roster_from(const MatchRequest& wanted, const Map& map);

/// For a seat that the API gives out.
std::uint64_t new_serial();

/// The 409 for a player whose seat is for a journey that may not have happened.
HttpResponse seat_in_doubt();

}  // namespace tactus::detail
