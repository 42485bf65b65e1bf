#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include <tactus/core/fixed.hpp>

namespace tactus {

using namespace detail;

Angle atan2(Fixed y, Fixed x) {
    const std::int64_t across = std::abs(x.raw());
    const std::int64_t up = std::abs(y.raw());
    if (across == 0 && up == 0) {
        return {};
    }
    const std::int64_t slope = (std::min(across, up) << precise_bits) / std::max(across, up);
    // The arctangent on [0, 1]: formula 4.4.47 of Abramowitz and Stegun.
    const std::int64_t radians =
        odd_polynomial(slope, precise(0.0208351), precise(-0.0851330), precise(0.1801410),
                       precise(-0.3302995), precise(0.9998660));
    std::int64_t turn = (radians * quarter_turn + precise(0.785398163)) / precise(1.570796327);
    if (up > across) {
        turn = quarter_turn - turn;
    }
    if (x < 0) {
        turn = 2 * quarter_turn - turn;
    }
    return Angle::from_raw(y < 0 ? -turn : turn);
}

Fixed sqrt(Fixed value) {
    const auto raw = static_cast<std::uint64_t>(std::max<std::int64_t>(value.raw(), 0));
    return Fixed::from_raw(integer_sqrt(raw << Fixed::fraction_bits));
}

Vec3 detail::with_length(Vec3 vector, Fixed length) {
    const std::int64_t largest =
        std::max({std::abs(vector.x.raw()), std::abs(vector.y.raw()), std::abs(vector.z.raw())});
    if (largest == 0) {
        return {};
    }
    // A short vector is lengthened first, so that its own length has bits enough.
    const int shift = std::max(30 - int(std::bit_width(static_cast<std::uint64_t>(largest))), 0);
    const auto lengthened = [&](Fixed part) { return Fixed::from_raw(part.raw() << shift); };
    vector = {lengthened(vector.x), lengthened(vector.y), lengthened(vector.z)};
    const std::int64_t whole = integer_sqrt(raw_length_squared(vector));
    const auto scaled = [&](Fixed part) {
        const std::int64_t product = part.raw() * length.raw();
        return Fixed::from_raw((product + (product < 0 ? -whole : whole) / 2) / whole);
    };
    return {scaled(vector.x), scaled(vector.y), scaled(vector.z)};
}

Vec3 direction(Angle yaw, Angle pitch) {
    const Fixed level = cos(pitch);
    return {sin(yaw) * level, sin(pitch), cos(yaw) * level};
}

}  // namespace tactus
