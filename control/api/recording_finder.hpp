// A cluster's recordings. Each stays on the disk of the host that made it, so they are found by
// asking whichever hosts now stand where the match has run.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

/// It lets through what the database and Redis throw. A host that does not answer is passed over.
struct RecordingFinder {
    ClusterLink& cluster;
    HistoryStore& history;

    /// By epoch and first step.
    Json list(MatchId match) const;
    std::optional<std::string> fetch(const std::string& name) const;
};

/// The file, or a 404.
HttpResponse recording_response(const std::string& name, std::optional<std::string> bytes);

}  // namespace tactus::detail
