#include <tactus/net/io/ethernet/checksum.hpp>

namespace tactus::detail {
namespace {

using Lanes [[gnu::vector_size(32)]] = std::uint64_t;

/// The 32 bytes from offset N keep the last N bytes of a block.
constexpr auto tail_masks = [] {
    std::array<std::uint8_t, 2 * sizeof(Lanes)> masks{};
    for (std::size_t at = sizeof(Lanes); at < masks.size(); ++at) {
        masks[at] = 0xff;
    }
    return masks;
}();

/// Datagrams differ in length, so each branch on it is mispredicted. This has only the loop's.
[[gnu::always_inline]] inline PartialSum sum_in_lanes(Bytes bytes) {
    const std::uint8_t* data = bytes.data();
    const std::size_t even = bytes.size() & ~std::size_t{1};
    PartialSum sum = bytes.empty() ? 0 : bytes.back() * (bytes.size() & 1);
    if (even < sizeof(Lanes)) {
        for (std::size_t at = 0; at < even; at += 2) {
            sum += load<std::uint16_t>(data + at);
        }
        return sum;
    }

    // The last block overlaps the one before it, so the bytes that they share are masked.
    Lanes block;
    Lanes mask;
    std::memcpy(&block, data + even - sizeof block, sizeof block);
    std::memcpy(&mask, &tail_masks[even % sizeof mask], sizeof mask);
    block &= mask;
    Lanes low = block & 0xffffffff;
    Lanes high = block >> 32;
    for (std::size_t at = 0; at + sizeof block <= even; at += sizeof block) {
        std::memcpy(&block, data + at, sizeof block);
        low += block & 0xffffffff;
        high += block >> 32;
    }
    low += high;
    return sum + low[0] + low[1] + low[2] + low[3];
}

#ifdef __x86_64__
[[gnu::target("avx2")]] PartialSum avx2_sum_of(Bytes bytes) {
    return sum_in_lanes(bytes);
}
#endif

}  // namespace

PartialSum portable_sum_of(Bytes bytes) {
    return sum_in_lanes(bytes);
}

PartialSum sum_of(Bytes bytes) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        return avx2_sum_of(bytes);
    }
#endif
    return portable_sum_of(bytes);
}

}  // namespace tactus::detail
