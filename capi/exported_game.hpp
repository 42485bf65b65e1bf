// The one thing that a client library adds to the C API. tactus_add_client_library defines it.
#pragma once

#include <tactus/sim/world/game_type.hpp>

namespace tactus::detail {

const GameType& exported_game();

}  // namespace tactus::detail
