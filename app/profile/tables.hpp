// A profile as tables, for a person.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace tactus::detail {

/// `profile` is as `profile_json` or the API gives it. A long table is cut, and says so.
std::string profile_tables(const nlohmann::ordered_json& profile);

/// To standard output.
void print_profile(const nlohmann::ordered_json& profile, bool as_json);

}  // namespace tactus::detail
