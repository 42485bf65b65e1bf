// A host's folder of recordings as a queue for the object store. A file leaves the folder once the
// store has the whole of it, so what a dead process left there is just what is still to be sent.
#pragma once

#include <tactus/control/storage/objects/stored_recordings.hpp>
#include <tactus/control/storage/objects/uploader.hpp>

namespace tactus::detail {

/// Any thread may call it.
class RecordingUploads {
public:
    /// Both must outlive it, and it must outlive its uploads.
    RecordingUploads(RecordingFolder& folder, ObjectStore& store)
        : folder_(folder), stored_{store} {}

    std::vector<Upload> waiting();

private:
    /// How much of a growing file the store has.
    struct Progress {
        Instant begun_at;  ///< The file's.
        Instant sent_at;
        std::uint64_t bytes = 0;
        int parts = 0;
    };

    /// The caller has the mutex.
    Progress progress_of(const RecordingFolder::File& file) const;

    std::uint64_t send(const RecordingName& name, const std::stop_token& stop);

    RecordingFolder& folder_;
    StoredRecordings stored_;

    std::mutex mutex_;  ///< It is taken before the folder's.
    std::map<RecordingName, Progress> progress_;
};

}  // namespace tactus::detail
