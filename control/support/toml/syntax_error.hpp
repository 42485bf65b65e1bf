// Putting a TOML syntax error in a user's terms: the line, the key and a likely fix.
#pragma once

#include <string_view>

#include <tactus/control/support/toml/value.hpp>

namespace tactus::detail {

inline constexpr std::string_view backslash_fix =
    "a backslash in double quotes starts an escape, so write a path with / or in 'single quotes'";

struct TomlSyntaxError {
    ConfigPlace place;
    std::string_view problem;  ///< In toml++'s words, or `too_deep_message`.
};

/// Throws an InputError. `text` is the document, with its comments blanked up to the error.
[[noreturn]] void report_syntax_error(const TomlSyntaxError& error, std::string_view text);

}  // namespace tactus::detail
