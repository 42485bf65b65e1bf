#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <tactus/core/fixed.hpp>

namespace tactus {
namespace {

constexpr std::int64_t quarter_turn = 1 << 14;

/// The polynomials below work with 30 fraction bits.
constexpr int precise_bits = 30;

consteval std::int64_t precise(double value) {
    return static_cast<std::int64_t>(value * (1 << precise_bits));
}

/// x (c0 + c1 x^2 + c2 x^4 ...), with the coefficients given highest first.
std::int64_t odd_polynomial(std::int64_t x, std::initializer_list<std::int64_t> coefficients) {
    const std::int64_t square = (x * x) >> precise_bits;
    std::int64_t sum = 0;
    for (const std::int64_t coefficient : coefficients) {
        sum = ((sum * square) >> precise_bits) + coefficient;
    }
    return (sum * x) >> precise_bits;
}

std::uint64_t raw_length_squared(Vec3 vector) {
    const auto square = [](Fixed value) {
        return static_cast<std::uint64_t>(value.raw() * value.raw());
    };
    return square(vector.x) + square(vector.y) + square(vector.z);
}

}  // namespace

Fixed sin(Angle angle) {
    const std::int64_t size = std::abs(std::int64_t{angle.raw});
    const std::int64_t folded = std::min(size, 2 * quarter_turn - size);
    // The Taylor series of sin(x pi/2), to the ninth power.
    const std::int64_t sine =
        odd_polynomial(folded << (precise_bits - 14),
                       {precise(0.000160441), precise(-0.004681754), precise(0.079692626),
                        precise(-0.645964098), precise(1.570796327)});
    const std::int64_t rounded = (sine + (1 << 13)) >> (precise_bits - Fixed::fraction_bits);
    return Fixed::from_raw(angle.raw < 0 ? -rounded : rounded);
}

Fixed cos(Angle angle) {
    return sin(angle + Angle::from_raw(quarter_turn));
}

Angle atan2(Fixed y, Fixed x) {
    const std::int64_t across = std::abs(x.raw());
    const std::int64_t up = std::abs(y.raw());
    if (across == 0 && up == 0) {
        return {};
    }
    const std::int64_t slope = (std::min(across, up) << precise_bits) / std::max(across, up);
    // The arctangent on [0, 1]: formula 4.4.47 of Abramowitz and Stegun.
    const std::int64_t radians =
        odd_polynomial(slope, {precise(0.0208351), precise(-0.0851330), precise(0.1801410),
                               precise(-0.3302995), precise(0.9998660)});
    std::int64_t turn = (radians * quarter_turn + precise(0.785398163)) / precise(1.570796327);
    if (up > across) {
        turn = quarter_turn - turn;
    }
    if (x < 0) {
        turn = 2 * quarter_turn - turn;
    }
    return Angle::from_raw(y < 0 ? -turn : turn);
}

std::uint32_t integer_sqrt(std::uint64_t value) {
    // The floating-point root is only a first guess: the loops make the result exact everywhere.
    constexpr std::uint64_t largest = 0xffffffff;
    auto root =
        std::min(static_cast<std::uint64_t>(std::sqrt(static_cast<double>(value))), largest);
    while (root * root > value) {
        --root;
    }
    while (root < largest && (root + 1) * (root + 1) <= value) {
        ++root;
    }
    return static_cast<std::uint32_t>(root);
}

Fixed sqrt(Fixed value) {
    const auto raw = static_cast<std::uint64_t>(std::max<std::int64_t>(value.raw(), 0));
    return Fixed::from_raw(integer_sqrt(raw << Fixed::fraction_bits));
}

Fixed length(Vec3 vector) {
    return Fixed::from_raw(integer_sqrt(raw_length_squared(vector)));
}

Vec3 clamp_length(Vec3 vector, Fixed limit) {
    if (raw_length_squared(vector) <= raw_length_squared({limit, 0, 0})) {
        return vector;
    }
    return vector * (limit / length(vector));
}

Vec3 direction(Angle yaw, Angle pitch) {
    const Fixed level = cos(pitch);
    return {sin(yaw) * level, sin(pitch), cos(yaw) * level};
}

}  // namespace tactus
