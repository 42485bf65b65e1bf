// The vector types of lanes.hpp in standard C++. Each operator works lane by lane, as g++'s does.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace tactus::detail {

template <class Lane>
struct PlainLanes {
    /// What a comparison gives: all ones in each lane where it holds.
    using Mask = PlainLanes<std::make_signed_t<Lane>>;

    PlainLanes() = default;
    constexpr PlainLanes(Lane a, Lane b, Lane c, Lane d) : lanes{a, b, c, d} {}

    /// A number beside an operator stands for itself in every lane.
    template <std::integral Number>
    constexpr PlainLanes(Number number) {
        lanes.fill(static_cast<Lane>(number));
    }

    template <class Other>
    constexpr explicit PlainLanes(PlainLanes<Other> other)
        : PlainLanes(static_cast<Lane>(other[0]), static_cast<Lane>(other[1]),
                     static_cast<Lane>(other[2]), static_cast<Lane>(other[3])) {}

    constexpr Lane operator[](int lane) const { return lanes[lane]; }

    /// Indices from 4 up are of the second's lanes.
    static constexpr PlainLanes shuffle(PlainLanes first, PlainLanes second, int a, int b, int c,
                                        int d) {
        const auto pick = [&](int index) { return index < 4 ? first[index] : second[index - 4]; };
        return {pick(a), pick(b), pick(c), pick(d)};
    }

    static constexpr PlainLanes each(PlainLanes a, PlainLanes b, auto operation) {
        return {operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2]),
                operation(a[3], b[3])};
    }

    static constexpr Mask where(PlainLanes a, PlainLanes b, auto holds) {
        const auto mask = [&](int lane) { return holds(a[lane], b[lane]) ? -1 : 0; };
        return {mask(0), mask(1), mask(2), mask(3)};
    }

    using Self = PlainLanes;

    friend constexpr Self operator+(Self a, Self b) { return each(a, b, std::plus{}); }
    friend constexpr Self operator-(Self a, Self b) { return each(a, b, std::minus{}); }
    friend constexpr Self operator/(Self a, Self b) { return each(a, b, std::divides{}); }
    friend constexpr Self operator&(Self a, Self b) { return each(a, b, std::bit_and{}); }
    friend constexpr Self operator|(Self a, Self b) { return each(a, b, std::bit_or{}); }
    friend constexpr Self operator^(Self a, Self b) { return each(a, b, std::bit_xor{}); }

    friend constexpr Self operator<<(Self a, Self b) {
        return each(a, b, [](Lane value, Lane bits) { return value << bits; });
    }

    friend constexpr Self operator>>(Self a, Self b) {
        return each(a, b, [](Lane value, Lane bits) { return value >> bits; });
    }

    friend constexpr Self& operator+=(Self& a, Self b) { return a = a + b; }
    friend constexpr Self& operator|=(Self& a, Self b) { return a = a | b; }

    friend constexpr Mask operator==(Self a, Self b) { return where(a, b, std::equal_to{}); }
    friend constexpr Mask operator!=(Self a, Self b) { return where(a, b, std::not_equal_to{}); }
    friend constexpr Mask operator<(Self a, Self b) { return where(a, b, std::less{}); }
    friend constexpr Mask operator>(Self a, Self b) { return where(a, b, std::greater{}); }
    friend constexpr Mask operator<=(Self a, Self b) { return where(a, b, std::less_equal{}); }
    friend constexpr Mask operator>=(Self a, Self b) { return where(a, b, std::greater_equal{}); }

    std::array<Lane, 4> lanes;
};

}  // namespace tactus::detail
