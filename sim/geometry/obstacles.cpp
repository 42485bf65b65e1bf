#include <tactus/sim/geometry/obstacles.hpp>

namespace tactus::detail {
namespace {

/// In metres: less than a Fixed can tell.
constexpr double touching = 1e-6;

/// Two convex things, of which one moves in a line, are a convex function of time apart. So each
/// step along its tangent stops short of the first touch, and once they part they never meet.
std::optional<Touch> advance(const auto& obstacle, const RealCapsule& capsule, Real3 motion,
                             double limit) {
    constexpr int most_steps = 32;
    if (obstacle.is_cleared_by(capsule.axis, motion * limit, capsule.radius + touching)) {
        return {};
    }
    double share = 0;
    for (int step = 1; share < limit; ++step) {
        const Separation apart = obstacle.from(capsule.axis.moved_by(motion * share));
        const double closing = -dot(motion, apart.normal);
        const double gap = apart.distance - capsule.radius;
        if (closing <= touching / 10) {
            return {};
        }
        if (gap <= touching || step == most_steps) {
            return Touch{.share = share, .normal = apart.normal, .point = apart.point};
        }
        share += (gap - touching / 2) / closing;
    }
    return {};
}

}  // namespace

void Obstacles::each_near(const RealCapsule& capsule, Real3 motion, const auto& visit) const {
    Real3 low;
    Real3 high;
    for (int axis = 0; axis < 3; ++axis) {
        const double margin = capsule.radius + 0.001;
        const auto [least, most] = std::minmax({capsule.axis.from[axis], capsule.axis.to[axis]});
        low[axis] = least + std::min(motion[axis], 0.0) - margin;
        high[axis] = most + std::max(motion[axis], 0.0) + margin;
    }
    const Box region{low.to_fixed(), high.to_fixed()};
    level_.mesh().each_near(
        region, [&](const Triangle& triangle) { visit(TriangleObstacle(triangle), nullptr); });
    level_.each_solid_near(region,
                           [&](const Box& solid) { visit(RoundedObstacle(solid), nullptr); });
    for (const Blocker& blocker : blockers_) {
        if (meets(blocker.bounds, region)) {
            visit(RoundedObstacle(blocker.shape), &blocker);
        }
    }
}

std::optional<Touch> Obstacles::sweep(const RealCapsule& capsule, Real3 motion) const {
    std::optional<Touch> first;
    each_near(capsule, motion, [&](const auto& obstacle, const Blocker* blocker) {
        if (const auto touch = advance(obstacle, capsule, motion, first ? first->share : 1)) {
            first = touch;
            first->blocker = blocker;
        }
    });
    return first;
}

std::optional<Touch> Obstacles::overlap(const RealCapsule& capsule,
                                        bool (*counts)(const Blocker*)) const {
    std::optional<Touch> deepest;
    each_near(capsule, {}, [&](const auto& obstacle, const Blocker* blocker) {
        if ((counts != nullptr && !counts(blocker)) ||
            obstacle.is_cleared_by(capsule.axis, {}, capsule.radius)) {
            return;
        }
        const Separation apart = obstacle.from(capsule.axis);
        if (const double depth = capsule.radius - apart.distance;
            depth > (deepest ? deepest->depth : 0)) {
            deepest = {0, depth, apart.normal, apart.point, blocker};
        }
    });
    return deepest;
}

}  // namespace tactus::detail
