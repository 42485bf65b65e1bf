// Every cryptographic primitive that the protocol uses. A port to a new platform supplies these.
#pragma once

#include <algorithm>
#include <initializer_list>

#include <tactus/core/bytes.hpp>
#include <tactus/core/prefetch.hpp>
#include <tactus/net/protocol/cipher.hpp>

namespace tactus::detail {

using Key = std::array<std::uint8_t, 32>;
using Digest = std::array<std::uint8_t, 32>;

inline constexpr std::size_t tag_bytes = 16;

void fill_random(MutableBytes bytes);

template <class T>
T secure_random() {
    std::array<std::uint8_t, sizeof(T)> bytes;
    fill_random(bytes);
    return std::bit_cast<T>(bytes);
}

/// Each hashes the concatenation of its parts.
Digest sha256(std::initializer_list<Bytes> parts);
Digest hmac_sha256(const Key& key, std::initializer_list<Bytes> parts);

/// Takes the same time wherever the two differ.
bool equal_secrets(Bytes a, Bytes b);

Key x25519_public_key(const Key& secret);

/// False if the peer's key is one of the few that give no secret.
bool x25519(const Key& secret, const Key& peer, Key& shared);

/// Authenticated encryption in place, with a counter as the nonce in the way that Noise lays down.
class Aead {
public:
    /// `plain` keeps to libsodium where a faster library is present, so that tests cover both.
    enum class Library : std::uint8_t { fastest, plain };

    /// The cipher must be available.
    void set_key(Cipher cipher, const Key& key, Library library = Library::fastest);

    /// `sealed` holds the plain text, then room for the tag.
    void seal(std::uint64_t counter, Bytes associated, MutableBytes sealed) const;

    /// False if authentication fails, and the bytes are then garbage.
    [[nodiscard]] bool open(std::uint64_t counter, Bytes associated, MutableBytes sealed) const;

    /// Prefetches the round keys, and the powers of the hash key that a text of about this size
    /// needs.
    void prefetch_for(std::size_t text_bytes) const {
        constexpr std::size_t near_bytes = 6 * cache_line_bytes;
        prefetch(state_.data(), near_bytes);
        prefetch(&engine_);
        if (has_far_powers) {
            const std::size_t far_bytes =
                std::min(text_bytes + cache_line_bytes, state_.size() - near_bytes);
            prefetch(state_.data() + state_.size() - far_bytes, far_bytes);
        }
    }

private:
    enum class Engine : std::uint8_t { chacha_poly, sodium_aes, ipsec_aes };

    /// With AVX-512 the library keeps 48 powers, the lowest last. Otherwise it keeps 8.
    static const bool has_far_powers;

    /// The expanded key, in whichever form the engine wants.
    alignas(64) std::array<std::uint8_t, 1008> state_;
    Engine engine_ = Engine::chacha_poly;
};

}  // namespace tactus::detail
