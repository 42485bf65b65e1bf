// Boxes, rays and hitboxes, in fixed point.
#pragma once

#include <array>
#include <optional>

#include <tactus/core/fixed.hpp>

namespace tactus {

/// Aligned with the axes. Boxes that only touch do not overlap.
struct Box {
    Vec3 min;
    Vec3 max;

    static constexpr Box around(Vec3 centre, Vec3 half_size) {
        return {centre - half_size, centre + half_size};
    }

    /// An upright box whose bottom face is centred on `feet`.
    static constexpr Box standing_at(Vec3 feet, Fixed half_width, Fixed height) {
        return {feet - Vec3{half_width, 0, half_width},
                feet + Vec3{half_width, height, half_width}};
    }

    constexpr bool overlaps_on(int axis, const Box& other) const {
        return min[axis] < other.max[axis] && other.min[axis] < max[axis];
    }

    constexpr bool overlaps(const Box& other) const {
        return overlaps_on(0, other) && overlaps_on(2, other) && overlaps_on(1, other);
    }

    constexpr Box moved_by(Vec3 offset) const { return {min + offset, max + offset}; }

    /// All that the box passes through as it moves by `offset`.
    constexpr Box swept_by(Vec3 offset) const {
        const auto below_zero = [](Fixed part) { return part < 0 ? part : Fixed{}; };
        const Vec3 back{below_zero(offset.x), below_zero(offset.y), below_zero(offset.z)};
        return {min + back, max + (offset - back)};
    }

    friend constexpr bool operator==(const Box&, const Box&) = default;
};

struct Ray {
    Vec3 origin;
    Vec3 direction;  ///< Of length 1.
    Fixed range;

    constexpr Vec3 at(Fixed distance) const { return origin + direction * distance; }
};

/// The shapes in which one entity can be hit. An entity with none cannot be hit.
class Hitboxes {
public:
    /// Shapes past this many are left out.
    static constexpr int capacity = 16;

    struct Shape {
        Box bounds;
        bool is_sphere;
        std::uint8_t part;  ///< The game's own number: head, body.
    };

    /// Leaves the shapes unset: clearing them would cost more than a hit test.
    Hitboxes() {}

    void add_box(const Box& box, std::uint8_t part = 0) { add({box, false, part}); }

    void add_sphere(Vec3 centre, Fixed radius, std::uint8_t part = 0) {
        add({Box::around(centre, {radius, radius, radius}), true, part});
    }

    bool empty() const { return count_ == 0; }
    const Shape* begin() const { return shapes_.data(); }
    const Shape* end() const { return shapes_.data() + count_; }

private:
    void add(const Shape& shape) {
        if (count_ < capacity) {
            shapes_[count_++] = shape;
        }
    }

    union {
        std::array<Shape, capacity> shapes_;
    };
    int count_ = 0;
};

}  // namespace tactus

namespace tactus::detail {

/// How far along the ray it first meets the shape: zero from inside, none beyond its range.
std::optional<Fixed> distance_to_box(const Ray& ray, const Box& box);
std::optional<Fixed> distance_to_sphere(const Ray& ray, Vec3 centre, Fixed radius);
std::optional<Fixed> distance_to_shape(const Ray& ray, const Hitboxes::Shape& shape);

}  // namespace tactus::detail
