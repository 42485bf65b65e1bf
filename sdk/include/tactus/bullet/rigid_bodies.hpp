// Moves a world's rigid bodies by one step. It loads them from their entities, solves and stores
// them again, so a step depends on nothing that an earlier one left behind.
#pragma once

#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>

#include "contact_finder.hpp"

namespace tactus::detail::bullet {

// In metres and radians a second. They bound how much of the level a body must be tested against.
inline constexpr btScalar most_speed = 500;
inline constexpr btScalar most_angular_speed = 100;

/// In metres and radians a second. A slower body that touches something stops, and so stays out of
/// snapshots.
inline constexpr btScalar resting_speed = 0.004F;

/// Bullet's solver, with its arrays at their full size from the start.
class Solver : public btSequentialImpulseConstraintSolver {
public:
    Solver(int max_bodies, int max_contacts) {
        const int points = max_contacts * MANIFOLD_CACHE_SIZE;
        m_tmpSolverBodyPool.reserve(max_bodies + 1);
        m_kinematicBodyUniqueIdToSolverBodyTable.reserve(max_bodies);
        m_tmpSolverContactConstraintPool.reserve(points);
        m_orderTmpConstraintPool.reserve(2 * points);
        m_tmpSolverContactFrictionConstraintPool.reserve(2 * points);
        m_orderFrictionConstraintPool.reserve(2 * points);
    }
};

inline btVector3 at_most(const btVector3& vector, btScalar limit) {
    const btScalar length = vector.length();
    return length > limit ? vector * (limit / length) : vector;
}

}  // namespace tactus::detail::bullet

namespace tactus3d {

/// Two things that pushed on each other.
struct BodyContact {
    tactus::EntityId first;
    tactus::EntityId second;  ///< None for the level.
    Vec3 point;
    Vec3 normal;    ///< Toward `first`.
    Fixed impulse;  ///< In newton seconds.

    bool involves(tactus::EntityId id) const { return first == id || second == id; }
    tactus::EntityId other_than(tactus::EntityId id) const { return first == id ? second : first; }
};

/// Working memory for one match. Keep it in `Scratch`; it needs no `restore` hook.
class RigidBodies {
public:
    struct Options {
        int max_bodies = 64;  ///< Those past it neither move nor collide.
        /// Pairs that touch or nearly do, once for each direction. Those past it pass through each
        /// other.
        int max_contacts = 4 * max_bodies;
        int substeps = 2;
        int iterations = 10;  ///< Of the solver, in each substep.
    };

    RigidBodies() : RigidBodies(Options{}) {}

    explicit RigidBodies(const Options& options)
        : substeps_(std::max(options.substeps, 1)),
          bodies_(options.max_bodies),
          finder_(options.max_bodies, options.max_contacts),
          solver_(options.max_bodies, options.max_contacts) {
        for (int index = 0; index < options.max_bodies; ++index) {
            bodies_[index].rigid.setUserIndex(index);
            bodies_[index].rigid.setWorldArrayIndex(index);
            objects_.push_back(&bodies_[index].rigid);
        }
        manifolds_.reserve(options.max_contacts);
        contacts_.reserve(options.max_contacts * substeps_);
        settings_.m_numIterations = options.iterations;
        // Only with warm starting does Bullet give the impulses back. Every point starts from zero.
        settings_.m_solverMode = SOLVER_USE_2_FRICTION_DIRECTIONS | SOLVER_USE_WARMSTARTING;
        settings_.m_erp2 = tactus::detail::bullet::overlap_share;
        settings_.m_splitImpulse = 0;  // It counts in a global, which all shards would write to.
    }

    /// Moves every entity of these kinds. Call it once in `simulate`. On a client, those that it
    /// does not predict go on from the last snapshot.
    template <class... Kinds, class Game>
    void step(const tactus::Play<Game>& play, const LevelShape& level,
              Vec3 gravity = {0, -9.81, 0}) {
        static_assert((RigidBody<Kinds> && ...),
                      "A rigid body needs the members Vec3 position, Quat rotation, Vec3 velocity "
                      "and Vec3 angular_velocity, and the function Body body() const.");
        count_ = 0;
        contacts_.clear();
        (load_all<Kinds>(play), ...);
        const btScalar dt = 1 / static_cast<btScalar>(play.steps_per_second() * substeps_);
        for (int substep = 0; substep < substeps_; ++substep) {
            accelerate(tactus::detail::bullet::to_bullet(gravity), dt);
            solve(level, dt);
            move(dt);
        }
        (store_all<Kinds>(play), ...);
    }

    /// Of the step just run: one for each substep and direction in which a pair pushed. They are
    /// not part of the world, so read them in the same step.
    std::span<const BodyContact> contacts() const { return contacts_; }

    /// How often a body or a point of contact has found no room. For tests and logs: a replay adds
    /// to it, so the rules must not read it.
    std::int64_t overflows() const { return bodies_left_out_ + finder_.points_left_out(); }

private:
    using LoadedBody = tactus::detail::bullet::LoadedBody;

    std::span<LoadedBody> loaded() { return std::span(bodies_).first(count_); }

    template <class T, class Game>
    void load_all(const tactus::Play<Game>& play) {
        for (const tactus::Entity<const T> entity : play.template all<T>()) {
            load(entity.id(), entity->body(), {entity->position, entity->rotation},
                 entity->velocity, entity->angular_velocity);
        }
    }

    void load(tactus::EntityId id, const Body& body, const Pose& pose, Vec3 velocity,
              Vec3 angular_velocity) {
        using namespace tactus::detail::bullet;
        if (count_ == bodies_.size()) {
            ++bodies_left_out_;
            return;
        }
        LoadedBody& next = bodies_[count_++];
        next.id = id;
        next.body = body;
        next.body.mass = std::max(body.mass, Fixed{});
        next.rotation = to_bullet(pose.rotation);
        next.shape.is_box = body.shape.kind == Body::Shape::Kind::box;
        next.shape.half_size = half_size_of(body.shape);
        next.is_touched = false;
        next.rigid.setMassProps(to_bullet(next.body.mass), inertia_of(next.body));
        next.rigid.setCollisionFlags(next.is_dynamic() ? 0
                                                       : btCollisionObject::CF_KINEMATIC_OBJECT);
        next.rigid.setLinearVelocity(to_bullet(velocity));
        next.rigid.setAngularVelocity(to_bullet(angular_velocity));
        next.rigid.setCenterOfMassTransform(btTransform(next.rotation, to_bullet(pose.position)));
    }

    void accelerate(const btVector3& gravity, btScalar dt) {
        using namespace tactus::detail::bullet;
        const auto kept = [dt](Fixed damping) {
            return 1 / (1 + to_bullet(std::max(damping, Fixed{})) * dt);
        };
        for (LoadedBody& one : loaded()) {
            btVector3 velocity = one.rigid.getLinearVelocity();
            btVector3 spin = one.rigid.getAngularVelocity();
            if (one.is_dynamic()) {
                velocity = (velocity + gravity * dt) * kept(one.body.damping);
                spin *= kept(one.body.angular_damping);
            }
            one.rigid.setLinearVelocity(at_most(velocity, most_speed));
            one.rigid.setAngularVelocity(at_most(spin, most_angular_speed));
        }
    }

    void solve(const LevelShape& level, btScalar dt) {
        manifolds_.clear();
        for (btPersistentManifold& manifold : finder_.find(loaded(), level, dt)) {
            manifolds_.push_back(&manifold);
        }
        settings_.m_timeStep = dt;
        solver_.solveGroup(objects_.data(), static_cast<int>(count_), manifolds_.data(),
                           static_cast<int>(manifolds_.size()), nullptr, 0, settings_, nullptr,
                           nullptr);
        for (const btPersistentManifold* manifold : manifolds_) {
            report(*manifold);
        }
    }

    void report(const btPersistentManifold& manifold) {
        using tactus::detail::bullet::to_fixed;
        btScalar impulse = 0;
        btVector3 weighted(0, 0, 0);
        for (int index = 0; index < manifold.getNumContacts(); ++index) {
            const btManifoldPoint& point = manifold.getContactPoint(index);
            impulse += point.getAppliedImpulse();
            weighted += point.getPositionWorldOnB() * point.getAppliedImpulse();
        }
        if (impulse > 0) {
            contacts_.push_back({touch(*manifold.getBody0()), touch(*manifold.getBody1()),
                                 to_fixed(weighted / impulse),
                                 to_fixed(manifold.getContactPoint(0).m_normalWorldOnB),
                                 to_fixed(impulse)});
        }
    }

    /// Marks a body as touched, and gives its entity.
    tactus::EntityId touch(const btCollisionObject& object) {
        if (object.getUserIndex() < 0) {
            return {};
        }
        bodies_[object.getUserIndex()].is_touched = true;
        return bodies_[object.getUserIndex()].id;
    }

    /// Bullet's integrator calls sin and cos, whose last bit depends on the host's C library.
    void move(btScalar dt) {
        for (LoadedBody& one : loaded()) {
            one.rotation += one.rigid.getAngularVelocity() * one.rotation * (dt / 2);
            one.rotation.normalize();
            const btVector3 position =
                one.rigid.getCenterOfMassPosition() + one.rigid.getLinearVelocity() * dt;
            one.rigid.setCenterOfMassTransform(btTransform(one.rotation, position));
        }
    }

    template <class T, class Game>
    void store_all(const tactus::Play<Game>& play) {
        for (const LoadedBody& one : loaded()) {
            if (const tactus::Entity<T> entity = play.template find<T>(one.id)) {
                store(one, entity->position, entity->rotation, entity->velocity,
                      entity->angular_velocity);
            }
        }
    }

    static void store(const LoadedBody& one, Vec3& position, Quat& rotation, Vec3& velocity,
                      Vec3& angular_velocity) {
        using namespace tactus::detail::bullet;
        const btVector3& linear = one.rigid.getLinearVelocity();
        const btVector3& angular = one.rigid.getAngularVelocity();
        const btScalar speed = std::max(linear.length(), angular.length());
        const btVector3& place = one.rigid.getCenterOfMassPosition();
        const bool is_resting = one.is_dynamic() && one.is_touched && speed < resting_speed &&
                                place.distance(to_bullet(position)) < tolerance;
        if (is_resting || (!one.is_dynamic() && speed == 0)) {
            velocity = {};
            angular_velocity = {};
            return;
        }
        position = to_fixed(place);
        for (int axis = 0; axis < 3; ++axis) {
            position[axis] = std::clamp<Fixed>(position[axis], -tactus::max_level_extent,
                                               tactus::max_level_extent);
        }
        rotation = to_fixed(one.rotation);
        velocity = to_fixed(linear);
        angular_velocity = to_fixed(angular);
    }

    int substeps_;
    std::vector<LoadedBody> bodies_;
    std::size_t count_ = 0;
    std::vector<btCollisionObject*> objects_;
    std::vector<btPersistentManifold*> manifolds_;
    std::vector<BodyContact> contacts_;
    tactus::detail::bullet::ContactFinder finder_;
    tactus::detail::bullet::Solver solver_;
    btContactSolverInfo settings_;
    std::int64_t bodies_left_out_ = 0;
};

}  // namespace tactus3d
