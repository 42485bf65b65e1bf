#define XXH_INLINE_ALL
#include <xxhash.h>

#include <tactus/core/hash.hpp>

namespace tactus::detail {

std::uint64_t hash_bytes(Bytes bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace tactus::detail
