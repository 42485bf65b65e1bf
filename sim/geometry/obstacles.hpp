// What a capsule can run into: a level, and some bodies in it.
#pragma once

#include <tactus/sim/geometry/character.hpp>
#include <tactus/sim/geometry/separation.hpp>

namespace tactus::detail {

struct RealCapsule {
    CapsuleAxis axis;
    double radius = 0;

    static RealCapsule of(const Capsule& capsule) {
        return {{Real3::of(capsule.from), Real3::of(capsule.to)},
                std::max(capsule.radius.to_double(), 0.0)};
    }
};

struct Touch {
    double share = 0;  ///< Of the motion, until it touches.
    double depth = 0;  ///< For an overlap.
    Real3 normal;
    Real3 point;
    const Blocker* blocker = nullptr;  ///< Null for the level.
};

class Obstacles {
public:
    /// Both must outlive it.
    explicit Obstacles(const Level& level, std::span<const Blocker> blockers = {})
        : level_(level), blockers_(blockers) {}

    /// What the capsule touches already stops it only if the motion would take it deeper.
    std::optional<Touch> sweep(const RealCapsule& capsule, Real3 motion) const;

    /// The deepest of the overlaps that `counts`.
    std::optional<Touch> overlap(const RealCapsule& capsule,
                                 bool (*counts)(const Blocker*) = nullptr) const;

private:
    void each_near(const RealCapsule& capsule, Real3 motion, const auto& visit) const;

    const Level& level_;
    std::span<const Blocker> blockers_;
};

}  // namespace tactus::detail
