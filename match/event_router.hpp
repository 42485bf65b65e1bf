// Sends each of a game's events to those who should have it: players, and spectators.
#pragma once

#include <tactus/match/seats.hpp>
#include <tactus/match/snapshot_source.hpp>
#include <tactus/match/spectators/spectators.hpp>

namespace tactus::detail {

class EventRouter {
public:
    /// `spectators` is null until the match has had one.
    EventRouter(const MatchContext& context, Seats& seats, SnapshotSource& snapshots,
                const std::unique_ptr<Spectators>& spectators);

    /// `event` is the struct of the game's event type `type`.
    void route(int type, const void* event, const To& to);

private:
    bool is_for_spectators(const To& to) const;
    void route_sound(int type, const void* event, Bytes exact, const To& to);
    void deliver(Seat seat, Bytes encoded, const To& to);

    const MatchContext& context_;
    Seats& seats_;
    SnapshotSource& snapshots_;
    const std::unique_ptr<Spectators>& spectators_;
    std::vector<std::uint8_t> rough_copy_;  ///< Room for a sound whose position is rounded.
};

}  // namespace tactus::detail
