// Bytes as hexadecimal text, for pinned encodings and test vectors.
#pragma once

#include <string>
#include <vector>

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

using ByteVector = std::vector<std::uint8_t>;

inline std::string to_hex(Bytes bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const std::uint8_t byte : bytes) {
        text += {digits[byte >> 4], digits[byte & 15]};
    }
    return text;
}

inline ByteVector from_hex(const std::string& text) {
    ByteVector bytes;
    for (std::size_t index = 0; index < text.size(); index += 2) {
        bytes.push_back(static_cast<std::uint8_t>(std::stoi(text.substr(index, 2), nullptr, 16)));
    }
    return bytes;
}

/// What `write(ByteWriter&)` writes.
template <class Write>
ByteVector written_by(Write write) {
    ByteVector bytes(4096);
    ByteWriter out(bytes);
    write(out);
    return {out.written().begin(), out.written().end()};
}

}  // namespace tactus::detail
