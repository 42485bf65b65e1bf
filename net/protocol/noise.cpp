#include <tactus/net/protocol/noise.hpp>

namespace tactus::detail {
namespace {

/// HKDF as Noise defines it.
template <std::size_t Count>
std::array<Key, Count> derive(const Key& chaining_key, Bytes material) {
    const Key extracted = hmac_sha256(chaining_key, {material});
    std::array<Key, Count> keys{};
    Bytes last;
    std::uint8_t number = 0;
    for (Key& key : keys) {
        ++number;
        key = hmac_sha256(extracted, {last, {&number, 1}});
        last = key;
    }
    return keys;
}

}  // namespace

NoiseHandshake::NoiseHandshake(Cipher cipher, const Key& shared_secret, Bytes prologue)
    : cipher_(cipher) {
    // A name of exactly 32 bytes is its own first hash; a longer one is hashed.
    hash_ = cipher == Cipher::aes_gcm ? load<Digest>("Noise_NNpsk0_25519_AESGCM_SHA256")
                                      : sha256({bytes_of("Noise_NNpsk0_25519_ChaChaPoly_SHA256")});
    chaining_key_ = hash_;
    mix_hash(prologue);

    const auto [chaining_key, to_hash, key] = derive<3>(chaining_key_, shared_secret);
    chaining_key_ = chaining_key;
    mix_hash(to_hash);
    key_ = key;
}

void NoiseHandshake::mix_hash(Bytes data) {
    hash_ = sha256({hash_, data});
}

void NoiseHandshake::mix_key(Bytes material) {
    const auto [chaining_key, key] = derive<2>(chaining_key_, material);
    chaining_key_ = chaining_key;
    key_ = key;
}

/// The token `e`, and `ee` once both keys are known.
bool NoiseHandshake::mix_ephemeral(const Key& public_key) {
    mix_hash(public_key);
    mix_key(public_key);
    if (own_secret_ && peer_key_) {
        Key shared;
        if (!x25519(*own_secret_, *peer_key_, shared)) {
            return false;
        }
        mix_key(shared);
    }
    return true;
}

Aead NoiseHandshake::current_cipher() const {
    Aead aead;
    aead.set_key(cipher_, key_);
    return aead;
}

bool NoiseHandshake::write(const Key& ephemeral, Bytes payload, ByteWriter& out) {
    own_secret_ = ephemeral;
    const Key public_key = x25519_public_key(ephemeral);
    if (out.room() < overhead + payload.size() || !mix_ephemeral(public_key)) {
        return false;
    }
    out.bytes(public_key);
    const MutableBytes sealed = out.rest().first(payload.size() + tag_bytes);
    out.bytes(payload);
    out.skip(tag_bytes);
    current_cipher().seal(0, hash_, sealed);
    mix_hash(sealed);
    return true;
}

std::optional<Bytes> NoiseHandshake::read(MutableBytes message) {
    if (message.size() < overhead) {
        return {};
    }
    NoiseHandshake next = *this;
    next.peer_key_ = load<Key>(message.data());
    if (!next.mix_ephemeral(*next.peer_key_)) {
        return {};
    }
    const MutableBytes sealed = message.subspan(sizeof(Key));
    const Digest associated = next.hash_;
    next.mix_hash(sealed);
    if (!next.current_cipher().open(0, associated, sealed)) {
        return {};
    }
    *this = next;
    return sealed.first(sealed.size() - tag_bytes);
}

SessionKeys NoiseHandshake::split() const {
    const auto [client_key, server_key] = derive<2>(chaining_key_, {});
    return {cipher_, client_key, server_key};
}

}  // namespace tactus::detail
