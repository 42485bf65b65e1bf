// Writing JSON with nlohmann::json, in the way that all of the server's output shares.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace tactus::detail {

/// The value as text: on one line, unless `indent` is 0 or more. Strings may hold any bytes, and
/// those that are not UTF-8 become U+FFFD.
std::string dump_json(const nlohmann::ordered_json& value, int indent = -1);

/// A whole number becomes an integer, so that it is written as 50 and not as 50.0, which a typed
/// reader may refuse.
nlohmann::ordered_json json_number(double number);

}  // namespace tactus::detail
