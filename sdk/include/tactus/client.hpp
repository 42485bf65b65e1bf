// GameClient, for a game whose client is C++. docs/client.md lists what is public in it.
#pragma once

#include <tactus/client/game_client.hpp>
#include <tactus/game.hpp>
