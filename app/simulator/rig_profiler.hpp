// Profiles a rig's matches without changing what happens in them: the server's side counts the
// bytes, and the clients' mispredictions are read from the clients, so no packet is added.
#pragma once

#include <map>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/match/match_profiler.hpp>

namespace tactus::detail {

class RigProfiler {
public:
    explicit RigProfiler(Rig& rig) : rig_(rig) {}

    // Call these before each advance. Each takes in a match or a client that is new. A caller that
    // finds the mispredictions by other means leaves the clients out.
    void watch(Match& match);
    void watch_clients();

    NetcodeProfile describe(std::vector<SeatMisprediction> more = {}) const;

private:
    struct ClientLog {
        Seat seat;
        std::shared_ptr<const MispredictionLog> log;
    };

    Rig& rig_;
    std::map<MatchId, std::shared_ptr<MatchProfiler>> profilers_;
    std::vector<ClientLog> logs_;
};

}  // namespace tactus::detail
