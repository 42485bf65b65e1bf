// Addresses as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <tactus/core/address.hpp>

namespace tactus::detail {

/// Reads "192.0.2.1:7777", "[::1]:7777" or "localhost:7777", which means 127.0.0.1. No other name
/// is known, because a DNS query may block.
std::optional<Address> parse_address(std::string_view text);

/// The form that `parse_address` reads.
std::string to_string(const Address& address);

}  // namespace tactus::detail
