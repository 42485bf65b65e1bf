// An event from the server, or an effect from the client's own prediction.
#pragma once

#include <vector>

#include <tactus/core/time.hpp>

namespace tactus::detail {

struct AnyEvent {
    int type = 0;  ///< Its index in the game's Events.
    Step step;     ///< Of the snapshot that brought it, or at which it was predicted.
    bool is_effect = false;
    std::vector<std::uint8_t> state;  ///< The game's struct.
    bool is_unreliable = false;
};

}  // namespace tactus::detail
