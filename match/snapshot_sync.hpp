// The server's side of the delta and snapshot models: each tick, one snapshot for each player.
#pragma once

#include <tactus/core/lazy_pages.hpp>
#include <tactus/match/snapshot_source.hpp>
#include <tactus/match/sync.hpp>

namespace tactus::detail {

class SnapshotSync final : public Sync {
public:
    SnapshotSync(const MatchContext& context, SnapshotSource& source);

    void restart(Seat seat) override;
    bool sends_snapshots() const override { return true; }
    void send(Seats& seats, const SnapshotHeader& /*header*/, Instant now) override {
        large_.empty() ? send_all(seats, now) : send_all_with_large(seats, now);
    }
    std::optional<Desync> repair(Seat seat, const Frames& frames, Instant now) override;

    void each_spare(SpareMemory::Visitor visit) const override {
        for (const Replica& replica : replicas_) {
            replica.each_spare(visit);
        }
    }

private:
    /// What a seat needs in a game that has large kinds.
    struct LargeSender {
        PieceSender pieces;
        std::uint64_t written_at = 0;  ///< The last snapshot's tick.
        /// That one was held for so long that the next must be of a tick which the ring keeps
        /// longer.
        bool is_slow = false;
    };

    void send_all(Seats& seats, Instant now);
    void send_all_with_large(Seats& seats, Instant now);
    template <bool HasLargeKinds>
    void send_snapshot(Seat seat, Session& session, Instant now);
    /// Whether this tick's snapshot is left out, for one that is held or is about to be.
    bool waits_for_pieces(LargeSender& large, Session& session, Instant now);
    /// Returns the size that the snapshot should keep to.
    std::size_t allow_for_late_acknowledgements(const Replica& replica, const Session& session,
                                                Instant now);
    void prefetch_replicas_after(std::size_t index) const;

    const MatchContext& context_;
    SnapshotSource& source_;
    std::vector<Replica> replicas_;
    std::optional<LazyPages> held_snapshots_;
    std::vector<LargeSender> large_;  ///< By seat, if the game has large kinds.
};

}  // namespace tactus::detail
