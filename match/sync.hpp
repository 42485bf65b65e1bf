// How a match keeps its clients' worlds in step with its own: by sending states, or by sending each
// step's input. The rest of the match does not know which.
#pragma once

#include <tactus/match/seats.hpp>

namespace tactus::detail {

class Sync {
public:
    virtual ~Sync() = default;

    virtual void each_spare(SpareMemory::Visitor /*visit*/) const {}

    /// Undoes any change in `wanted` that this model cannot make while it runs.
    virtual void limit_tuning(MatchSettings& /*wanted*/) const {}

    /// For a client that has nothing of the world.
    virtual void restart(Seat seat) = 0;

    virtual void before_step(StepInput& /*step_input*/) {}
    virtual void after_step(const StepInput& /*step_input*/) {}

    /// Whether the SnapshotSource must capture the world before each `send`.
    virtual bool sends_snapshots() const = 0;

    /// Serves every session, and sends each that is playing what this tick's steps have done.
    virtual void send(Seats& seats, const SnapshotHeader& header, Instant now) = 0;

    /// If the frames show that the client's world has gone wrong, starts to repair it, and says
    /// where the fault is as far as that is known.
    virtual std::optional<Desync> repair(Seat seat, const Frames& frames, Instant now) = 0;
};

}  // namespace tactus::detail
