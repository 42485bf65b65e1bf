// The limit on nesting in a TOML file, and the part of it that must be checked before parsing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tactus::detail {

/// Tables and lists inside one another. toml++ recurses over them, so the stack sets a limit.
inline constexpr int max_config_nesting = 16;
inline constexpr std::string_view too_deep_message =
    "tables and lists nest more than 16 deep; flatten them";

/// Overwrites comments with spaces, and stops at the first dotted key that has too many parts,
/// whose offset it returns. toml++ limits the depth of brackets, but not that of a dotted key.
std::optional<std::size_t> blank_comments_and_find_deep_key(std::string& text);

}  // namespace tactus::detail
