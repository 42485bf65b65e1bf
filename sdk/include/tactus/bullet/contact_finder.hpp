// Fills Bullet's contact manifolds afresh from where the bodies are.
#pragma once

#include <numeric>
#include <tuple>

#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>
#include <LinearMath/btAabbUtil2.h>

#include "level_shape.hpp"
#include "narrow_phase.hpp"

namespace tactus::detail::bullet {

/// In metres a second. Slower contacts do not bounce, so that a ball comes to rest.
inline constexpr btScalar least_bounce_speed = 1;

/// In metres a second: how fast bodies that overlap are pushed apart, at most.
inline constexpr btScalar most_parting_speed = 2;

/// The share of an overlap that one substep mends.
inline constexpr btScalar overlap_share = 0.2F;

/// One shape meets only this many triangles at once: the nearest.
inline constexpr int most_triangles = 32;

/// An entity for the length of one step.
struct LoadedBody {
    btRigidBody rigid{0, nullptr, nullptr};
    btQuaternion rotation;
    EntityId id;
    Body body;
    Convex shape;
    btScalar reach = 0;  ///< How far any part of it can go in this substep.
    btVector3 low;
    btVector3 high;
    bool is_touched = false;

    bool is_dynamic() const { return body.mass > 0; }
};

class ContactFinder {
public:
    ContactFinder(int max_bodies, int max_contacts) : most_(max_contacts) {
        manifolds_.reserve(max_contacts);
        order_.reserve(max_bodies);
        level_.setUserIndex(-1);
    }

    /// It includes what is apart but could touch within `dt`, so fast bodies pass through nothing.
    /// The level comes first, so that with too many contacts the floor still holds.
    std::span<btPersistentManifold> find(std::span<LoadedBody> bodies, const LevelShape& level,
                                         btScalar dt) {
        manifolds_.clear();
        dt_ = dt;
        for (LoadedBody& body : bodies) {
            measure(body);
            first_of_pair_ = std::ssize(manifolds_);
            if (body.is_dynamic()) {
                for (const Convex& part : body.shape.parts()) {
                    meet_level(body, part, level);
                }
            }
        }
        meet_each_other(bodies);
        return manifolds_;
    }

    std::int64_t points_left_out() const { return points_left_out_; }

private:
    void measure(LoadedBody& body) const {
        body.shape.place = body.rigid.getWorldTransform();
        const btScalar arm =
            body.shape.is_box ? body.shape.half_size.length() : body.shape.half_length();
        const btScalar speed = body.rigid.getLinearVelocity().length() +
                               body.rigid.getAngularVelocity().length() * arm;
        body.reach = speed * dt_ + box_margin;
        const btVector3 extent = body.shape.extent() + btVector3(1, 1, 1) * body.reach;
        body.low = body.shape.place.getOrigin() - extent;
        body.high = body.shape.place.getOrigin() + extent;
    }

    void meet_level(const LoadedBody& body, const Convex& part, const LevelShape& level) {
        Few<TriangleTouch, most_triangles> near;
        level.each_triangle_near(body.low, body.high, [&](const btVector3* corners) {
            const std::optional<TriangleTouch> touch = nearest(part, corners, body.reach);
            if (touch && near.count < most_triangles) {
                near.add(*touch);
            } else if (touch) {
                TriangleTouch& farthest = *std::ranges::max_element(near, {}, &Touch::distance);
                farthest = touch->distance < farthest.distance ? *touch : farthest;
            }
        });
        const auto rank = [](const TriangleTouch& touch) {
            return std::tuple(!touch.is_on_face, touch.distance, &touch);
        };
        for (const TriangleTouch& touch : near) {
            const bool is_hidden = std::ranges::any_of(near, [&](const TriangleTouch& other) {
                return other.hides(touch) && (!touch.hides(other) || rank(other) < rank(touch));
            });
            if (is_hidden) {
                continue;
            }
            if (!part.is_box) {
                add(body, nullptr, touch);
                continue;
            }
            const auto& [a, b, c] = touch.corners;
            for (const Touch& corner : spread(touch, part, Polygon{{a, b, c}, 3})) {
                add(body, nullptr, corner);
            }
        }
    }

    /// Sweeps along x. Ties go by index, so the order depends on the world alone.
    void meet_each_other(std::span<const LoadedBody> bodies) {
        order_.resize(bodies.size());
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::sort(order_, {},
                          [&](int index) { return std::pair(bodies[index].low.x(), index); });
        for (auto one = order_.begin(); one != order_.end(); ++one) {
            const btScalar end = bodies[*one].high.x();
            for (auto other = one + 1; other != order_.end() && bodies[*other].low.x() <= end;
                 ++other) {
                meet(bodies[std::min(*one, *other)], bodies[std::max(*one, *other)]);
            }
        }
    }

    void meet(const LoadedBody& first, const LoadedBody& second) {
        if ((!first.is_dynamic() && !second.is_dynamic()) ||
            !TestAabbAgainstAabb2(first.low, first.high, second.low, second.high)) {
            return;
        }
        first_of_pair_ = std::ssize(manifolds_);
        for (const Convex& one : first.shape.parts()) {
            for (const Convex& other : second.shape.parts()) {
                const std::optional<Touch> touch = nearest(one, other);
                if (touch && one.is_box && other.is_box) {
                    for (const Touch& corner :
                         spread(*touch, one, face_toward(other, touch->normal))) {
                        add(first, &second, corner);
                    }
                } else if (touch) {
                    add(first, &second, *touch);
                }
            }
        }
    }

    /// `second` is null for the level.
    void add(const LoadedBody& first, const LoadedBody* second, const Touch& touch) {
        if (touch.distance > first.reach + (second != nullptr ? second->reach : 0)) {
            return;
        }
        const btCollisionObject* other = second != nullptr ? &second->rigid : &level_;
        btPersistentManifold* manifold = manifold_for(first.rigid, *other, touch.normal);
        if (manifold == nullptr) {
            ++points_left_out_;
            return;
        }
        const btManifoldPoint point = point_of(first, second, touch);
        const int same = manifold->getCacheEntry(point);
        if (same < 0) {
            manifold->addManifoldPoint(point, /*isPredictive=*/true);
        } else if (point.getDistance() < manifold->getContactPoint(same).getDistance()) {
            manifold->getContactPoint(same) = point;
        }
    }

    /// A pair has one for each direction in which it touches.
    btPersistentManifold* manifold_for(const btCollisionObject& first,
                                       const btCollisionObject& second, const btVector3& normal) {
        for (btPersistentManifold& manifold : std::span(manifolds_).subspan(first_of_pair_)) {
            if (manifold.getContactPoint(0).m_normalWorldOnB.dot(normal) > 0.999F) {
                return &manifold;
            }
        }
        if (std::ssize(manifolds_) == most_) {
            return nullptr;
        }
        return &manifolds_.emplace_back(&first, &second, 0, least_half_size, BT_LARGE_FLOAT);
    }

    btManifoldPoint point_of(const LoadedBody& first, const LoadedBody* second,
                             const Touch& touch) const {
        const btVector3 on_first = touch.point + touch.normal * touch.distance;
        const btVector3 arm = on_first - first.shape.place.getOrigin();
        btManifoldPoint point(arm, touch.point, touch.normal, touch.distance);
        point.m_positionWorldOnA = on_first;
        point.m_positionWorldOnB = touch.point;

        btVector3 velocity = first.rigid.getVelocityInLocalPoint(arm);
        btScalar friction = to_bullet(first.body.friction);
        Fixed restitution = first.body.restitution;
        if (second != nullptr) {
            velocity -= second->rigid.getVelocityInLocalPoint(touch.point -
                                                              second->shape.place.getOrigin());
            friction *= to_bullet(second->body.friction);
            restitution = std::max(restitution, second->body.restitution);
        }
        point.m_combinedFriction = std::max<btScalar>(friction, 0);

        // Bullet would take the gap out of a bounce, so one that is due in this substep has none.
        const btScalar closing = -velocity.dot(touch.normal);
        if (restitution > 0 && closing > least_bounce_speed && closing * dt_ > touch.distance) {
            point.m_combinedRestitution = to_bullet(restitution);
            point.setDistance(0);
        } else if (touch.distance < 0) {
            point.setDistance(std::clamp<btScalar>(touch.distance + tolerance / 2,
                                                   -most_parting_speed * dt_ / overlap_share, 0));
        }
        return point;
    }

    int most_;
    btCollisionObject level_;  ///< Stands for the level in the solver, which may write to it.
    std::vector<btPersistentManifold> manifolds_;
    std::vector<int> order_;
    std::ptrdiff_t first_of_pair_ = 0;
    btScalar dt_ = 0;
    std::int64_t points_left_out_ = 0;
};

}  // namespace tactus::detail::bullet
