// The ciphers that a connection may use.
#pragma once

#include <cstdint>

namespace tactus {

enum class Cipher : std::uint8_t { aes_gcm, chacha_poly };

}  // namespace tactus

namespace tactus::detail {

/// AES-GCM needs hardware support. ChaCha20-Poly1305 runs anywhere.
bool is_available(Cipher cipher);

inline Cipher fastest_cipher() {
    return is_available(Cipher::aes_gcm) ? Cipher::aes_gcm : Cipher::chacha_poly;
}

}  // namespace tactus::detail
