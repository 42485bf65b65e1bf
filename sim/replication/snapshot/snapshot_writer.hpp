// Writes one client's snapshot: removals, its own entities, then copies of shared records. When
// they do not all fit, the entities with the highest priority (weight, summed over the ticks
// waited) go first and the rest wait, so a join or a resynchronisation needs no path of its own.
#pragma once

#include <tactus/sim/replication/snapshot/large_records.hpp>
#include <tactus/sim/replication/snapshot/replica.hpp>

namespace tactus::detail {

/// One writer serves all the matches of a shard in turn.
class SnapshotWriter {
public:
    /// How much an entity matters to the client, from 1 up. Asked only when room is short.
    using Weight = FunctionRef<int(int slot)>;

    SnapshotWriter();

    /// Call it once after each capture, before that tick's snapshots.
    void begin_tick() {
        cache_.begin_tick();
        large_records_.clear();
    }

    /// Writes the groups of a snapshot that `replica` has begun, within the room that `out` has.
    /// Past a size of `budget` it adds only what the client predicts, what an event names, and the
    /// one entity that has waited most. Returns how many changed entities had to wait.
    int write(const SnapshotRing& ring, Replica& replica, Weight weight, ByteWriter& out,
              std::size_t budget = SIZE_MAX);

    /// As `write`, for a game that has large kinds. It keeps to a size of `usual` where it can. The
    /// large entities that the client predicts, and the one that has waited most, may take all the
    /// room that `out` has.
    int write_with_large(const SnapshotRing& ring, Replica& replica, Weight weight, ByteWriter& out,
                         std::size_t usual, std::size_t budget = SIZE_MAX);

    /// Room for one such snapshot.
    MutableBytes large_snapshot_room() { return {large_snapshot_.get(), large_snapshot_bytes}; }

    std::uint64_t records_encoded() const { return cache_.records_encoded(); }

private:
    struct Group {
        ReplicaBlock* block;
        RecordKey key;
        std::uint64_t wanted;
        std::uint64_t chosen = 0;
    };

    struct Candidate {
        std::uint32_t group;
        std::uint16_t priority;
        std::uint16_t bytes;
        std::uint8_t index;
        std::uint8_t order_bytes;
        bool is_essential;
    };

    struct LargeCandidate {
        ReplicaBlock* block;
        RecordKey key;
        std::uint16_t priority;
        std::uint8_t index;
        bool is_essential;
    };

    static constexpr std::size_t large_snapshot_bytes = max_snapshot_pieces * max_datagram_bytes;

    /// The state of the call in progress.
    struct Job {
        const SnapshotRing& ring;
        Replica& replica;
        ByteWriter& out;
        std::size_t limit;  ///< The size that `out` may reach before the checksums.
        int withheld = 0;
    };

    bool write_changes(const SnapshotRing& ring, Replica& replica, ByteWriter& out,
                       std::size_t budget);
    void write_group(const SnapshotRing& ring, const RecordKey& key, std::uint64_t slots,
                     ByteWriter& out);
    int write_by_priority(const SnapshotRing& ring, Replica& replica, Weight weight,
                          ByteWriter& out, std::size_t budget);

    /// Calls `visit(key, slots)` for the entities in that relation to the client which have
    /// changed, by baseline, and notes that the others are up to date.
    static void each_change(const SnapshotRing& ring, const Replica& replica, ReplicaBlock& block,
                            Audience relation, const auto& visit);

    static bool is_large(const SnapshotRing& ring, int block, Audience relation) {
        return ring.map()
            .pool_of_block(block)
            .kind->projection(ring.detail_for(block, relation))
            .is_large;
    }

    // In writing_large.cpp.
    void rank_large(const SnapshotRing& ring, Replica& replica, Weight weight);
    bool try_large(const SnapshotRing& ring, Replica& replica, const LargeCandidate& candidate,
                   ByteWriter& out, std::size_t limit);

    static void write_removals(Job& job, ReplicaBlock& block);
    void plan(Job& job, ReplicaBlock& block, Audience relation);
    void add_group(Job& job, const Group& group);
    static bool write_private(Job& job, const Group& group, std::uint64_t slots);
    bool write_shared(Job& job, std::uint64_t Group::* slots, std::size_t limit);
    void choose(Job& job, Weight weight, std::size_t budget);
    static void mark_sent(Job& job, const Group& group, std::uint64_t slots);
    void write_checksums(Job& job);

    RecordCache cache_;
    std::vector<Group> groups_;
    std::vector<Candidate> candidates_;
    LargeRecords large_records_;
    std::vector<LargeCandidate> large_candidates_;
    std::unique_ptr<std::uint8_t[]> large_snapshot_;
};

void SnapshotWriter::each_change(const SnapshotRing& ring, const Replica& replica,
                                 ReplicaBlock& block, Audience relation, const auto& visit) {
    std::uint64_t left = block.related_as(relation);
    const Detail detail = ring.detail_for(block.block, relation);
    for (const int age : SetBits{replica.baselines()}) {
        const std::uint64_t based = left & block.covered[replica.entry(age)];
        const std::uint64_t changed = based & ring.changed_since(block.block, detail, age);
        block.covered[replica.entry(0)] |= based & ~changed;
        visit(RecordKey{block.block, detail, age}, changed);
        block.urgent &= ~based;
        left &= ~based;
        if (left == 0) {
            return;
        }
    }
    visit(RecordKey{block.block, detail, 0}, left);
}

}  // namespace tactus::detail
