// How far the axis of a capsule is from a convex thing, and which way.
#pragma once

#include <tactus/sim/geometry/real.hpp>

namespace tactus::detail {

struct CapsuleAxis {
    Real3 from;
    Real3 to;

    CapsuleAxis moved_by(Real3 offset) const { return {from + offset, to + offset}; }
    Real3 at(double share) const { return from + (to - from) * share; }
};

struct Separation {
    double distance = 0;  ///< Below zero if the axis is inside the thing.
    Real3 normal;         ///< From the thing toward the axis.
    Real3 point;          ///< On the thing.
};

class TriangleObstacle {
public:
    explicit TriangleObstacle(const Triangle& triangle);

    Separation from(const CapsuleAxis& axis) const;

    /// Whether the axis keeps that far from the triangle's plane all through a move.
    bool is_cleared_by(const CapsuleAxis& axis, Real3 motion, double distance) const;

private:
    bool covers(Real3 place) const;

    std::array<Real3, 3> corners_;
    Real3 normal_;
};

/// A box, a sphere or a capsule.
class RoundedObstacle {
public:
    explicit RoundedObstacle(const Hitboxes::Turned& shape);
    explicit RoundedObstacle(const Box& box);

    Separation from(const CapsuleAxis& axis) const;
    static bool is_cleared_by(const CapsuleAxis&, Real3, double) { return false; }

private:
    Separation from_inside(const CapsuleAxis& local) const;

    RealFrame frame_;
    Real3 half_size_;
    double radius_ = 0;
};

}  // namespace tactus::detail
