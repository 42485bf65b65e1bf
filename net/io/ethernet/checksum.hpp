// The Internet checksum (RFC 1071). The sum does not care about byte order, so words are added as
// they lie in memory, and the result is stored the same way.
#pragma once

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// A sum whose carries are not yet folded in. Sums of parts that start at even offsets add up.
using PartialSum = std::uint64_t;

/// Uses AVX2 where the CPU has it.
PartialSum sum_of(Bytes bytes);

/// As `sum_of`, with no special instructions.
PartialSum portable_sum_of(Bytes bytes);

/// For a header, whose length is known.
template <std::size_t Count>
    requires(Count % 4 == 0)
PartialSum sum_of(const std::uint8_t* bytes) {
    PartialSum sum = 0;
#pragma GCC unroll 8
    for (std::size_t at = 0; at < Count; at += 4) {
        sum += load<std::uint32_t>(bytes + at);
    }
    return sum;
}

constexpr std::uint16_t fold(PartialSum sum) {
    // Adding a word to its own rotation leaves the sum of its halves, with carry, in the top half.
    const auto half = static_cast<std::uint32_t>((sum + std::rotl(sum, 32)) >> 32);
    return static_cast<std::uint16_t>((half + std::rotl(half, 16)) >> 16);
}

/// What goes in a checksum field that was zero when it was summed.
constexpr std::uint16_t checksum_for(PartialSum sum) {
    return static_cast<std::uint16_t>(~fold(sum));
}

/// For a sum that includes the checksum field.
constexpr bool is_intact(PartialSum sum) {
    return fold(sum) == 0xffff;
}

}  // namespace tactus::detail
