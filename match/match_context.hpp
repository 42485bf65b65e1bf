// What all the parts of a match read: its plan, its world, and what its shard lends it. Only Match
// changes it, and it outlives the parts.
#pragma once

#include <tactus/match/game_log.hpp>
#include <tactus/match/settings.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail {

struct MatchContext {
    explicit MatchContext(MatchPlan given)
        : plan(std::move(given)),
          simulation(map(),
                     {.step = plan.uptime.step(map().rate()),
                      .random = {plan.seed},
                      .endless = plan.endless,
                      .fill_to = plan.fill_to},
                     GameLog::StartOutput(log)) {}

    MatchServices* services = nullptr;  ///< Null until the match starts.
    MatchObserver* observer = nullptr;
    bool has_stopped = false;  ///< The match has ended, or has been handed over.
    bool is_profiled = false;  ///< Every player's session has a tap.
    MatchPlan plan;
    GameLog log;
    Simulation simulation;

    const Map& map() const { return *plan.hosted.map; }
    const MatchSettings& settings() const { return plan.hosted.settings; }
    const World& world() const { return simulation.world(); }
    PlayCounters& counters() const { return services->counters; }
};

}  // namespace tactus::detail
