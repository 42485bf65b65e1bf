// Where a game's bytes went, and what its clients predicted wrongly. docs/profiling.md says how to
// read it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include <tactus/core/ids.hpp>
#include <tactus/core/time.hpp>

namespace tactus {

/// Each name ends with a zero byte, and lasts as long as the program.
struct NetcodeProfile {
    enum class Direction : std::uint8_t { down, up };
    enum class Category : std::uint8_t { entity, event, input, command, protocol };

    /// Each bit of a packet is in exactly one of these.
    struct Traffic {
        Direction direction = Direction::down;
        Category category = Category::protocol;
        std::string_view name;    ///< Of the kind, event or command, or a part of the protocol.
        std::string_view field;   ///< Of an entity or the input, and otherwise empty.
        double bytes = 0;         ///< In eighths, since fields are packed in bits.
        std::uint64_t count = 0;  ///< How many times it was sent.
    };

    /// One field of one entity, as one player's client predicted it.
    struct Misprediction {
        Seat seat;
        std::string_view kind;
        int entity = 0;  ///< Its slot.
        std::string_view field;
        /// Whether the client's rules change this field. If not, it only heard of a change that the
        /// server made.
        bool is_predicted = false;
        std::uint64_t count = 0;
        // In the field's declared unit.
        double mean_size = 0;
        double max_size = 0;
        Step first_step;
    };

    double seconds = 0;
    double player_seconds = 0;  ///< Summed over the players, while each was playing.
    std::uint64_t packets_down = 0;
    std::uint64_t packets_up = 0;

    /// The most bytes first.
    std::vector<Traffic> traffic;
    /// Predicted fields first, and then the most frequent.
    std::vector<Misprediction> mispredictions;
};

namespace detail {

inline const char* name_of_direction(NetcodeProfile::Direction direction) {
    return direction == NetcodeProfile::Direction::down ? "down" : "up";
}

inline const char* name_of_category(NetcodeProfile::Category category) {
    constexpr std::array names{"entity", "event", "input", "command", "protocol"};
    return names[static_cast<std::size_t>(category)];
}

}  // namespace detail

}  // namespace tactus
