// Finding recordings. A file is on the disk of the host that made it until the object store, if
// there is one, has it whole. So the live hosts at the addresses where the match has run are asked
// first, and then the store.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/storage/objects/object_store.hpp>
#include <tactus/control/storage/recordings/recording_thread.hpp>

namespace tactus::detail {

/// With this header a member that reads the object store itself asks a host for its disk's alone.
inline constexpr const char* disk_only_header = "tactus-disk-only";

/// Errors from the database, Redis and the store propagate. A host that does not answer is skipped.
struct RecordingFinder {
    ClusterLink* cluster;  ///< Null: no host is asked.
    HistoryStore& history;
    ObjectStore* objects;  ///< May be null.

    /// The match's recordings, with the caller's `own`, sorted by epoch and first step.
    Json list(MatchId match, std::span<const ListedRecording> own = {}) const;
    std::optional<std::string> fetch(const std::string& name) const;
};

/// The file, or a 404.
HttpResponse recording_response(const std::string& name, std::optional<std::string> bytes);

}  // namespace tactus::detail
