// All that a game's rules need. docs/game-api.md lists what is public in it.
#pragma once

#include <tactus/sim/game/game.hpp>
