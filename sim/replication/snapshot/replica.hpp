// What the server knows of one client's copy of the world.
//
// There is no state for each entity's baseline. Each snapshot leaves a mask of the entities that it
// brought up to date or found so, and an entity's baseline is the newest acknowledged snapshot
// whose mask has it. So 64 entities are handled in a few word operations, and one that has been
// idle for a week still has a baseline a few ticks old.
#pragma once

#include <tactus/core/function_ref.hpp>
#include <tactus/core/prefetch.hpp>
#include <tactus/sim/replication/snapshot/checksum.hpp>
#include <tactus/sim/replication/snapshot/snapshot_ring.hpp>

namespace tactus::detail {

/// Some slots of one block.
struct SlotSet {
    int block = 0;
    std::uint64_t slots = 0;
};

/// A block with entities that are in the client's view, or were until lately.
struct alignas(cache_line_bytes) ReplicaBlock {
    int block = 0;
    std::uint64_t relevant = 0;  ///< What the client should have.
    std::uint64_t owned = 0;     ///< The relevant slots sent at the owner's detail.
    std::uint64_t teamed = 0;    ///< The relevant slots sent at the team's detail.
    std::uint64_t may_have = 0;  ///< Slots that were sent, and are not known to be removed.
    std::uint64_t urgent = 0;    ///< Named by an event, and perhaps not yet at the client.

    /// Slots whose entity was alive when it stopped being relevant. A removal gives this reason,
    /// and not the slot's present state, which the client has no right to know.
    std::uint64_t left_view = 0;

    /// By ring entry: the slots that this snapshot left up to date, with a state or a removal. A
    /// slot's bits are cleared when its entity, presence or detail changes.
    std::array<std::uint64_t, baseline_ticks> covered{};

    /// The relevant slots whose detail follows from that relation to the client.
    std::uint64_t related_as(Audience relation) const {
        return relation == Audience::owner  ? owned
               : relation == Audience::team ? teamed
                                            : relevant & ~owned & ~teamed;
    }
};

class Replica {
public:
    /// The seat may be nobody, who owns nothing. Unless it `takes_deltas`, every snapshot has
    /// each entity whole.
    Replica(const Map& map, Seat seat, bool takes_deltas = true);

    /// Before the first tick.
    void each_spare(SpareMemory::Visitor visit) const {
        visit(SpareMemory::of(seat_.index, blocks_));
        visit(SpareMemory::of(seat_.index, priorities_));
    }

    /// Starts again, for a client that has no entities.
    void clear();

    /// From the next snapshot each entity is sent whole, until one that has it is acknowledged.
    void forget_baselines();

    /// Starts the ring's newest tick, which goes out as packet `packet`. `relevant` holds living
    /// entities only, by rising block.
    void begin(const SnapshotRing& ring, std::uint64_t packet, Team team,
               std::span<const SlotSet> relevant);

    /// These slots, by block, must reach the client before others, if they are relevant.
    void expedite(std::span<const std::uint64_t> slots) {
        for (ReplicaBlock& block : blocks_) {
            block.urgent |= slots[block.block] & block.relevant;
        }
    }

    /// The tick that has begun is not sent after all.
    void skip() { awaited_ &= ~1U; }

    /// Takes note of the snapshots whose packets have been acknowledged.
    template <class IsAcknowledged>
    void acknowledge(IsAcknowledged is_acknowledged) {
        for (const int age : SetBits{awaited_}) {
            if (is_acknowledged(expand_low_bits(packets_[entry(age)], 16, newest_packet_))) {
                acknowledged_ |= 1U << age;
            }
        }
        // An older snapshot that is still unacknowledged will stay so: clients drop late ones.
        awaited_ &= (acknowledged_ & (0 - acknowledged_)) - 1;
    }

    /// Prefetches what the next tick will touch, unless the snapshot runs out of room.
    void prefetch_blocks(const SnapshotRing& ring) const {
        // The next tick's baseline will most likely be as old as it was at the last tick.
        const int age = std::countr_zero(acknowledged_) % baseline_ticks;
        for (const ReplicaBlock& block : blocks_) {
            prefetch(&block);
            prefetch(&block.covered[entry(-1)]);
            prefetch(&block.covered[entry(age - 1)]);
        }
        if (own_slot_ != SnapshotRing::no_slot) {
            const int block = own_slot_ / block_slots;
            const SnapshotRing::Rows rows =
                ring.rows(block, ring.detail_for(block, Audience::owner), age);
            prefetch(rows[own_slot_ % block_slots],
                     rows.width * sizeof(Code) + cache_line_bytes - sizeof(Code));
        }
    }

    /// Finds the fault, and sends everything afresh. None if that was done after the reported step.
    std::optional<Desync> resynchronise(const SnapshotRing& ring, const DesyncReport& report);

    std::span<ReplicaBlock> blocks() { return blocks_; }

    /// Before `begin`: the blocks as of the tick before the ring's newest. Empty if that tick was
    /// missed, since what was relevant earlier may have been out of reach in between.
    std::span<const ReplicaBlock> last_tick(const SnapshotRing& ring) const {
        return std::span(blocks_).first(ring.tick() == tick_ + 1 ? blocks_.size() : 0);
    }

    /// Bit `age` is set if a delta may be against the snapshot that many ticks old.
    std::uint32_t baselines() const { return takes_deltas_ ? acknowledged_ : 0; }

    bool takes_deltas() const { return takes_deltas_; }

    std::size_t entry(int age) const { return (tick_ - age) % baseline_ticks; }

    /// An entity's priority, which grows while it waits for room in a snapshot.
    std::uint16_t& priority(const Map& map, int slot) {
        const Pool& pool = map.pool_of_slot(slot);
        return priorities_[pool.entities_before + slot - pool.first_slot()];
    }

    /// The next block to checksum; none between two sweeps.
    std::optional<int>& checksum_cursor() { return checksum_cursor_; }

private:
    /// Visits the entities in `slots` as the client should have them at that age.
    static void each_row(const SnapshotRing& ring, const ReplicaBlock& block, std::uint64_t slots,
                         int age, FunctionRef<void(const ChecksumRow&)> visit);

    bool sees_the_same(const SnapshotRing& ring, Team team,
                       std::span<const SlotSet> relevant) const;
    void update_blocks(const SnapshotRing& ring, Team team, std::span<const SlotSet> relevant,
                       int last_age);
    void update_block(const SnapshotRing& ring, ReplicaBlock& block, std::uint64_t relevant,
                      std::uint64_t owned, Team team, int last_age);
    ReplicaBlock& find_or_add(int block);
    Desync locate(const SnapshotRing& ring, const DesyncReport& report, const ReplicaBlock& block,
                  int age) const;

    Seat seat_;
    bool takes_deltas_;
    Team team_ = 0;                                   ///< At the last tick.
    std::uint16_t own_slot_ = SnapshotRing::no_slot;  ///< The seat's first entity at the last tick.
    std::uint64_t tick_ = 0;
    std::uint32_t acknowledged_ = 0;
    std::uint32_t awaited_ = 0;
    std::optional<int> checksum_cursor_;
    Step resynchronised_at_;

    /// By rising block. Room for every block is reserved, but only what is used is ever touched,
    /// so the work for a client follows what it sees.
    std::vector<ReplicaBlock> blocks_;
    std::vector<std::uint16_t> priorities_;
    std::uint64_t newest_packet_ = 0;
    std::array<std::uint16_t, baseline_ticks> packets_{};  ///< Low bits.
};

}  // namespace tactus::detail
