// Four numbers that are worked on at once. The compiler makes each of these one register where the
// CPU has one so wide, and several elsewhere, with the same results.
#pragma once

#include <tactus/core/bytes.hpp>
#include <tactus/core/compiler.hpp>

#if !TACTUS_GNU_EXTENSIONS
#include <tactus/core/plain_lanes.hpp>
#endif

namespace tactus::detail {

// TACTUS_SHUFFLE(first, second, a, b, c, d) picks four of eight lanes, and TACTUS_WIDEN makes a
// WideQuad of a Quad. They are macros since how a function returns a WideQuad depends on the CPU.
#if TACTUS_GNU_EXTENSIONS
using Quad [[gnu::vector_size(16)]] = std::uint32_t;
using SignedQuad [[gnu::vector_size(16)]] = std::int32_t;
using WideQuad [[gnu::vector_size(32)]] = std::uint64_t;
#define TACTUS_SHUFFLE __builtin_shufflevector
#define TACTUS_WIDEN(quad) __builtin_convertvector(quad, WideQuad)
#else
using Quad = PlainLanes<std::uint32_t>;
using SignedQuad = PlainLanes<std::int32_t>;
using WideQuad = PlainLanes<std::uint64_t>;
#define TACTUS_SHUFFLE(first, ...) (first).shuffle(first, __VA_ARGS__)
#define TACTUS_WIDEN(quad) WideQuad(quad)
#endif

inline constexpr int quad_lanes = 4;

inline Quad load_quad(const void* from) {
    Quad quad;
    std::memcpy(&quad, from, sizeof quad);
    return quad;
}

/// Four rows of four, as four columns.
inline std::array<Quad, quad_lanes> transposed(const Quad* rows) {
    const Quad low_first = TACTUS_SHUFFLE(rows[0], rows[1], 0, 4, 1, 5);
    const Quad high_first = TACTUS_SHUFFLE(rows[0], rows[1], 2, 6, 3, 7);
    const Quad low_second = TACTUS_SHUFFLE(rows[2], rows[3], 0, 4, 1, 5);
    const Quad high_second = TACTUS_SHUFFLE(rows[2], rows[3], 2, 6, 3, 7);
    return {TACTUS_SHUFFLE(low_first, low_second, 0, 1, 4, 5),
            TACTUS_SHUFFLE(low_first, low_second, 2, 3, 6, 7),
            TACTUS_SHUFFLE(high_first, high_second, 0, 1, 4, 5),
            TACTUS_SHUFFLE(high_first, high_second, 2, 3, 6, 7)};
}

inline bool has_any_bit(Quad quad) {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(quad);
    return (halves[0] | halves[1]) != 0;
}

/// The bits that are set in any lane.
inline std::uint32_t merge_lanes(Quad quad) {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(quad);
    const std::uint64_t both = halves[0] | halves[1];
    return static_cast<std::uint32_t>(both | both >> 32);
}

}  // namespace tactus::detail
