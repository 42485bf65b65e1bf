// Turns each tick's world into one snapshot for each player.
#pragma once

#include <tactus/match/session.hpp>

namespace tactus {

class Replication {
public:
    Replication(const Map& map, std::uint64_t first_tick);

    /// For a client that holds nothing.
    void restart(Seat seat) { replicas_[seat.index].clear(); }

    /// Starts a tick. `header` goes into each of its snapshots.
    void capture(const World& world, const SnapshotHeader& header);

    void send(MatchServices& services, const World& world, Seat seat, Session& session,
              std::size_t budget_bytes, Instant now);

    /// The step of the newest snapshot.
    Step step() const { return header_.step; }

    void expedite(Seat seat, int slot) { replicas_[seat.index].expedite(slot); }

    std::optional<Desync> resynchronise(Seat seat, const DesyncReport& report) {
        return replicas_[seat.index].resynchronise(ring_, report);
    }

private:
    SnapshotRing ring_;
    std::vector<Replica> replicas_;
    std::vector<SlotSet> everything_;
    SnapshotHeader header_;
    bool checksums_due_ = false;
};

}  // namespace tactus
