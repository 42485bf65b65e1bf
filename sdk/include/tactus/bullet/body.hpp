// What makes an entity a rigid body, and the ways to push one.
#pragma once

#include <LinearMath/btTransform.h>

#include <tactus/game.hpp>

namespace tactus3d {

/// A body's shape and material. The shape is centred on the entity's position.
struct Body {
    struct Shape {
        enum class Kind : std::uint8_t { box, sphere, capsule };

        Kind kind = Kind::sphere;
        Vec3 half_size{0.5, 0.5, 0.5};
    };

    static constexpr Shape box(Vec3 half_size) { return {Shape::Kind::box, half_size}; }

    static constexpr Shape sphere(Fixed radius) {
        return {Shape::Kind::sphere, {radius, radius, radius}};
    }

    /// Along its own y axis. The height includes both round ends.
    static constexpr Shape capsule(Fixed radius, Fixed height) {
        return {Shape::Kind::capsule, {radius, std::max(height / 2, radius), radius}};
    }

    Shape shape;
    Fixed mass = 1;  ///< In kg. At zero it keeps its velocities whatever it meets: a lift, a door.
    Fixed friction = 0.5;   ///< A contact has the product of the two. The level's is 1.
    Fixed restitution = 0;  ///< The share of speed that a bounce keeps. A contact has the greater.
    Fixed damping = 0;      ///< The rate at which it slows, per second.
    Fixed angular_damping = 0;
};

/// The members that an entity needs to be a body. They are all of its state.
template <class T>
concept RigidBody = requires(T state) {
    { state.position } -> std::same_as<Vec3&>;
    { state.rotation } -> std::same_as<Quat&>;
    { state.velocity } -> std::same_as<Vec3&>;
    { state.angular_velocity } -> std::same_as<Vec3&>;
    { std::as_const(state).body() } -> std::convertible_to<Body>;
};

}  // namespace tactus3d

namespace tactus::detail::bullet {

/// In metres. A shape is never thinner than twice this, so that it has an inertia.
inline constexpr btScalar least_half_size = 0.01F;

inline btScalar to_bullet(Fixed value) {
    return static_cast<btScalar>(value.to_double());
}

inline btVector3 to_bullet(Vec3 vector) {
    return {to_bullet(vector.x), to_bullet(vector.y), to_bullet(vector.z)};
}

inline btQuaternion to_bullet(Quat turn) {
    const btQuaternion given(to_bullet(turn.x), to_bullet(turn.y), to_bullet(turn.z),
                             to_bullet(turn.w));
    return given.length2() > 0 ? given.normalized() : btQuaternion(0, 0, 0, 1);
}

/// What is too great for a Fixed becomes the greatest.
inline Fixed to_fixed(btScalar value) {
    return std::isnan(value) ? Fixed{}
                             : Fixed::from_double(std::clamp<double>(value, -32767, 32767));
}

inline Vec3 to_fixed(const btVector3& vector) {
    return {to_fixed(vector.x()), to_fixed(vector.y()), to_fixed(vector.z())};
}

inline Quat to_fixed(const btQuaternion& turn) {
    return {to_fixed(turn.x()), to_fixed(turn.y()), to_fixed(turn.z()), to_fixed(turn.w())};
}

inline btVector3 half_size_of(const Body::Shape& shape) {
    btVector3 half = to_bullet(shape.half_size);
    half.setMax({least_half_size, least_half_size, least_half_size});
    return half;
}

/// About its own axes. A capsule has that of its box, as in Bullet.
inline btVector3 inertia_of(const Body& body) {
    const btVector3 half = half_size_of(body.shape);
    const btVector3 squares = half * half;
    const btScalar share = body.shape.kind == Body::Shape::Kind::sphere ? 0.2F : 1.0F / 3;
    return btVector3(squares.y() + squares.z(), squares.x() + squares.z(),
                     squares.x() + squares.y()) *
           (to_bullet(body.mass) * share);
}

template <class T>
void push(T& state, const btVector3& impulse, const btVector3& angular_impulse) {
    const Body body = std::as_const(state).body();
    if (body.mass <= 0) {
        return;
    }
    const btMatrix3x3 basis(to_bullet(state.rotation));
    const btVector3 spin = basis * (angular_impulse * basis / inertia_of(body));
    state.velocity = to_fixed(to_bullet(state.velocity) + impulse / to_bullet(body.mass));
    state.angular_velocity = to_fixed(to_bullet(state.angular_velocity) + spin);
}

}  // namespace tactus::detail::bullet

namespace tactus3d {

// These change the entity's velocities at once. All vectors are in the level's space.

/// In newton seconds, at a point.
template <RigidBody T>
void apply_impulse(T& state, Vec3 impulse, Vec3 point) {
    namespace bullet = tactus::detail::bullet;
    const btVector3 arm = bullet::to_bullet(point - state.position);
    bullet::push(state, bullet::to_bullet(impulse), arm.cross(bullet::to_bullet(impulse)));
}

template <RigidBody T>
void apply_impulse(T& state, Vec3 impulse) {
    apply_impulse(state, impulse, state.position);
}

/// In newtons, through its centre.
template <RigidBody T>
void apply_force(T& state, Vec3 force, Fixed seconds) {
    apply_impulse(state, force * seconds);
}

/// In newton metres.
template <RigidBody T>
void apply_torque(T& state, Vec3 torque, Fixed seconds) {
    namespace bullet = tactus::detail::bullet;
    bullet::push(state, {0, 0, 0}, bullet::to_bullet(torque) * bullet::to_bullet(seconds));
}

}  // namespace tactus3d
