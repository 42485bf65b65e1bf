// Ed25519, with which a host signs its recordings.
#pragma once

#include <optional>
#include <string>

#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

using Signature = std::array<std::uint8_t, 64>;

class SigningKey {
public:
    explicit SigningKey(const Key& seed);

    const Key& public_key() const { return public_; }
    Signature sign(const Digest& digest) const;

private:
    Key public_{};
    std::array<std::uint8_t, 64> secret_{};
};

bool is_signed_by(const Key& public_key, const Digest& digest, const Signature& signature);

/// A key or a digest as 64 hex digits, and back.
std::string to_hex(const Key& key);
std::optional<Key> key_from_hex(std::string_view text);

}  // namespace tactus::detail
