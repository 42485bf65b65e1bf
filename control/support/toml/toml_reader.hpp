// Parsing TOML into a tree of config values. Only its source file includes toml++.
#pragma once

#include <string>
#include <string_view>

#include <tactus/control/support/toml/value.hpp>

namespace tactus::detail {

/// Fills the empty table `root` from text that `normalize_text` gave. Throws an InputError.
void read_toml(std::string_view text, const std::string& file_name, ConfigValue& root);

}  // namespace tactus::detail
