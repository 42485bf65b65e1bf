// How much a host keeps of its recordings, and what it counts of them.
#pragma once

#include <tactus/core/time.hpp>

namespace tactus::detail {

struct RecordingSettings {
    bool is_enabled = true;
    /// Past either, the files that were written to longest ago are removed. Zero: any age.
    std::uint64_t limit_bytes = std::uint64_t{1} << 30;
    Duration retention = 7 * 24h;
    /// Nothing is recorded while the disk has less, so that the history and checkpoints have room.
    std::uint64_t keep_free_bytes = std::uint64_t{256} << 20;
    /// The files are those that the object store lacks, so none is removed for its age.
    bool are_uploaded = false;
};

struct RecorderFigures {
    std::uint64_t bytes_written = 0;
    std::uint64_t bytes_kept = 0;
    std::uint64_t files_expired = 0;
    std::uint64_t failures = 0;
};

}  // namespace tactus::detail
