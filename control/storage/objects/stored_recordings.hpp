// Recordings in the object store. A finished file is one object. Until then it is a run of parts,
// each named by its offset in the file, so that a host that dies leaves most of it behind.
#pragma once

#include <tactus/control/storage/objects/object_store.hpp>
#include <tactus/control/storage/recordings/recording_folder.hpp>

namespace tactus::detail {

/// Any thread may call it. Each call may throw an ObjectStoreError.
struct StoredRecordings {
    struct Listed {
        RecordingName name;
        std::uint64_t bytes = 0;
        bool is_whole = false;
    };

    ObjectStore& store;

    /// By epoch and first step.
    std::vector<Listed> list(MatchId match) const;
    std::optional<std::string> fetch(const RecordingName& name) const;

    /// It replaces any part at that offset, and so may cover later ones.
    void put_part(const RecordingName& name, std::uint64_t offset, std::string_view bytes,
                  const std::stop_token& stop) const;

    /// Removes the parts too, if the credentials allow that.
    void put_whole(const RecordingName& name, std::string_view bytes,
                   const std::stop_token& stop) const;
};

}  // namespace tactus::detail
