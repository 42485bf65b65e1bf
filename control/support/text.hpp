// Showing text that came from outside, and guessing what a misspelt word meant.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tactus::detail {

struct Utf8Character {
    char32_t code = 0;
    std::size_t size = 0;  ///< In bytes; 0 where the bytes are not UTF-8.
};

Utf8Character first_character(std::string_view text);

/// The text, with U+FFFD in place of each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// Without spaces and tabs at either end.
std::string_view trimmed(std::string_view text);

/// The whole text as a number with no sign, if it is one.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);

/// One line that is safe for a log or a terminal: control characters and bytes that are not UTF-8
/// are written as escapes.
std::string printable(std::string_view text);

/// `printable(text)`, cut to about 80 bytes, for quoting in a message.
std::string excerpt(std::string_view text);

/// The text in double quotes, as both JSON and TOML read it. Bytes that are not UTF-8 become
/// U+FFFD.
std::string string_literal(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates);

}  // namespace tactus::detail
