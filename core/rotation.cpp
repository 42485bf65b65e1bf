#include <array>
#include <bit>

#include <tactus/core/rotation.hpp>

namespace tactus3d {
namespace {

using tactus::detail::integer_sqrt;
using tactus::detail::saturated;

using WideVector = std::array<std::int64_t, 3>;

/// A product of two raw values, to the nearest raw value.
constexpr std::int64_t rounded(std::int64_t product) {
    return (product + (product < 0 ? -Fixed::one : Fixed::one) / 2) / Fixed::one;
}

WideVector wide(Vec3 vector) {
    return {vector.x.raw(), vector.y.raw(), vector.z.raw()};
}

WideVector wide_cross(const WideVector& a, const WideVector& b) {
    return {rounded(a[1] * b[2] - a[2] * b[1]), rounded(a[2] * b[0] - a[0] * b[2]),
            rounded(a[0] * b[1] - a[1] * b[0])};
}

/// From parts in any one unit.
Quat unit_quat(std::array<std::int64_t, 4> parts) {
    std::int64_t largest = 0;
    for (const std::int64_t part : parts) {
        largest = std::max(largest, std::abs(part));
    }
    if (largest == 0) {
        return {};
    }
    const int excess = int(std::bit_width(static_cast<std::uint64_t>(largest))) - 30;
    std::uint64_t squares = 0;
    for (std::int64_t& part : parts) {
        part = excess > 0 ? part >> excess : part << -excess;
        squares += part * part;
    }
    const std::int64_t inverse = (std::int64_t{1} << 61) / integer_sqrt(squares);
    const auto scaled = [&](int index) {
        return Fixed::from_raw(rounded(parts[index] * inverse >> 29));
    };
    return {scaled(0), scaled(1), scaled(2), scaled(3)};
}

/// A game may hold any bits in a Quat. Within these bounds no product below can overflow.
std::array<std::int64_t, 4> parts_of(Quat rotation) {
    const auto bounded = [](Fixed part) { return std::clamp<Fixed>(part, -2, 2).raw(); };
    return {bounded(rotation.x), bounded(rotation.y), bounded(rotation.z), bounded(rotation.w)};
}

}  // namespace

Vec3 cross(Vec3 a, Vec3 b) {
    const auto part = [&](int first, int second) {
        return saturated(a[first].raw() * b[second].raw() / Fixed::one -
                         a[second].raw() * b[first].raw() / Fixed::one);
    };
    return {part(1, 2), part(2, 0), part(0, 1)};
}

bool is_within(Vec3 a, Vec3 b, Fixed distance) {
    std::uint64_t squares = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t apart = std::abs(a[axis].raw() - b[axis].raw());
        if (apart > distance.raw()) {
            return false;
        }
        squares += apart * apart;
    }
    return squares <= static_cast<std::uint64_t>(distance.raw() * distance.raw());
}

Quat Quat::about(Vec3 axis, Angle angle) {
    const Angle half = Angle::from_raw(angle.raw / 2);
    const WideVector unit = wide(normalize(axis));
    const std::int64_t sine = sin(half).raw();
    return unit_quat(
        {unit[0] * sine, unit[1] * sine, unit[2] * sine, cos(half).raw() * Fixed::one});
}

Quat Quat::from_angles(Angle yaw, Angle pitch, Angle roll) {
    const Angle half = Angle::from_raw(yaw.raw / 2);
    const Quat heading{0, sin(half), 0, cos(half)};
    return pitch == Angle{} && roll == Angle{}
               ? heading
               : heading * about({-1, 0, 0}, pitch) * about({0, 0, 1}, roll);
}

Quat Quat::between(Vec3 from, Vec3 to) {
    from = normalize(from);
    // The turn is twice the one to the direction halfway between.
    const Vec3 halfway = from + normalize(to);
    if (is_within(halfway, {}, 0.001)) {
        const Vec3 axis = normalize(cross(from, abs(from.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
        return normalize(Quat{axis.x, axis.y, axis.z, 0});
    }
    const Vec3 middle = normalize(halfway);
    const Vec3 axis = cross(from, middle);
    return normalize(Quat{axis.x, axis.y, axis.z, dot(from, middle)});
}

Angle Quat::yaw() const {
    const Vec3 ahead = *this * Vec3{0, 0, 1};
    return atan2(ahead.x, ahead.z);
}

Quat operator*(Quat first, Quat second) {
    if (first == Quat{} || second == Quat{}) {
        return first == Quat{} ? second : first;
    }
    const auto [ax, ay, az, aw] = parts_of(first);
    const auto [bx, by, bz, bw] = parts_of(second);
    // Made a unit again, so that a rotation which is turned at each step does not drift.
    return unit_quat({aw * bx + ax * bw + ay * bz - az * by, aw * by - ax * bz + ay * bw + az * bx,
                      aw * bz + ax * by - ay * bx + az * bw,
                      aw * bw - ax * bx - ay * by - az * bz});
}

Vec3 operator*(Quat rotation, Vec3 vector) {
    const auto [x, y, z, w] = parts_of(rotation);
    const WideVector across = wide_cross({2 * x, 2 * y, 2 * z}, wide(vector));
    const WideVector inward = wide_cross({x, y, z}, across);
    const auto part = [&](int axis) {
        return saturated(vector[axis].raw() + rounded(w * across[axis]) + inward[axis]);
    };
    return {part(0), part(1), part(2)};
}

Quat normalize(Quat rotation) {
    return unit_quat({rotation.x.raw(), rotation.y.raw(), rotation.z.raw(), rotation.w.raw()});
}

Quat blend(Quat from, Quat to, Fixed share) {
    std::array parts = parts_of(from);
    const std::array other = parts_of(to);
    std::int64_t likeness = 0;
    for (int index = 0; index < 4; ++index) {
        likeness += parts[index] * other[index];
    }
    // A quaternion and its negative are the same rotation.
    const int sign = likeness < 0 ? -1 : 1;
    for (int index = 0; index < 4; ++index) {
        parts[index] =
            parts[index] * Fixed::one + (sign * other[index] - parts[index]) * share.raw();
    }
    return unit_quat(parts);
}

Pose blend(const Pose& from, const Pose& to, Fixed share) {
    return {from.position + (to.position - from.position) * share,
            blend(from.rotation, to.rotation, share)};
}

}  // namespace tactus3d
