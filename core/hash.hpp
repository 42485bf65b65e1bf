// Fast hashes that are the same on every platform. They catch accidents, not forgeries.
#pragma once

#include <cstdint>

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// Scrambles a word, one to one.
constexpr std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

/// XXH3, 64 bits.
std::uint64_t hash_bytes(Bytes bytes, std::uint64_t seed = 0);

/// Folds a sequence of values into one hash. Order matters.
class Hasher {
public:
    void add(std::integral auto value) { hash_ = mix(hash_ + static_cast<std::uint64_t>(value)); }
    void add(std::string_view text) { hash_ = hash_bytes(bytes_of(text), hash_); }
    std::uint64_t value() const { return hash_; }

private:
    std::uint64_t hash_ = 1;
};

}  // namespace tactus::detail
