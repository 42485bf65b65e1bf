// The server's log, on standard error. Writing can block, so a shard thread never logs: it
// queues a Notice for the control plane to log.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include <tactus/core/ids.hpp>

namespace tactus::detail {

enum class LogLevel : std::uint8_t { debug, info, warning, error };
inline constexpr std::array<std::string_view, 4> log_level_names{"debug", "info", "warning",
                                                                 "error"};

void set_log_level(LogLevel level);
bool is_logged(LogLevel level);

/// One line, whatever bytes the message holds.
void log(LogLevel level, std::string_view message);

/// Sixteen hex digits.
std::string to_string(MatchId id);

}  // namespace tactus::detail
