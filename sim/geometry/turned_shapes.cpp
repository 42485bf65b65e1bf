// Hitboxes that need not lie along the axes: capsules and turned boxes.
#include <tactus/sim/geometry/real.hpp>

namespace tactus::detail {
namespace {

constexpr double never = 1e30;

double time_to_ball(Real3 start, Real3 way, double radius) {
    const double nearest = -dot(start, way) / dot(way, way);
    const Real3 miss = start + way * nearest;
    const double inside = radius * radius - dot(miss, miss);
    const double half_chord = inside < 0 ? 0 : std::sqrt(inside / dot(way, way));
    return inside < 0 || nearest + half_chord < 0 ? never : std::max(nearest - half_chord, 0.0);
}

double time_to_upright_capsule(Real3 start, Real3 way, double half_length, double radius) {
    const Real3 end{0, half_length, 0};
    const double to_ends =
        std::min(time_to_ball(start - end, way, radius), time_to_ball(start + end, way, radius));
    const Real3 flat_start{start.x, 0, start.z};
    const Real3 flat_way{way.x, 0, way.z};
    const double to_side = dot(flat_way, flat_way) > 1e-20
                               ? time_to_ball(flat_start, flat_way, radius)
                           : length(flat_start) <= radius ? 0
                                                          : never;
    return std::abs(start.y + way.y * to_side) <= half_length ? std::min(to_side, to_ends)
                                                              : to_ends;
}

double time_to_centred_box(Real3 start, Real3 way, Real3 half_size) {
    double enters = 0;
    double leaves = never;
    for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(way[axis]) > 1e-20) {
            const double middle = -start[axis] / way[axis];
            const double half = half_size[axis] / std::abs(way[axis]);
            enters = std::max(enters, middle - half);
            leaves = std::min(leaves, middle + half);
        } else if (std::abs(start[axis]) > half_size[axis]) {
            return never;
        }
    }
    return enters <= leaves ? enters : never;
}

}  // namespace

std::optional<Fixed> distance_to_turned(const Ray& ray, const Hitboxes::Turned& shape) {
    if (ray.direction == Vec3{}) {
        return {};
    }
    const RealFrame frame(shape.pose);
    const Real3 start = frame.to_local(Real3::of(ray.origin));
    const Real3 way = frame.turn_in(Real3::of(ray.direction));
    const double time = shape.radius > 0
                            ? time_to_upright_capsule(start, way, shape.half_size.y.to_double(),
                                                      shape.radius.to_double())
                            : time_to_centred_box(start, way, Real3::of(shape.half_size));
    return time <= ray.range.to_double() ? std::optional(Fixed::from_double(time)) : std::nullopt;
}

}  // namespace tactus::detail

namespace tactus {

using namespace detail;

void Hitboxes::add(const Turned& turned, std::uint8_t part) {
    if (count_ == capacity) {
        return;
    }
    const RealFrame frame(turned.pose);
    const double margin = turned.radius.to_double() + 0.001;
    Real3 reach{margin, margin, margin};
    for (int axis = 0; axis < 3; ++axis) {
        const Real3 edge = frame.axes[axis] * turned.half_size[axis].to_double();
        reach = reach + Real3{std::abs(edge.x), std::abs(edge.y), std::abs(edge.z)};
    }
    turned_[count_] = turned;
    is_turned_ |= 1U << count_;
    add({Box::around(turned.pose.position, reach.to_fixed()), false, part});
}

void Hitboxes::add_capsule(const Capsule& capsule, std::uint8_t part) {
    const Vec3 half = (capsule.to - capsule.from) / 2;
    const Quat rotation = half.x == 0 && half.z == 0 ? Quat{} : Quat::between({0, 1, 0}, half);
    add({{capsule.from + half, rotation}, {0, length(half), 0}, capsule.radius}, part);
}

Hitboxes::Turned Hitboxes::exactly(const Shape& shape) const {
    if (is_turned(shape)) {
        return turned_[&shape - begin()];
    }
    const Vec3 half = (shape.bounds.max - shape.bounds.min) / 2;
    const Pose centre{shape.bounds.min + half};
    return shape.is_sphere ? Turned{centre, {}, half.x} : Turned{centre, half, 0};
}

Hitboxes Hitboxes::placed_at(const Pose& pose) const {
    Hitboxes placed;
    for (const Shape& shape : *this) {
        Turned turned = exactly(shape);
        if (shape.is_sphere) {
            placed.add_sphere(pose.to_world(turned.pose.position), turned.radius, shape.part);
        } else {
            turned.pose = pose.to_world(turned.pose);
            placed.add(turned, shape.part);
        }
    }
    return placed;
}

}  // namespace tactus
