// Writing a tree of config values as TOML.
#pragma once

#include <string>

#include <tactus/control/support/toml/value.hpp>

namespace tactus::detail {

/// A whole document, with each table's keys in alphabetical order. It is safe for a terminal.
std::string to_toml(const ConfigValue& table);

}  // namespace tactus::detail
