// Parsing TOML into a tree of config values.
#pragma once

#include <string>

#include <tactus/control/support/toml/value.hpp>

namespace tactus::detail {

/// Fills the empty table `root` from text that `decode_text` gave. Throws an InputError.
void read_toml(std::string text, const std::string& file_name, ConfigValue& root);

}  // namespace tactus::detail
