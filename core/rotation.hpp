// Rotations and poses in fixed point, and the vector operations that go with them.
//
// What 3D games need is in namespace `tactus3d`. A game that says `using namespace tactus` may have
// its own Quat, cross or normalize, which a name in `tactus` would make ambiguous.
#pragma once

#include <tactus/core/fixed.hpp>

namespace tactus3d {

using tactus::Angle;
using tactus::Fixed;
using tactus::Vec3;

/// Right-handed: x cross y is z. A part beyond what a Fixed holds is the largest or least.
Vec3 cross(Vec3 a, Vec3 b);

/// At length 1, however long or short it was. Zero stays zero.
inline Vec3 normalize(Vec3 vector) {
    return tactus::detail::with_length(vector, 1);
}

/// Whether two points are at most that far apart. It is exact, and cannot overflow.
bool is_within(Vec3 a, Vec3 b, Fixed distance);

/// A rotation, as a quaternion of length 1. The default turns nothing.
struct Quat {
    Fixed x;
    Fixed y;
    Fixed z;
    Fixed w = 1;

    static Quat about(Vec3 axis, Angle angle);

    /// Turns +z to `direction(yaw, pitch)`, and rolls about that.
    static Quat from_angles(Angle yaw, Angle pitch = {}, Angle roll = {});

    /// The least turn that takes one direction to the other.
    static Quat between(Vec3 from, Vec3 to);

    constexpr Quat inverse() const { return {-x, -y, -z, w}; }

    /// Of where it turns +z to.
    Angle yaw() const;

    friend constexpr bool operator==(Quat, Quat) = default;
};

/// First `second`, then `first`.
Quat operator*(Quat first, Quat second);
Vec3 operator*(Quat rotation, Vec3 vector);

/// Zero becomes the default.
Quat normalize(Quat rotation);

/// That share of the way from one to the other, by the short way round.
Quat blend(Quat from, Quat to, Fixed share);

/// Where something is, and how it is turned.
struct Pose {
    Vec3 position;
    Quat rotation;

    /// From this pose's own space to the one that it is in, and back.
    Vec3 to_world(Vec3 local) const { return position + rotation * local; }
    Vec3 to_local(Vec3 place) const { return rotation.inverse() * (place - position); }

    Pose to_world(const Pose& local) const {
        return {to_world(local.position), rotation * local.rotation};
    }

    Pose to_local(const Pose& other) const {
        return {to_local(other.position), rotation.inverse() * other.rotation};
    }

    friend constexpr bool operator==(const Pose&, const Pose&) = default;
};

Pose blend(const Pose& from, const Pose& to, Fixed share);

}  // namespace tactus3d

namespace tactus::detail {

using namespace tactus3d;

}  // namespace tactus::detail
