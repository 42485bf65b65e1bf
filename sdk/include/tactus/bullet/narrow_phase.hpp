// Where two shapes touch. Bullet's own dispatcher gathers a pair's points over several steps, which
// is state outside the world. These functions find them all at once.
#pragma once

#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletCollision/NarrowPhaseCollision/btVoronoiSimplexSolver.h>

#include "body.hpp"

namespace tactus::detail::bullet {

/// In metres. Distances that differ by less count as the same.
inline constexpr btScalar tolerance = 0.002F;

/// In metres. Bullet rounds a box's edges by this, and a shallower overlap is quick to measure.
inline constexpr btScalar box_margin = 0.02F;

/// A list that lives on the stack, and leaves out what it has no room for.
template <class T, int capacity>
struct Few {
    std::array<T, capacity> items;
    int count = 0;

    void add(const T& item) {
        if (count < capacity) {
            items[count++] = item;
        }
    }
    T* begin() { return items.data(); }
    T* end() { return items.data() + count; }
    const T* begin() const { return items.data(); }
    const T* end() const { return items.data() + count; }
};

/// A convex one. Each of four cuts can give a quadrilateral one more corner.
using Polygon = Few<btVector3, 8>;

/// A point on the second of two shapes.
struct Touch {
    btVector3 point;
    btVector3 normal;   ///< Toward the first shape.
    btScalar distance;  ///< Less than zero where they overlap.
};

/// A shape in a place. A sphere is a capsule of no length.
struct Convex {
    bool is_box = false;
    btVector3 half_size;
    btTransform place;

    btScalar radius() const { return half_size.x(); }
    btScalar half_length() const { return half_size.y() - radius(); }

    /// Its farthest point in a direction of length 1.
    btVector3 support(const btVector3& direction) const {
        const btVector3 local = direction * place.getBasis();
        if (!is_box) {
            return place({0, std::copysign(half_length(), local.y()), 0}) + direction * radius();
        }
        return place({std::copysign(half_size.x(), local.x()),
                      std::copysign(half_size.y(), local.y()),
                      std::copysign(half_size.z(), local.z())});
    }

    /// Half the size of the box that encloses it and is aligned with the level.
    btVector3 extent() const {
        const btMatrix3x3 basis = place.getBasis().absolute();
        return is_box
                   ? basis * half_size
                   : basis.getColumn(1) * half_length() + btVector3(radius(), radius(), radius());
    }

    /// Itself, and a capsule's two ends, without which it would lie on one point and rock.
    Few<Convex, 3> parts() const {
        Few<Convex, 3> all;
        all.add(*this);
        if (!is_box && half_length() > 0) {
            for (const btScalar end : {-half_length(), half_length()}) {
                all.add({false,
                         {radius(), radius(), radius()},
                         btTransform(place.getBasis(), place({0, end, 0}))});
            }
        }
        return all;
    }

    /// Gives what `use(const btConvexShape&)` does.
    template <class Use>
    auto with_shape(Use use) const {
        if (!is_box) {
            return use(btCapsuleShape(radius(), 2 * half_length()));
        }
        btBoxShape box(half_size);
        box.setMargin(std::min(box_margin, half_size[half_size.minAxis()] / 2));
        return use(box);
    }
};

/// It works about the first shape's centre, where floats are finest.
inline std::optional<Touch> nearest(const Convex& first, const btConvexShape& second,
                                    const btTransform& place) {
    return first.with_shape([&](const btConvexShape& shape) -> std::optional<Touch> {
        const btVector3& origin = first.place.getOrigin();
        btGjkPairDetector::ClosestPointInput input;
        input.m_transformA = btTransform(first.place.getBasis());
        input.m_transformB = btTransform(place.getBasis(), place.getOrigin() - origin);
        btVoronoiSimplexSolver simplex;
        btGjkEpaPenetrationDepthSolver depth;
        btPointCollector found;
        btGjkPairDetector(&shape, &second, &simplex, &depth)
            .getClosestPoints(input, found, nullptr);
        if (!found.m_hasResult) {
            return {};
        }
        return Touch{found.m_pointInWorld + origin, found.m_normalOnBInWorld, found.m_distance};
    });
}

inline std::optional<Touch> nearest(const Convex& first, const Convex& second) {
    return second.with_shape(
        [&](const btConvexShape& shape) { return nearest(first, shape, second.place); });
}

/// The face of a box that looks most nearly in a direction.
inline Polygon face_toward(const Convex& box, const btVector3& direction) {
    const btVector3 local = direction * box.place.getBasis();
    const int axis = local.closestAxis();
    btVector3 corner = box.half_size;
    corner[axis] = std::copysign(corner[axis], local[axis]);
    Polygon face;
    for (int index = 0; index < 4; ++index) {
        face.add(box.place(corner));
        corner[(axis + 1 + index % 2) % 3] *= -1;
    }
    return face;
}

/// The part where `sign` times a coordinate is at most `limit`.
inline Polygon cut(const Polygon& polygon, int axis, btScalar sign, btScalar limit) {
    Polygon kept;
    for (int index = 0; index < polygon.count; ++index) {
        const btVector3& from = polygon.items[index];
        const btVector3& to = polygon.items[(index + 1) % polygon.count];
        const btScalar from_beyond = from[axis] * sign - limit;
        const btScalar to_beyond = to[axis] * sign - limit;
        if (from_beyond <= 0) {
            kept.add(from);
        }
        if ((from_beyond <= 0) != (to_beyond <= 0)) {
            kept.add(from.lerp(to, from_beyond / (from_beyond - to_beyond)));
        }
    }
    return kept;
}

/// Widens the nearest point between a box and a polygon to the corners of the area that they share.
inline Few<Touch, 9> spread(const Touch& touch, const Convex& box, Polygon polygon) {
    const btVector3 outward = -touch.normal * box.place.getBasis();
    const int axis = outward.closestAxis();
    for (btVector3& corner : polygon) {
        corner = box.place.invXform(corner);
    }
    for (const int side : {(axis + 1) % 3, (axis + 2) % 3}) {
        polygon = cut(cut(polygon, side, 1, box.half_size[side]), side, -1, box.half_size[side]);
    }
    Few<Touch, 9> touches;
    bool has_the_nearest = false;
    for (const btVector3& corner : polygon) {
        btVector3 on_box = corner;
        on_box[axis] = std::copysign(box.half_size[axis], outward[axis]);
        const btScalar distance = (corner - on_box).dot(outward);
        touches.add({box.place(on_box) - touch.normal * distance, touch.normal, distance});
        has_the_nearest = has_the_nearest || distance < touch.distance + tolerance;
    }
    if (!has_the_nearest) {
        touches.add(touch);
    }
    return touches;
}

/// A shape's nearest point on one of the level's triangles.
struct TriangleTouch : Touch {
    std::array<btVector3, 3> corners;
    bool is_on_face = false;  ///< And not on an edge or a corner.

    /// Whether a shape that keeps to its side of this cannot reach the other. So the seams of a
    /// floor, and the hidden sides of solids, trip nothing up.
    bool hides(const TriangleTouch& other) const {
        const auto is_behind = [&](const btVector3& place) {
            return (place - point).dot(normal) < tolerance;
        };
        return normal.dot(other.normal) < 0.999999F &&
               (other.is_on_face ? std::ranges::all_of(other.corners, is_behind)
                                 : is_behind(other.point));
    }
};

/// None if they are more than `reach` apart. A triangle has two sides.
inline std::optional<TriangleTouch> nearest(const Convex& shape, const btVector3* corners,
                                            btScalar reach) {
    const btVector3 area = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    if (area.length2() < 1e-12F) {
        return {};
    }
    const bool is_in_front = area.dot(shape.place.getOrigin() - corners[0]) >= 0;
    const btVector3 normal = (is_in_front ? area : -area).normalized();
    const btVector3 lowest = shape.support(-normal);
    const btScalar height = normal.dot(lowest - corners[0]);
    if (height > reach) {
        return {};
    }
    TriangleTouch touch{
        {lowest - normal * height, normal, height}, {corners[0], corners[1], corners[2]}, true};
    bool is_over_face = height > -box_margin;
    for (int index = 0; index < 3; ++index) {
        const btVector3 edge = corners[(index + 1) % 3] - corners[index];
        is_over_face = is_over_face && edge.cross(lowest - corners[index]).dot(area) >= 0;
    }
    if (is_over_face) {
        return touch;
    }
    btTriangleShape triangle(corners[0], corners[1], corners[2]);
    triangle.setMargin(0);
    const std::optional<Touch> found = nearest(shape, triangle, btTransform::getIdentity());
    if (!found || found->distance > reach) {
        return {};
    }
    touch.point = found->point;
    touch.is_on_face = found->distance < height + tolerance;
    if (!touch.is_on_face) {
        touch.normal = found->normal;
        touch.distance = found->distance;
    } else if (!shape.is_box) {
        // Straight under its axis, or its spin would lift it off the face.
        const btVector3 on_axis = found->point + found->normal * (found->distance + shape.radius());
        touch.point = on_axis - normal * (height + shape.radius());
    }
    return touch;
}

}  // namespace tactus::detail::bullet
