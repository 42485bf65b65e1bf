// Encode once, copy many. The clients of a match have only a few baselines between them, so the
// records of a block are encoded once for each baseline in use, and packets are copies of them.
#pragma once

#include <memory>

#include <tactus/sim/snapshot/record.hpp>
#include <tactus/sim/snapshot/snapshot_ring.hpp>

namespace tactus {

/// Which records: of a block, at a detail, against the baseline of an age (0: the defaults).
struct RecordKey {
    int block = 0;
    Detail detail = Detail::everyone;
    int age = 0;

    GroupHeader header() const { return {block, static_cast<int>(detail), age}; }
};

/// The encoded records for one key, back to back in slot order.
struct EncodedRecords {
    std::uint64_t slots = 0;
    const std::uint8_t* bytes = nullptr;  ///< The Rice orders, then the records.
    std::array<std::uint16_t, block_slots + 1> starts{};

    std::size_t size_of_orders() const { return starts[0]; }
    std::size_t size_of(int index) const { return starts[index + 1] - starts[index]; }

    /// Copies the orders and the chosen records, one copy for each unbroken run.
    void copy(std::uint64_t chosen, ByteWriter& out) const;
};

/// One serves all the matches of a shard in turn, so it stays in the CPU's cache.
class RecordCache {
public:
    RecordCache();

    /// Forgets everything. Call it before each tick of each match.
    void clear();

    /// Good until the next call.
    const EncodedRecords& get(const SnapshotRing& ring, const RecordKey& key);

    std::uint64_t records_encoded() const { return records_encoded_; }

private:
    static std::size_t index_of(const RecordKey& key);

    struct Entry {
        std::size_t index;
        EncodedRecords records;
    };

    std::vector<std::uint16_t> entry_by_key_;  ///< One more than the place in `entries_`, or 0.
    std::vector<Entry> entries_;
    std::unique_ptr<std::uint8_t[]> bytes_;
    std::size_t bytes_used_ = 0;
    std::uint64_t records_encoded_ = 0;
};

/// Encodes the records of some slots straight into a packet, for a detail that has one reader.
void encode_private_records(const SnapshotRing& ring, const RecordKey& key, std::uint64_t slots,
                            ByteWriter& out);

}  // namespace tactus
