// A small seeded generator that gives the same sequence everywhere. It is not for secrets.
#pragma once

#include <cstdint>

#include <tactus/core/fixed.hpp>
#include <tactus/core/hash.hpp>

namespace tactus {

/// SplitMix64. Its whole state is one word, so it can live in a world.
struct Random {
    std::uint64_t state = 0;

    constexpr std::uint64_t next() {
        state += 0x9e3779b97f4a7c15;
        return detail::mix(state);
    }

    /// From 0 up to, but not including, `count`.
    constexpr int below(std::integral auto count) {
        return static_cast<int>(((next() >> 32) * static_cast<std::uint64_t>(count)) >> 32);
    }

    /// From `low` to `high`, both included.
    constexpr int between(int low, int high) { return low + below(high - low + 1); }

    constexpr Fixed between(Fixed low, Fixed high) {
        return low + Fixed::from_raw(below((high - low).raw() + 1));
    }

    constexpr Angle angle() { return Angle::from_raw(below(1 << 16)); }

    /// From 0 up to 1.
    constexpr double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

    constexpr bool chance(double probability) { return unit() < probability; }
};

}  // namespace tactus
