// Decides how often each entity is simulated. Near a player's avatar everything runs at every step;
// elsewhere, kinds that may doze run once in eight. It depends on the world alone, never on load,
// so it is the same in every replay.
#pragma once

#include <tactus/sim/geometry/grid.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

/// A dozing entity runs once in this many steps, and hot zones are redrawn as often.
inline constexpr int doze_steps = 8;

class Zones {
public:
    explicit Zones(const Map& map);

    /// Sets which entities are awake for the world's current step.
    void update(World& world);

    /// Wakes every entity, for a coasting world, in which all are run at once.
    static void wake_all(World& world);

private:
    void redraw(World& world);

    bool has_dozers_;
    Grid grid_;
    std::vector<std::uint8_t> is_hot_;
};

}  // namespace tactus::detail
