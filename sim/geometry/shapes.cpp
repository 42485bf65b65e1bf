#include <algorithm>

#include <tactus/sim/geometry/shapes.hpp>

namespace tactus::detail {

std::optional<Fixed> distance_to_box(const Ray& ray, const Box& box) {
    std::int64_t enters = 0;
    std::int64_t leaves = ray.range.raw();
    for (const int axis : {0, 2, 1}) {
        const std::int64_t to_min = box.min[axis].raw() - ray.origin[axis].raw();
        const std::int64_t to_max = box.max[axis].raw() - ray.origin[axis].raw();
        const std::int64_t direction = ray.direction[axis].raw();
        if ((to_min > 0 && direction <= 0) || (to_max < 0 && direction >= 0)) {
            return {};
        }
        if (direction != 0) {
            enters = std::max(enters, (direction > 0 ? to_min : to_max) * Fixed::one / direction);
            leaves = std::min(leaves, (direction > 0 ? to_max : to_min) * Fixed::one / direction);
        }
        if (enters > leaves) {
            return {};
        }
    }
    return Fixed::from_raw(enters);
}

std::optional<Fixed> distance_to_sphere(const Ray& ray, Vec3 centre, Fixed radius) {
    // The ray's distance from the centre is measured at the nearest point. Subtracting two squared
    // distances instead would lose a small sphere in the rounding of a long ray.
    const Fixed nearest = std::max(dot(centre - ray.origin, ray.direction), Fixed{});
    const Fixed miss = length(centre - ray.at(nearest));
    if (miss > radius) {
        return {};
    }
    const Fixed half_chord = sqrt(radius - miss) * sqrt(radius + miss);
    const Fixed distance = std::max(nearest - half_chord, Fixed{});
    return distance <= ray.range ? std::optional(distance) : std::nullopt;
}

std::optional<Fixed> distance_to_shape(const Ray& ray, const Hitboxes::Shape& shape) {
    const std::optional<Fixed> to_bounds = distance_to_box(ray, shape.bounds);
    if (!to_bounds || !shape.is_sphere) {
        return to_bounds;
    }
    const Vec3 half_size = (shape.bounds.max - shape.bounds.min) / 2;
    return distance_to_sphere(ray, shape.bounds.min + half_size, half_size.x);
}

}  // namespace tactus::detail
