// Four numbers that are worked on at once. The compiler makes each of these one register where the
// CPU has one so wide, and several elsewhere, with the same results.
#pragma once

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

using Quad [[gnu::vector_size(16)]] = std::uint32_t;
using SignedQuad [[gnu::vector_size(16)]] = std::int32_t;
using WideQuad [[gnu::vector_size(32)]] = std::uint64_t;
inline constexpr int quad_lanes = 4;

inline Quad load_quad(const void* from) {
    Quad quad;
    std::memcpy(&quad, from, sizeof quad);
    return quad;
}

/// Four rows of four, as four columns.
inline std::array<Quad, quad_lanes> transposed(const Quad* rows) {
    const Quad low_first = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    const Quad high_first = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    const Quad low_second = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    const Quad high_second = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    return {__builtin_shufflevector(low_first, low_second, 0, 1, 4, 5),
            __builtin_shufflevector(low_first, low_second, 2, 3, 6, 7),
            __builtin_shufflevector(high_first, high_second, 0, 1, 4, 5),
            __builtin_shufflevector(high_first, high_second, 2, 3, 6, 7)};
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
