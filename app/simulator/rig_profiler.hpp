// Profiles a rig's match without changing what happens in it: the server's side counts the bytes,
// and the clients' mispredictions are read from the clients, so no packet is added.
#pragma once

#include <tactus/app/simulator/rig.hpp>
#include <tactus/match/match_profiler.hpp>

namespace tactus::detail {

class RigProfiler {
public:
    explicit RigProfiler(Rig& rig) : rig_(rig) {}

    /// Call it before each advance. It takes in a match or a client that is new.
    void watch();

    /// The same for the match alone, for a caller that finds the mispredictions by other means.
    void watch_match();

    NetcodeProfile describe(std::vector<SeatMisprediction> more = {}) const;

private:
    struct ClientLog {
        Seat seat;
        std::shared_ptr<const MispredictionLog> log;
    };

    Rig& rig_;
    std::shared_ptr<MatchProfiler> profiler_;
    std::vector<ClientLog> logs_;
};

}  // namespace tactus::detail
