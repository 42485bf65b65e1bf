// Copying and comparing a few words, where a call into the C library would cost more than the work.
#pragma once

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// The two must not overlap.
inline void copy_short(void* to, const void* from, std::size_t size) {
    auto* out = static_cast<std::uint8_t*>(to);
    const auto* in = static_cast<const std::uint8_t*>(from);
    if (size < 8 || size > 16) {
        std::memcpy(out, in, size);
        return;
    }
    store(out, load<std::uint64_t>(in));
    store(out + size - 8, load<std::uint64_t>(in + size - 8));
}

inline bool equal_short(const void* first, const void* second, std::size_t size) {
    const auto* a = static_cast<const std::uint8_t*>(first);
    const auto* b = static_cast<const std::uint8_t*>(second);
    if (size < 8 || size > 16) {
        return std::memcmp(a, b, size) == 0;
    }
    return load<std::uint64_t>(a) == load<std::uint64_t>(b) &&
           load<std::uint64_t>(a + size - 8) == load<std::uint64_t>(b + size - 8);
}

}  // namespace tactus::detail
