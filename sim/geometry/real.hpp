// The numbers inside a geometric query. What goes in and comes out is fixed point, and between the
// two are doubles, with only the operations that IEEE 754 defines to the bit: + - * / and the
// square root. This layer is compiled without fused multiply-adds, so every processor gives the
// same bits. So no header that a game includes may compute with these.
#pragma once

#include <cfloat>

#include <tactus/sim/geometry/shapes.hpp>

namespace tactus::detail {

static_assert(FLT_EVAL_METHOD == 0, "Tactus needs doubles with no excess precision: use SSE2.");

struct Real3 {
    double x = 0;
    double y = 0;
    double z = 0;

    static Real3 of(Vec3 vector) {
        return {vector.x.to_double(), vector.y.to_double(), vector.z.to_double()};
    }

    /// The nearest.
    Vec3 to_fixed() const {
        const auto part = [](double value) {
            return Fixed::from_double(std::clamp(value, -32767.0, 32767.0));
        };
        return {part(x), part(y), part(z)};
    }

    double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

    friend Real3 operator-(Real3 a) { return {-a.x, -a.y, -a.z}; }
    friend Real3 operator+(Real3 a, Real3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Real3 operator-(Real3 a, Real3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Real3 operator*(Real3 a, double k) { return {a.x * k, a.y * k, a.z * k}; }
    friend double dot(Real3 a, Real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend double length(Real3 a) { return std::sqrt(dot(a, a)); }

    friend Real3 cross(Real3 a, Real3 b) {
        return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    }

    Real3 unit() const {
        const double size = length(*this);
        return size > 1e-30 ? *this * (1 / size) : Real3{};
    }
};

/// A pose, as the axes of its own space.
struct RealFrame {
    explicit RealFrame(const Pose& pose) : origin(Real3::of(pose.position)) {
        const double x = pose.rotation.x.to_double();
        const double y = pose.rotation.y.to_double();
        const double z = pose.rotation.z.to_double();
        const double w = pose.rotation.w.to_double();
        const double k = 2 / std::max(x * x + y * y + z * z + w * w, 1e-30);
        axes = {Real3{1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)},
                Real3{k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)},
                Real3{k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)}};
    }

    Real3 turn_in(Real3 way) const {
        return {dot(way, axes[0]), dot(way, axes[1]), dot(way, axes[2])};
    }
    Real3 turn_out(Real3 way) const { return axes[0] * way.x + axes[1] * way.y + axes[2] * way.z; }
    Real3 to_local(Real3 place) const { return turn_in(place - origin); }
    Real3 to_world(Real3 local) const { return origin + turn_out(local); }

    Real3 origin;
    std::array<Real3, 3> axes;
};

}  // namespace tactus::detail
