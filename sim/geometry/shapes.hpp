// Boxes, rays and hitboxes, in fixed point.
#pragma once

#include <array>
#include <optional>

#include <tactus/core/rotation.hpp>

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

}  // namespace tactus

namespace tactus3d {

/// All within `radius` of the line between two points. With the two the same, it is a sphere.
struct Capsule {
    Vec3 from;
    Vec3 to;
    Fixed radius;

    static constexpr Capsule sphere(Vec3 centre, Fixed radius) { return {centre, centre, radius}; }

    /// Upright, with its lowest point at `feet`.
    static constexpr Capsule standing_at(Vec3 feet, Fixed radius, Fixed height) {
        return {feet + Vec3{0, radius, 0}, feet + Vec3{0, std::max(height - radius, radius), 0},
                radius};
    }
};

struct Triangle {
    Vec3 a;
    Vec3 b;
    Vec3 c;

    friend constexpr bool operator==(const Triangle&, const Triangle&) = default;
};

/// Where a ray or a moving shape first met something.
struct Contact {
    Fixed distance;  ///< How far it had gone.
    Vec3 point;
    Vec3 normal;  ///< Of length 1, and away from what was met.
};

}  // namespace tactus3d

namespace tactus {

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

    /// All within `radius` of a box, in that pose. A capsule's box is a line along its y axis.
    struct Turned {
        tactus3d::Pose pose;
        Vec3 half_size;
        Fixed radius;
    };

    /// Leaves the shapes unset: clearing them would cost more than a hit test.
    Hitboxes() {}

    void add_box(const Box& box, std::uint8_t part = 0) { add({box, false, part}); }

    void add_sphere(Vec3 centre, Fixed radius, std::uint8_t part = 0) {
        add({Box::around(centre, {radius, radius, radius}), true, part});
    }

    void add_capsule(const tactus3d::Capsule& capsule, std::uint8_t part = 0);

    /// A box that is centred on the pose, and turned with it.
    void add_box(const tactus3d::Pose& pose, Vec3 half_size, std::uint8_t part = 0) {
        add({pose, half_size, 0}, part);
    }

    /// The same shapes, moved from a pose's own space to the one that it is in.
    Hitboxes placed_at(const tactus3d::Pose& pose) const;

    /// For one of its shapes: whether `bounds` only encloses it, and the shape itself.
    bool is_turned(const Shape& shape) const { return (is_turned_ >> (&shape - begin()) & 1) != 0; }
    Turned exactly(const Shape& shape) const;

    bool empty() const { return count_ == 0; }
    const Shape* begin() const { return shapes_.data(); }
    const Shape* end() const { return shapes_.data() + count_; }

private:
    void add(const Shape& shape) {
        if (count_ < capacity) {
            shapes_[count_++] = shape;
        }
    }

    void add(const Turned& turned, std::uint8_t part);

    union {
        std::array<Shape, capacity> shapes_;
    };
    union {
        std::array<Turned, capacity> turned_;
    };
    int count_ = 0;
    std::uint32_t is_turned_ = 0;
};

}  // namespace tactus

namespace tactus::detail {

/// How far along the ray it first meets the shape: zero from inside, none beyond its range.
std::optional<Fixed> distance_to_box(const Ray& ray, const Box& box);
std::optional<Fixed> distance_to_sphere(const Ray& ray, Vec3 centre, Fixed radius);
std::optional<Fixed> distance_to_shape(const Ray& ray, const Hitboxes::Shape& shape);
std::optional<Fixed> distance_to_turned(const Ray& ray, const Hitboxes::Turned& shape);

/// The least box that has both.
constexpr Box enclosing(const Box& a, const Box& b) {
    Box both;
    for (int axis = 0; axis < 3; ++axis) {
        both.min[axis] = std::min(a.min[axis], b.min[axis]);
        both.max[axis] = std::max(a.max[axis], b.max[axis]);
    }
    return both;
}

constexpr Box bounds_of(const Triangle& triangle) {
    return enclosing(enclosing({triangle.a, triangle.a}, {triangle.b, triangle.b}),
                     {triangle.c, triangle.c});
}

/// As Box::overlaps, but to touch is enough.
constexpr bool meets(const Box& a, const Box& b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.z <= b.max.z && b.min.z <= a.max.z &&
           a.min.y <= b.max.y && b.min.y <= a.max.y;
}

}  // namespace tactus::detail
