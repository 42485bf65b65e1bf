// Makes predicted entities move smoothly on screen: between two steps, and through a correction.
#pragma once

#include <tactus/client/config.hpp>

namespace tactus::detail {

class Smoother {
public:
    explicit Smoother(const Smoothing& settings) : settings_(settings) {}

    /// Call it before a step, with the world to blend from.
    void remember(const World& world);

    // Call these before and after a reconciliation. Both worlds are at the same step.
    // `after_correction` is true if something that can be seen was corrected.
    void before_correction(const World& world);
    bool after_correction(const World& world);

    void fade(Duration elapsed);

    /// Adjusts a copy of a predicted entity: `fraction` of the way from the step before, and off by
    /// what is left of its corrections.
    void apply(int slot, double fraction, std::uint8_t* stored) const;

private:
    /// One blended leaf field.
    struct Value {
        const LeafField* leaf;
        double earlier = 0;    ///< Its value at the step before.
        double expected = 0;   ///< Its value before the correction in progress.
        double moved = 0;      ///< How far that correction moved it.
        double remainder = 0;  ///< The error still being faded out, added on screen.
    };

    struct Tracked {
        EntityId id;
        std::uint8_t teleports = 0;
        const Kind* kind = nullptr;
        EntityId parent;  ///< Values under two parents cannot be compared.
        bool is_expected = false;
        std::vector<Value> values;

        bool is_still(const std::uint8_t* stored) const;

        /// A Quat's part has the sign that is nearer to its earlier value.
        double read(const Value& value, const std::uint8_t* stored) const;
    };

    /// Follows spawns, removals, teleports and changes of parent.
    void track(const World& world);
    bool absorb(Tracked& tracked, const std::uint8_t* stored) const;

    Smoothing settings_;
    std::vector<Tracked> tracked_;  ///< By slot.
};

}  // namespace tactus::detail
