// Shares encoded records among the clients of a match. They have only a few baselines between them,
// so the records of a block are encoded once for each baseline in use, and packets are copies of
// them.
#pragma once

#include <memory>

#include <tactus/sim/replication/snapshot/motion_encoder.hpp>

namespace tactus::detail {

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
    std::size_t order_bytes = 0;
    /// Set only for `slots`, and for the end.
    std::array<std::uint16_t, block_slots + 1> starts;

    std::size_t size_of_orders() const { return order_bytes; }
    std::size_t size_of(int index) const {
        return starts[std::countr_zero(slots & ~low_mask(index + 1))] - starts[index];
    }

    /// Copies the orders and the chosen records, one copy for each unbroken run.
    void copy(std::uint64_t chosen, ByteWriter& out) const;
};

/// One cache serves all the matches of a shard in turn, so it stays in the CPU's cache.
class RecordCache {
public:
    RecordCache();

    /// Forgets everything. Call it before each tick of each match.
    void begin_tick();

    /// The records for a key, encoded on first use. Valid until the next call.
    const EncodedRecords& get(const SnapshotRing& ring, const RecordKey& key) {
        const std::size_t found = entry_by_key_[index_of(key)];
        return found != 0 ? entries_[found - 1].records : encode(ring, key);
    }

    /// The sum of the newest rows' hashes. Each row is hashed once for all clients.
    std::uint16_t checksum(const SnapshotRing& ring, int block, Detail detail, std::uint64_t slots);

    std::uint64_t records_encoded() const { return records_encoded_; }

private:
    static std::size_t index_of(const RecordKey& key) {
        return (key.block * detail_count + static_cast<int>(key.detail)) * baseline_ticks + key.age;
    }

    void clear();
    const EncodedRecords& encode(const SnapshotRing& ring, const RecordKey& key);

    struct RowHashes {
        std::uint64_t tick = 0;
        std::uint64_t slots = 0;
        std::uint16_t sum = 0;
        std::array<std::uint16_t, block_slots> hashes{};
    };

    struct Entry {
        explicit Entry(std::size_t key_index) : index(key_index) {}

        std::size_t index;
        EncodedRecords records;
    };

    std::vector<std::uint16_t> entry_by_key_;  ///< One more than the place in `entries_`, or 0.
    std::vector<Entry> entries_;
    std::unique_ptr<std::uint8_t[]> bytes_;
    std::size_t bytes_used_ = 0;
    MotionEncoder motion_;           ///< For the block being encoded.
    std::vector<RowHashes> hashes_;  ///< By block and detail.
    std::uint64_t tick_ = 1;
    std::uint64_t records_encoded_ = 0;
};

/// Encodes the records of some slots straight into a packet, for a detail that has one reader.
void encode_private_records(const SnapshotRing& ring, const RecordKey& key, std::uint64_t slots,
                            ByteWriter& out);

}  // namespace tactus::detail
