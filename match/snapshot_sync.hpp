// Turns each tick's world into one snapshot for each player.
#pragma once

#include <tactus/match/session.hpp>

namespace tactus::detail {

class SnapshotSync {
public:
    /// The plan must outlive it.
    explicit SnapshotSync(const MatchPlan& plan);

    Interest& interest() { return interest_; }
    const SnapshotRing& ring() const { return ring_; }

    /// The shortest tick at which its baselines still reach back far enough.
    Duration shortest_tick() const { return ring_.depth() < baseline_ticks ? 25ms : 0ms; }

    /// For a client that holds nothing.
    void restart(Seat seat) { replicas_[seat.index].clear(); }

    /// Starts a tick. `header` goes into each of its snapshots.
    void capture(const World& world, const SnapshotHeader& header);

    /// Returns the entities that are relevant to the player, good until the next call.
    std::span<const SlotSet> send(MatchServices& services, const World& world, Seat seat,
                                  Session& session, std::size_t budget_bytes, Instant now);

    /// The step of the newest snapshot.
    Step step() const { return header_.step; }

    /// Makes sure that clients have the entity no later than an event that names it.
    void expedite(int slot) { named_next_[slot / block_slots] |= bit_at(slot % block_slots); }

    // For the seat after next, and for the next.
    void prefetch_replica(Seat seat) const { prefetch(&replicas_[seat.index], sizeof(Replica)); }
    void prefetch_blocks(Seat seat) const { replicas_[seat.index].prefetch_blocks(ring_); }

    std::optional<Desync> resynchronise(Seat seat, const DesyncReport& report) {
        return replicas_[seat.index].resynchronise(ring_, report);
    }

private:
    SnapshotRing ring_;
    Interest interest_;
    std::vector<Replica> replicas_;
    std::vector<std::uint64_t> named_;  ///< By this tick's events, block by block.
    std::vector<std::uint64_t> named_next_;
    SnapshotHeader header_;
    bool checksums_due_ = false;
};

}  // namespace tactus::detail
