// Fixed-point numbers, angles and vectors, which give the same bits on every compiler and CPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <type_traits>

namespace tactus {

namespace detail {

/// Hears of each overflow in code that was compiled with TACTUS_CHECK_OVERFLOW. `simulate` sets it.
inline void (*on_overflow)(const char* operation, double first, double second) = nullptr;

/// `raw` is the result before it is cut to 32 bits. The operands are raw too.
constexpr void check_overflow(std::int64_t raw, const char* operation, std::int64_t first,
                              std::int64_t second) {
    if (raw != static_cast<std::int32_t>(raw) && !std::is_constant_evaluated() &&
        on_overflow != nullptr) {
        on_overflow(operation, static_cast<double>(first) / 65536,
                    static_cast<double>(second) / 65536);
    }
}

}  // namespace detail

#ifdef TACTUS_CHECK_OVERFLOW
#define TACTUS_CHECK(...) ::tactus::detail::check_overflow(__VA_ARGS__)
#else
#define TACTUS_CHECK(...)
#endif

/// A number from -32768 to 32768 in steps of 1/65536. Overflow wraps; products and quotients round
/// toward zero, so that motion is the same in both directions.
class Fixed {
public:
    static constexpr int fraction_bits = 16;
    static constexpr std::int32_t one = 1 << fraction_bits;

    constexpr Fixed() = default;
    constexpr Fixed(int whole) : raw_(static_cast<std::int32_t>(std::int64_t{whole} * one)) {
        TACTUS_CHECK(std::int64_t{whole} * one, "Fixed({0})", std::int64_t{whole} * one, 0);
    }

    /// Literals convert by themselves. A double computed at run time needs `from_double`, which
    /// has no place in a game's rules.
    consteval Fixed(double literal) : raw_(from_double(literal).raw_) {}

    static constexpr Fixed from_raw(std::int64_t raw) {
        Fixed value;
        value.raw_ = static_cast<std::int32_t>(raw);
        return value;
    }

    static constexpr Fixed from_double(double value) {
        return from_raw(static_cast<std::int64_t>(value * one + (value < 0 ? -0.5 : 0.5)));
    }

    constexpr std::int64_t raw() const { return raw_; }
    constexpr double to_double() const { return static_cast<double>(raw_) / one; }

    friend constexpr auto operator<=>(Fixed, Fixed) = default;
    friend constexpr Fixed operator-(Fixed a) { return from_raw(-a.raw()); }

    friend constexpr Fixed operator+(Fixed a, Fixed b) {
        TACTUS_CHECK(a.raw() + b.raw(), "{0} + {1}", a.raw(), b.raw());
        return from_raw(a.raw() + b.raw());
    }

    friend constexpr Fixed operator-(Fixed a, Fixed b) {
        TACTUS_CHECK(a.raw() - b.raw(), "{0} - {1}", a.raw(), b.raw());
        return from_raw(a.raw() - b.raw());
    }

    friend constexpr Fixed operator*(Fixed a, Fixed b) {
        TACTUS_CHECK(a.raw() * b.raw() / one, "{0} * {1}", a.raw(), b.raw());
        return from_raw(a.raw() * b.raw() / one);
    }

    /// Division by zero gives zero, so that no input can trap.
    friend constexpr Fixed operator/(Fixed a, Fixed b) {
        TACTUS_CHECK(b.raw_ == 0 ? 0 : a.raw() * one / b.raw(), "{0} / {1}", a.raw(), b.raw());
        return b.raw_ == 0 ? Fixed{} : from_raw(a.raw() * one / b.raw());
    }

    constexpr Fixed& operator+=(Fixed other) { return *this = *this + other; }
    constexpr Fixed& operator-=(Fixed other) { return *this = *this - other; }
    constexpr Fixed& operator*=(Fixed other) { return *this = *this * other; }

private:
    std::int32_t raw_ = 0;
};

constexpr Fixed abs(Fixed value) {
    return value < 0 ? -value : value;
}

/// A direction in 1/65536 of a turn, from -180 up to 180 degrees. Subtraction gives the shorter way
/// round.
struct Angle {
    std::int16_t raw = 0;

    static constexpr Angle from_raw(std::int64_t raw) { return {static_cast<std::int16_t>(raw)}; }
    static constexpr Angle degrees(Fixed degrees) { return from_raw(degrees.raw() / 360); }
    constexpr Fixed to_degrees() const { return Fixed::from_raw(std::int64_t{raw} * 360); }

    friend constexpr auto operator<=>(Angle, Angle) = default;
    friend constexpr Angle operator-(Angle a) { return from_raw(-a.raw); }
    friend constexpr Angle operator+(Angle a, Angle b) { return from_raw(a.raw + b.raw); }
    friend constexpr Angle operator-(Angle a, Angle b) { return from_raw(a.raw - b.raw); }
    constexpr Angle& operator+=(Angle other) { return *this = *this + other; }
};

namespace detail {

inline constexpr std::int64_t quarter_turn = 1 << 14;

/// The polynomials below work with 30 fraction bits.
inline constexpr int precise_bits = 30;

consteval std::int64_t precise(double value) {
    return static_cast<std::int64_t>(value * (1 << precise_bits));
}

/// x (c0 + c1 x^2 + c2 x^4 ...), with the coefficients given highest first.
constexpr std::int64_t odd_polynomial(std::int64_t x, auto... coefficients) {
    const std::int64_t square = (x * x) >> precise_bits;
    std::int64_t sum = 0;
    ((sum = ((sum * square) >> precise_bits) + coefficients), ...);
    return (sum * x) >> precise_bits;
}

/// The largest integer whose square is at most `value`.
inline std::uint32_t integer_sqrt(std::uint64_t value) {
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

}  // namespace detail

/// Within 0.0001 of the true value.
inline Fixed sin(Angle angle) {
    using namespace detail;
    const std::int64_t size = std::abs(std::int64_t{angle.raw});
    const std::int64_t folded = std::min(size, 2 * quarter_turn - size);
    // The Taylor series of sin(x pi/2), to the ninth power.
    const std::int64_t sine =
        odd_polynomial(folded << (precise_bits - 14), precise(0.000160441), precise(-0.004681754),
                       precise(0.079692626), precise(-0.645964098), precise(1.570796327));
    const std::int64_t rounded = (sine + (1 << 13)) >> (precise_bits - Fixed::fraction_bits);
    return Fixed::from_raw(angle.raw < 0 ? -rounded : rounded);
}

inline Fixed cos(Angle angle) {
    return sin(angle + Angle::from_raw(detail::quarter_turn));
}

/// The angle whose sine and cosine are in the ratio `y` to `x`, within 0.02 degrees.
Angle atan2(Fixed y, Fixed x);

/// Zero for a negative value.
Fixed sqrt(Fixed value);

/// A point or direction in metres. Y is up.
struct Vec3 {
    Fixed x;
    Fixed y;
    Fixed z;

    constexpr Fixed& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    constexpr Fixed operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

    friend constexpr bool operator==(Vec3, Vec3) = default;
    friend constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
    friend constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Vec3 operator*(Vec3 a, Fixed k) { return {a.x * k, a.y * k, a.z * k}; }
    friend constexpr Vec3 operator/(Vec3 a, Fixed k) { return {a.x / k, a.y / k, a.z / k}; }
    constexpr Vec3& operator+=(Vec3 other) { return *this = *this + other; }
    constexpr Vec3& operator-=(Vec3 other) { return *this = *this - other; }
};

namespace detail {

/// The Fixed that is nearest to a raw value of any size.
constexpr Fixed saturated(std::int64_t raw) {
    return Fixed::from_raw(std::clamp<std::int64_t>(raw, -INT32_MAX, INT32_MAX));
}

}  // namespace detail

/// Beyond what a Fixed holds it is the largest or least, and so keeps its sign.
constexpr Fixed dot(Vec3 a, Vec3 b) {
    const std::int64_t sum = a.x.raw() * b.x.raw() / Fixed::one +
                             a.y.raw() * b.y.raw() / Fixed::one +
                             a.z.raw() * b.z.raw() / Fixed::one;
    TACTUS_CHECK(sum, "a dot product of {0}", sum, 0);
    return detail::saturated(sum);
}

namespace detail {

constexpr std::uint64_t raw_length_squared(Vec3 vector) {
    const auto square = [](Fixed value) {
        return static_cast<std::uint64_t>(value.raw() * value.raw());
    };
    return square(vector.x) + square(vector.y) + square(vector.z);
}

/// The vector at that length, to the last bit. Zero stays zero.
Vec3 with_length(Vec3 vector, Fixed length);

}  // namespace detail

/// Correct for any vector whose length fits a Fixed, even if the squared length does not. For a
/// longer one it is the largest Fixed.
inline Fixed length(Vec3 vector) {
    const std::int64_t root = detail::integer_sqrt(detail::raw_length_squared(vector));
    TACTUS_CHECK(root, "a length of {0}", root, 0);
    return Fixed::from_raw(std::min<std::int64_t>(root, INT32_MAX));
}

/// The vector, shortened to `limit` if it is longer.
inline Vec3 clamp_length(Vec3 vector, Fixed limit) {
    if (detail::raw_length_squared(vector) <= detail::raw_length_squared({limit, 0, 0})) {
        return vector;
    }
    // A small ratio has few bits. Recordings rely on its rounding, so it stands unless it leaves
    // the result over 1% short.
    const Fixed whole = length(vector);
    const Fixed ratio = limit / whole;
    const std::int64_t wanted = abs(limit).raw() * Fixed{1}.raw();
    const std::int64_t short_by = wanted - abs(ratio).raw() * whole.raw();
    return short_by > wanted / 100 || whole.raw() == INT32_MAX ? detail::with_length(vector, limit)
                                                               : vector * ratio;
}

/// The square of the distance, in 1/65536 square metres. It cannot overflow.
inline std::int64_t distance_squared(Vec3 a, Vec3 b) {
    const auto square = [](Fixed from, Fixed to) {
        const std::int64_t apart = (to.raw() - from.raw()) / 256;
        return apart * apart;
    };
    return square(a.x, b.x) + square(a.y, b.y) + square(a.z, b.z);
}

/// In the same unit, to compare with it.
inline std::int64_t squared(Fixed distance) {
    return distance_squared({}, {distance, 0, 0});
}

/// The unit vector that looks along +z at yaw 0, along +x at yaw 90, and up at pitch 90.
Vec3 direction(Angle yaw, Angle pitch = {});

}  // namespace tactus

#undef TACTUS_CHECK
