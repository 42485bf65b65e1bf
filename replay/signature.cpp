#include <sodium.h>

#include <tactus/core/assert.hpp>
#include <tactus/replay/signature.hpp>

namespace tactus::detail {

SigningKey::SigningKey(const Key& seed) {
    require(sodium_init() >= 0, "libsodium starts");
    crypto_sign_seed_keypair(public_.data(), secret_.data(), seed.data());
}

Signature SigningKey::sign(const Digest& digest) const {
    Signature signature{};
    crypto_sign_detached(signature.data(), nullptr, digest.data(), digest.size(), secret_.data());
    return signature;
}

bool is_signed_by(const Key& public_key, const Digest& digest, const Signature& signature) {
    return sodium_init() >= 0 && crypto_sign_verify_detached(signature.data(), digest.data(),
                                                             digest.size(), public_key.data()) == 0;
}

std::string to_hex(const Key& key) {
    std::array<char, 2 * sizeof key + 1> text{};
    return sodium_bin2hex(text.data(), text.size(), key.data(), key.size());
}

std::optional<Key> key_from_hex(std::string_view text) {
    Key key{};
    std::size_t size = 0;
    const int status =
        sodium_hex2bin(key.data(), key.size(), text.data(), text.size(), nullptr, &size, nullptr);
    return status == 0 && size == key.size() ? std::optional(key) : std::nullopt;
}

}  // namespace tactus::detail
