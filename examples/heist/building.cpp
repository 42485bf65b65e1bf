// Ray casts against the level, through Bullet.
#include "building.hpp"

#include <BulletCollision/CollisionShapes/btBvhTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btTriangleMesh.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

namespace heist {
namespace {

constexpr float knee_height = 0.5F;  // Rays start here, so that a ramp is not taken for a wall.
constexpr float body_radius = 0.4F;
constexpr float longest_drop = 100;

struct NearestHit : btTriangleRaycastCallback {
    using btTriangleRaycastCallback::btTriangleRaycastCallback;

    btScalar reportHit(const btVector3& /*normal*/, btScalar fraction, int /*part*/,
                       int /*triangle*/) override {
        return fraction;
    }
};

// The shape alone is asked, since a btCollisionWorld's ray test writes to a shared stack.
float clear_share(btBvhTriangleMeshShape& shape, Point from, Point to) {
    NearestHit hit({from.x, from.y + knee_height, from.z}, {to.x, to.y + knee_height, to.z});
    shape.performRaycast(&hit, hit.m_from, hit.m_to);
    return hit.m_hitFraction;
}

}  // namespace

struct Building::Mesh {
    btTriangleMesh triangles;
    std::unique_ptr<btBvhTriangleMeshShape> shape;
};

void Building::build(const std::vector<Triangle>& triangles) {
    mesh_ = std::make_shared<Mesh>();
    for (const auto& [a, b, c] : triangles) {
        mesh_->triangles.addTriangle({a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]});
    }
    mesh_->shape = std::make_unique<btBvhTriangleMeshShape>(&mesh_->triangles,
                                                            /*useQuantizedAabbCompression=*/false);
}

std::optional<float> Building::ground_under(Point feet) const {
    const float share = clear_share(*mesh_->shape, feet, {feet.x, feet.y - longest_drop, feet.z});
    return share < 1 ? std::optional(feet.y + knee_height - share * longest_drop) : std::nullopt;
}

bool Building::is_clear(Point from, Point to) const {
    return clear_share(*mesh_->shape, from, to) >= 1;
}

Point Building::walk(Point feet, float east, float north, float fall) const {
    // One axis at a time, so that a thief slides along a wall.
    for (const auto& [axis, stride] : {std::pair{&Point::x, east}, std::pair{&Point::z, north}}) {
        Point next = feet;
        next.*axis += stride;
        Point front = next;
        front.*axis += std::copysign(body_radius, stride);
        if (stride != 0 && is_clear(feet, front) && ground_under(next)) {
            feet = next;
        }
    }
    // Rounded, so that the ray's error does not keep a standing thief in every snapshot.
    const float ground = std::round(ground_under(feet).value_or(feet.y) * 1024) / 1024;
    feet.y = std::max(ground, feet.y - fall);
    return feet;
}

}  // namespace heist
