// What a dying host leaves on its disk: which match it was running, at which step, and how it died.
#pragma once

#include <filesystem>
#include <vector>

#include <tactus/core/ids.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// A match that brings down this many hosts within `crash_memory` is quarantined.
inline constexpr int crashes_to_quarantine = 2;
inline constexpr Duration crash_memory = 24h;

inline constexpr std::string_view quarantine_reason =
    "quarantined: it crashed or stalled a second host";

struct CrashRecord {
    std::string_view host;
    std::string_view cause;  ///< One word: a signal's name, or "stuck".
    MatchId match;           ///< Zero if the thread was in no match.
    Step step;

    /// Writes one line, to the file and to standard error. A signal handler may call it.
    void write(const char* file) const;
};

struct PastCrash {
    std::string host;
    MatchId match;
    std::filesystem::path file;
};

/// A path for a new crash record. Makes the folder.
std::filesystem::path new_crash_file(const std::filesystem::path& folder);

/// The crashes within `crash_memory` that blame a match.
std::vector<PastCrash> recent_crashes(const std::filesystem::path& folder);

/// Moves the record into the subfolder `old`, where it no longer counts against its match.
void archive(const PastCrash& crash);

}  // namespace tactus::detail
