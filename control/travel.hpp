// Finds a seat on another map for a player whom a game has sent there.
#pragma once

#include <tactus/control/hosted_maps.hpp>
#include <tactus/control/match_directory.hpp>

namespace tactus {

/// Joins the player to a running match of the map that has room, or to a new one. If there can be
/// none the player stays where they are, and the game is told.
void arrange_travel(const Departure& departure, const MapsByName& maps, MatchDirectory& matches);

}  // namespace tactus
