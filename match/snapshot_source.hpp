// What a match's snapshots are written from, for players and spectators alike: the world at each of
// the last ticks, and who may see what.
#pragma once

#include <tactus/match/match_context.hpp>

namespace tactus::detail {

class SnapshotSource {
public:
    explicit SnapshotSource(const MatchContext& context);

    /// Starts a tick.
    void capture(const SnapshotHeader& header);

    const SnapshotRing& ring() const { return ring_; }
    void keep_older_ticks() { ring_.keep_older_ticks(); }
    Interest& interest() { return interest_; }

    /// Of the newest snapshot.
    const SnapshotHeader& header() const { return header_; }
    bool are_checksums_due() const { return are_checksums_due_; }

    /// Makes sure that clients have the entity no later than an event that names it.
    void expedite(int slot) { expedited_next_[slot / block_slots] |= bit_at(slot % block_slots); }

    /// By block: the slots that this tick's events name.
    std::span<const std::uint64_t> expedited() const { return expedited_; }

    /// The shortest tick at which its baselines still reach back far enough.
    Duration shortest_tick() const { return ring_.depth() < baseline_ticks ? 25ms : 0ms; }

private:
    const MatchContext& context_;
    SnapshotRing ring_;
    Interest interest_;
    std::vector<std::uint64_t> expedited_;
    std::vector<std::uint64_t> expedited_next_;
    SnapshotHeader header_;
    bool are_checksums_due_ = false;
};

}  // namespace tactus::detail
