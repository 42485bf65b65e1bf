// What has been read from one table of a config file, and so which of its keys nobody wanted.
#pragma once

#include <list>
#include <map>
#include <set>
#include <string>

#include <tactus/control/support/toml/value.hpp>

namespace tactus::detail {

struct ConfigSection {
    std::string name;          ///< Dotted; empty for the root.
    const ConfigValue* given;  ///< The table as the user wrote it; empty if they did not.
    ConfigValue* effective;    ///< An entry for each key that was read.

    /// Every key that was read or looked for. These are the ones worth suggesting.
    std::set<std::string, std::less<>> asked;

    /// The tables that were opened from this one: one for a key, or one for each item of its list.
    std::map<std::string, std::list<ConfigSection>, std::less<>> children;
};

/// Throws an InputError for the first key under `root` that was given and never read.
void reject_unknown_keys(const ConfigSection& root);

}  // namespace tactus::detail
