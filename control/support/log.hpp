// The server's log, on standard error. Logging allocates and takes a lock, so a shard thread never
// logs: it queues a Notice for the control plane to log.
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

/// One line, whatever bytes the message holds. It never waits for a reader that has stopped
/// reading: once a queue is full, lines are dropped and counted.
void log(LogLevel level, std::string_view message);
std::uint64_t log_lines_dropped();

/// Sixteen hex digits.
std::string to_string(MatchId id);

}  // namespace tactus::detail
