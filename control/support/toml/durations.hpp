// Reading times from a config file. A key's name ends in its unit, `_ms` or `_s`.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Whole milliseconds.
inline Duration read_ms(const ConfigTable& table, std::string_view key, Duration fallback,
                        Duration min, Duration max) {
    return table.integer(key, fallback / 1ms, min / 1ms, max / 1ms) * 1ms;
}

/// Seconds, with a fraction if need be.
inline Duration read_seconds(const ConfigTable& table, std::string_view key, Duration fallback,
                             Duration min, Duration max) {
    return from_seconds(table.number(key, to_seconds(fallback), to_seconds(min), to_seconds(max)));
}

}  // namespace tactus::detail
