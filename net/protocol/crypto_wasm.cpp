// The primitives in a browser, where the page supplies them: see web/client/src/crypto.ts.
#include <vector>

#include <tactus/core/assert.hpp>
#include <tactus/net/protocol/crypto.hpp>

#ifdef __wasm__
#define TACTUS_IMPORT(name) [[clang::import_module("tactus"), clang::import_name(#name)]]
#else
#define TACTUS_IMPORT(name)
#endif

namespace tactus::detail {
namespace page {

using In = const std::uint8_t*;
using Out = std::uint8_t*;

// Keys and digests are 32 bytes, and a nonce is 12. A sealed text's size includes its tag.
TACTUS_IMPORT(random) void random(Out bytes, std::size_t size);
TACTUS_IMPORT(sha256) void sha256(In text, std::size_t size, Out digest);
TACTUS_IMPORT(hmac) void hmac(In key, In text, std::size_t size, Out digest);
TACTUS_IMPORT(x25519) bool x25519(In secret, In peer, Out shared);
TACTUS_IMPORT(seal)
void seal(In key, In nonce, In associated, std::size_t associated_size, Out text, std::size_t size);
TACTUS_IMPORT(open)
bool open(In key, In nonce, In associated, std::size_t associated_size, Out text, std::size_t size);

}  // namespace page

namespace {

std::vector<std::uint8_t> joined(std::initializer_list<Bytes> parts) {
    std::vector<std::uint8_t> whole;
    for (const Bytes part : parts) {
        whole.insert(whole.end(), part.begin(), part.end());
    }
    return whole;
}

std::array<std::uint8_t, 12> chacha_nonce(std::uint64_t counter) {
    std::array<std::uint8_t, 12> nonce{};
    store(nonce.data() + 4, counter);
    return nonce;
}

}  // namespace

void fill_random(MutableBytes bytes) {
    page::random(bytes.data(), bytes.size());
}

Digest sha256(std::initializer_list<Bytes> parts) {
    const std::vector<std::uint8_t> text = joined(parts);
    Digest digest;
    page::sha256(text.data(), text.size(), digest.data());
    return digest;
}

Digest hmac_sha256(const Key& key, std::initializer_list<Bytes> parts) {
    const std::vector<std::uint8_t> text = joined(parts);
    Digest digest;
    page::hmac(key.data(), text.data(), text.size(), digest.data());
    return digest;
}

bool equal_secrets(Bytes a, Bytes b) {
    // Under a fresh key, how soon the digests differ says nothing of the secrets.
    const Key key = secure_random<Key>();
    return hmac_sha256(key, {a}) == hmac_sha256(key, {b});
}

Key x25519_public_key(const Key& secret) {
    constexpr Key base_point{9};
    Key key;
    x25519(secret, base_point, key);
    return key;
}

bool x25519(const Key& secret, const Key& peer, Key& shared) {
    return page::x25519(secret.data(), peer.data(), shared.data());
}

bool is_available(Cipher cipher) {
    return cipher == Cipher::chacha_poly;
}

const bool Aead::has_far_powers = false;

void Aead::set_key(Cipher cipher, const Key& key, Library /*library*/) {
    require(is_available(cipher), "the cipher is available");
    store(state_.data(), key);
}

void Aead::seal(std::uint64_t counter, Bytes associated, MutableBytes sealed) const {
    page::seal(state_.data(), chacha_nonce(counter).data(), associated.data(), associated.size(),
               sealed.data(), sealed.size());
}

bool Aead::open(std::uint64_t counter, Bytes associated, MutableBytes sealed) const {
    return sealed.size() >= tag_bytes &&
           page::open(state_.data(), chacha_nonce(counter).data(), associated.data(),
                      associated.size(), sealed.data(), sealed.size());
}

}  // namespace tactus::detail
