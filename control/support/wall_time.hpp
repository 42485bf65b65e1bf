// The date and time of day, in UTC.
#pragma once

#include <chrono>
#include <string>

namespace tactus::detail {

/// For people and for retention. Nothing is ordered or decided by it.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

WallTime wall_time_now();

/// "2026-03-01T12:00:00.000Z".
std::string to_string(WallTime time);

}  // namespace tactus::detail
