// Fidelity within a map. Near a player's avatar everything thinks at every step; elsewhere, kinds
// that may doze think once in eight. It is decided from the world alone, never from load, so it is
// the same in every replay.
#pragma once

#include <tactus/sim/geometry/grid.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

/// A dozing entity thinks once in this many steps, and hot zones are redrawn as often.
inline constexpr int doze_steps = 8;

class Zones {
public:
    explicit Zones(const Map& map);

    /// Sets which entities are awake for the world's current step.
    void update(World& world);

    /// For a coasting world, in which everything gets its turn at once.
    static void wake_all(World& world);

private:
    void redraw(World& world);

    bool has_dozers_;
    Grid grid_;
    std::vector<std::uint8_t> is_hot_;
};

}  // namespace tactus::detail
