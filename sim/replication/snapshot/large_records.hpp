// The records of large entities, each encoded once a tick for all the clients that share its
// baseline.
#pragma once

#include <tactus/sim/replication/snapshot/record_cache.hpp>

namespace tactus::detail {

/// One serves all the matches of a shard in turn. Its memory is touched only once it is used.
class LargeRecords {
public:
    LargeRecords();

    /// Forgets everything. Call it before each tick of each match.
    void clear() {
        ++run_;
        bytes_used_ = 0;
    }

    /// The record of one slot of the key's block. Valid until the next call.
    Bytes get(const SnapshotRing& ring, const RecordKey& key, int index);

private:
    struct Entry {
        std::uint64_t run = 0;
        std::uint32_t key = 0;
        Bytes record;
    };

    /// By a hash of the key. A collision costs one more encoding.
    std::vector<Entry> entries_;
    std::unique_ptr<std::uint8_t[]> bytes_;
    std::unique_ptr<Code[]> baseline_;
    std::size_t bytes_used_ = 0;
    std::uint64_t run_ = 1;
};

}  // namespace tactus::detail
