// A cluster's recordings. Each stays on the disk of the host that made it, so they are found by
// asking the live hosts at the addresses where the match has run.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

/// Errors from the database and Redis propagate. A host that does not answer is skipped.
struct RecordingFinder {
    ClusterLink& cluster;
    HistoryStore& history;

    /// The match's recordings, sorted by epoch and first step.
    Json list(MatchId match) const;
    std::optional<std::string> fetch(const std::string& name) const;
};

/// The file, or a 404.
HttpResponse recording_response(const std::string& name, std::optional<std::string> bytes);

}  // namespace tactus::detail
