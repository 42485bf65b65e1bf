// Log lines about one match.
#pragma once

#include <tactus/control/support/log.hpp>

namespace tactus::detail {

inline void log_match(LogLevel level, MatchId id, std::string_view text) {
    log(level, "match " + to_string(id) + ": " + std::string(text));
}

}  // namespace tactus::detail
