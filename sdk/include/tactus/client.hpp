// GameClient, for a game whose client is C++. docs/client.md lists what is public in it.
#pragma once

// A game may rely on these coming with this header.
#include <deque>
#include <map>
#include <system_error>
#include <variant>

#include <tactus/client/game_client.hpp>
#include <tactus/game.hpp>
