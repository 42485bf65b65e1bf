// Keeps an entity's drawn pose from jumping when it starts or stops being predicted, and when a
// predicted one changes its parent. The jump becomes an offset, which fades.
#pragma once

#include <map>

#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

class PoseEasing {
public:
    /// `fade` is the time in which an offset falls to a third.
    explicit PoseEasing(Duration fade) : fade_(fade) {}

    void advance(Duration elapsed) { now_ += elapsed; }

    /// For an entity of a kind that has a pose, once it and its parent have been drawn.
    void apply(World& drawn, int slot, bool is_predicted);

private:
    struct LastDrawn {
        EntityId id;
        std::uint8_t teleports = 0;
        bool is_predicted = false;
        EntityId parent;
        Duration at{};
        Pose pose;    ///< In the level's space.
        Pose offset;  ///< In the parent's.
    };

    Duration fade_;
    Duration now_{};
    std::map<int, LastDrawn> last_;
};

}  // namespace tactus::detail
