// The Noise NNpsk0 handshake with X25519 and SHA-256:
//
//     -> psk, e
//     <- e, ee
//
// The first message proves knowledge of the shared secret and costs no key exchange to check.
#pragma once

#include <optional>

#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

struct SessionKeys {
    Cipher cipher = Cipher::chacha_poly;
    Key client_to_server{};
    Key server_to_client{};
};

class NoiseHandshake {
public:
    /// What a message adds to its payload: a public key and a tag.
    static constexpr std::size_t overhead = sizeof(Key) + tag_bytes;

    NoiseHandshake(Cipher cipher, const Key& shared_secret, Bytes prologue);

    /// Writes this side's one message. `ephemeral` must be fresh and secret. False if the peer's
    /// key is unusable or `out` is full.
    bool write(const Key& ephemeral, Bytes payload, ByteWriter& out);

    /// Decrypts the other side's message in place and gives its payload. A message that fails
    /// leaves the handshake as it was.
    std::optional<Bytes> read(MutableBytes message);

    /// After both messages.
    SessionKeys split() const;
    const Digest& hash() const { return hash_; }

private:
    void mix_hash(Bytes data);
    void mix_key(Bytes material);
    bool mix_ephemeral(const Key& public_key);
    Aead current_cipher() const;

    Cipher cipher_;
    Digest hash_{};
    Key chaining_key_{};
    Key key_{};
    std::optional<Key> own_secret_;
    std::optional<Key> peer_key_;
};

}  // namespace tactus::detail
