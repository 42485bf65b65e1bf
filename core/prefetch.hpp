// Asking for memory ahead of its use. Between two packets of one player the kernel and the other
// matches have emptied the caches, so a shard spends most of its own time waiting for memory.
#pragma once

#include <cstddef>

#include <tactus/core/compiler.hpp>

namespace tactus::detail {

inline constexpr std::size_t cache_line_bytes = 64;

/// Only a hint: any address is safe.
#if TACTUS_GNU_EXTENSIONS
TACTUS_ALWAYS_INLINE inline void prefetch(const void* start, std::size_t bytes = 1) {
    TACTUS_UNROLL(8)
    for (std::size_t offset = 0; offset < bytes; offset += cache_line_bytes) {
        __builtin_prefetch(static_cast<const char*>(start) + offset);
        // Without this g++ finds that a function which only prefetches has no effect, and drops it.
        asm volatile("");
    }
}
#else
inline void prefetch(const void* /*start*/, std::size_t /*bytes*/ = 1) {}
#endif

}  // namespace tactus::detail
