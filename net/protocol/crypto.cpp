#include <sodium.h>

#ifdef TACTUS_HAS_IPSEC_MB
#include <intel-ipsec-mb.h>

// Only a server links this library. Elsewhere these are null, and libsodium does the work.
#pragma weak alloc_mb_mgr
#pragma weak init_mb_mgr_auto
#endif

#include <tactus/core/assert.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

void start_sodium() {
    static const bool started = sodium_init() >= 0;
    require(started, "libsodium could not start: there is no source of random numbers");
}

#ifdef TACTUS_HAS_IPSEC_MB
/// Only its table of functions is used, which never changes, so all threads share it.
IMB_MGR* ipsec() {
    static IMB_MGR* const manager = [] {
        IMB_MGR* made = alloc_mb_mgr(0);
        require(made != nullptr, "out of memory");
        init_mb_mgr_auto(made, nullptr);
        return made;
    }();
    return manager;
}
#endif

std::uint64_t with_bytes_reversed(std::uint64_t value) {
#if TACTUS_GNU_EXTENSIONS
    return __builtin_bswap64(value);
#else
    auto bytes = std::bit_cast<std::array<std::uint8_t, 8> >(value);
    std::ranges::reverse(bytes);
    return std::bit_cast<std::uint64_t>(bytes);
#endif
}

using Nonce = std::array<std::uint8_t, 12>;

/// Noise writes the counter little-endian for ChaCha20 and big-endian for AES.
Nonce nonce_for(std::uint64_t counter, bool big_endian) {
    // Store it in the same pieces as the cipher will load, or the load waits for the stores to
    // finish.
    const std::uint64_t written = big_endian ? with_bytes_reversed(counter) : counter;
    Nonce nonce;
    store(nonce.data(), written << 32);
    store(nonce.data() + 8, static_cast<std::uint32_t>(written >> 32));
    return nonce;
}

}  // namespace

void fill_random(MutableBytes bytes) {
    start_sodium();
    randombytes_buf(bytes.data(), bytes.size());
}

Digest sha256(std::initializer_list<Bytes> parts) {
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    for (const Bytes part : parts) {
        crypto_hash_sha256_update(&state, part.data(), part.size());
    }
    Digest digest;
    crypto_hash_sha256_final(&state, digest.data());
    return digest;
}

Digest hmac_sha256(const Key& key, std::initializer_list<Bytes> parts) {
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key.data(), key.size());
    for (const Bytes part : parts) {
        crypto_auth_hmacsha256_update(&state, part.data(), part.size());
    }
    Digest digest;
    crypto_auth_hmacsha256_final(&state, digest.data());
    return digest;
}

bool equal_secrets(Bytes a, Bytes b) {
    return a.size() == b.size() && (a.empty() || sodium_memcmp(a.data(), b.data(), a.size()) == 0);
}

Key x25519_public_key(const Key& secret) {
    start_sodium();
    Key key;
    crypto_scalarmult_base(key.data(), secret.data());
    return key;
}

bool x25519(const Key& secret, const Key& peer, Key& shared) {
    start_sodium();
    return crypto_scalarmult(shared.data(), secret.data(), peer.data()) == 0;
}

bool is_available(Cipher cipher) {
    start_sodium();
    return cipher == Cipher::chacha_poly ||
           (cipher == Cipher::aes_gcm && crypto_aead_aes256gcm_is_available() == 1);
}

#ifdef TACTUS_HAS_IPSEC_MB
const bool Aead::has_far_powers = (__builtin_cpu_init(), __builtin_cpu_supports("avx512f") &&
                                                             __builtin_cpu_supports("vpclmulqdq"));
#else
const bool Aead::has_far_powers = false;
#endif

void Aead::set_key(Cipher cipher, const Key& key, [[maybe_unused]] Library library) {
    require(is_available(cipher), "the cipher is available");
    if (cipher == Cipher::chacha_poly) {
        engine_ = Engine::chacha_poly;
        store(state_.data(), key);
        return;
    }
#ifdef TACTUS_HAS_IPSEC_MB
    static_assert(offsetof(gcm_key_data, ghash_keys) + sizeof(gcm_key_data::ghash_keys) <=
                  sizeof state_);
    if (library == Library::fastest && alloc_mb_mgr != nullptr) {
        engine_ = Engine::ipsec_aes;
        IMB_AES256_GCM_PRE(ipsec(), key.data(), reinterpret_cast<gcm_key_data*>(state_.data()));
        return;
    }
#endif
    static_assert(sizeof(crypto_aead_aes256gcm_state) <= sizeof state_);
    engine_ = Engine::sodium_aes;
    crypto_aead_aes256gcm_beforenm(reinterpret_cast<crypto_aead_aes256gcm_state*>(state_.data()),
                                   key.data());
}

void Aead::seal(std::uint64_t counter, Bytes associated, MutableBytes sealed) const {
    const Nonce nonce = nonce_for(counter, engine_ != Engine::chacha_poly);
    const std::size_t size = sealed.size() - tag_bytes;
    std::uint8_t* text = sealed.data();
#ifdef TACTUS_HAS_IPSEC_MB
    if (engine_ == Engine::ipsec_aes) {
        gcm_context_data context;
        IMB_AES256_GCM_ENC(ipsec(), reinterpret_cast<const gcm_key_data*>(state_.data()), &context,
                           text, text, size, nonce.data(), associated.data(), associated.size(),
                           text + size, tag_bytes);
        return;
    }
#endif
    if (engine_ == Engine::sodium_aes) {
        crypto_aead_aes256gcm_encrypt_detached_afternm(
            text, text + size, nullptr, text, size, associated.data(), associated.size(), nullptr,
            nonce.data(), reinterpret_cast<const crypto_aead_aes256gcm_state*>(state_.data()));
    } else {
        crypto_aead_chacha20poly1305_ietf_encrypt_detached(text, text + size, nullptr, text, size,
                                                           associated.data(), associated.size(),
                                                           nullptr, nonce.data(), state_.data());
    }
}

bool Aead::open(std::uint64_t counter, Bytes associated, MutableBytes sealed) const {
    if (sealed.size() < tag_bytes) {
        return false;
    }
    const Nonce nonce = nonce_for(counter, engine_ != Engine::chacha_poly);
    const std::size_t size = sealed.size() - tag_bytes;
    std::uint8_t* text = sealed.data();
#ifdef TACTUS_HAS_IPSEC_MB
    if (engine_ == Engine::ipsec_aes) {
        // This library only computes the tag. Comparing it is up to us.
        gcm_context_data context;
        std::array<std::uint8_t, tag_bytes> tag;
        IMB_AES256_GCM_DEC(ipsec(), reinterpret_cast<const gcm_key_data*>(state_.data()), &context,
                           text, text, size, nonce.data(), associated.data(), associated.size(),
                           tag.data(), tag_bytes);
        // In constant time: both halves are always compared.
        const auto differing = [&](std::size_t at) {
            return load<std::uint64_t>(&tag[at]) ^ load<std::uint64_t>(text + size + at);
        };
        return (differing(0) | differing(8)) == 0;
    }
#endif
    if (engine_ == Engine::sodium_aes) {
        return crypto_aead_aes256gcm_decrypt_detached_afternm(
                   text, nullptr, text, size, text + size, associated.data(), associated.size(),
                   nonce.data(),
                   reinterpret_cast<const crypto_aead_aes256gcm_state*>(state_.data())) == 0;
    }
    return crypto_aead_chacha20poly1305_ietf_decrypt_detached(
               text, nullptr, text, size, text + size, associated.data(), associated.size(),
               nonce.data(), state_.data()) == 0;
}

}  // namespace tactus::detail
