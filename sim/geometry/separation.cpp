#include <tactus/sim/geometry/separation.hpp>

namespace tactus::detail {
namespace {

/// In metres. Nearer than this there is no telling which way.
constexpr double coincident = 1e-9;

double clamped_share(double part, double whole) {
    return whole > 1e-24 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

/// The nearest points of two stretches of line: first on `edge`, and then on `axis`.
std::pair<Real3, Real3> nearest_points(const CapsuleAxis& edge, const CapsuleAxis& axis) {
    const Real3 along_edge = edge.to - edge.from;
    const Real3 along_axis = axis.to - axis.from;
    const Real3 apart = edge.from - axis.from;
    const double edge_squared = dot(along_edge, along_edge);
    const double axis_squared = dot(along_axis, along_axis);
    const double both = dot(along_edge, along_axis);
    const double edge_lead = dot(along_edge, apart);
    const double axis_lead = dot(along_axis, apart);
    const double first = clamped_share(both * axis_lead - edge_lead * axis_squared,
                                       edge_squared * axis_squared - both * both);
    const double on_axis = clamped_share(both * first + axis_lead, axis_squared);
    const double on_edge = clamped_share(both * on_axis - edge_lead, edge_squared);
    return {edge.at(on_edge), axis.at(on_axis)};
}

}  // namespace

TriangleObstacle::TriangleObstacle(const Triangle& triangle)
    : corners_{Real3::of(triangle.a), Real3::of(triangle.b), Real3::of(triangle.c)},
      normal_(cross(corners_[1] - corners_[0], corners_[2] - corners_[0]).unit()) {}

bool TriangleObstacle::covers(Real3 place) const {
    for (int index = 0; index < 3; ++index) {
        const Real3 edge = corners_[(index + 1) % 3] - corners_[index];
        if (dot(cross(edge, place - corners_[index]), normal_) < 0) {
            return false;
        }
    }
    return dot(normal_, normal_) > 0;
}

bool TriangleObstacle::is_cleared_by(const CapsuleAxis& axis, Real3 motion, double distance) const {
    const double first = dot(axis.from - corners_[0], normal_);
    const double second = dot(axis.to - corners_[0], normal_);
    const double change = dot(motion, normal_);
    return std::min(first, second) + std::min(change, 0.0) > distance ||
           std::max(first, second) + std::max(change, 0.0) < -distance;
}

Separation TriangleObstacle::from(const CapsuleAxis& axis) const {
    const double first = dot(axis.from - corners_[0], normal_);
    const double second = dot(axis.to - corners_[0], normal_);
    const Real3 facing = first + second < 0 ? -normal_ : normal_;
    const bool crosses = first * second < 0;
    if (crosses && covers(axis.at(first / (first - second)))) {
        // The way out is toward the side that has more of the axis.
        return {-std::min(std::abs(first), std::abs(second)), facing,
                axis.at(first / (first - second))};
    }
    Separation nearest{1e300};
    for (const auto& [end, height] : {std::pair(axis.from, first), std::pair(axis.to, second)}) {
        if (std::abs(height) < nearest.distance && covers(end)) {
            nearest = {std::abs(height), height == 0 ? facing : normal_ * (height < 0 ? -1 : 1),
                       end - normal_ * height};
        }
    }
    if (!crosses && nearest.distance <= std::min(std::abs(first), std::abs(second))) {
        return nearest;
    }
    for (int index = 0; index < 3; ++index) {
        const auto [on_edge, on_axis] =
            nearest_points({corners_[index], corners_[(index + 1) % 3]}, axis);
        if (const double distance = length(on_axis - on_edge); distance < nearest.distance) {
            nearest = {distance,
                       distance > coincident ? (on_axis - on_edge) * (1 / distance) : facing,
                       on_edge};
        }
    }
    return nearest;
}

RoundedObstacle::RoundedObstacle(const Hitboxes::Turned& shape)
    : frame_(shape.pose),
      half_size_(Real3::of(shape.half_size)),
      radius_(shape.radius.to_double()) {}

RoundedObstacle::RoundedObstacle(const Box& box)
    : frame_(Pose{}), half_size_((Real3::of(box.max) - Real3::of(box.min)) * 0.5) {
    frame_.origin = Real3::of(box.min) + half_size_;
}

Separation RoundedObstacle::from(const CapsuleAxis& axis) const {
    const CapsuleAxis local{frame_.to_local(axis.from), frame_.to_local(axis.to)};
    const Real3 along = local.to - local.from;
    const auto outside = [&](double share) {
        Real3 beyond = local.at(share);
        for (int index = 0; index < 3; ++index) {
            beyond[index] -=
                std::min(std::max(beyond[index], -half_size_[index]), half_size_[index]);
        }
        return beyond;
    };
    // The squared distance is convex along the axis, and its slope is straight between the places
    // where the axis crosses a face's plane. So the two of those around its zero give it exactly.
    std::pair low(0.0, dot(outside(0), along));
    std::pair high(1.0, dot(outside(1), along));
    for (int face = 0; face < 6 && low.second < 0 && high.second > 0; ++face) {
        const int index = face / 2;
        const double plane = face % 2 == 0 ? half_size_[index] : -half_size_[index];
        const double share = along[index] == 0 ? 0 : (plane - local.from[index]) / along[index];
        if (share > low.first && share < high.first) {
            const double slope = dot(outside(share), along);
            (slope < 0 ? low : high) = {share, slope};
        }
    }
    const double share =
        low.second >= 0
            ? low.first
            : low.first + (high.first - low.first) *
                              (high.second <= 0 ? 1 : low.second / (low.second - high.second));
    const Real3 away = outside(share);
    const double distance = length(away);
    const Separation found =
        distance > coincident ? Separation{distance, away * (1 / distance), local.at(share) - away}
                              : from_inside(local);
    return {found.distance - radius_, frame_.turn_out(found.normal),
            frame_.to_world(found.point + found.normal * radius_)};
}

/// Out through whichever face is nearest.
Separation RoundedObstacle::from_inside(const CapsuleAxis& local) const {
    Separation best{-1e300};
    for (int face = 0; face < 6; ++face) {
        Real3 normal;
        normal[face / 2] = face % 2 == 0 ? 1 : -1;
        const Real3 deepest =
            dot(local.from, normal) < dot(local.to, normal) ? local.from : local.to;
        if (const double height = dot(deepest, normal) - half_size_[face / 2];
            height > best.distance) {
            best = {height, normal, deepest - normal * height};
        }
    }
    return best;
}

}  // namespace tactus::detail
