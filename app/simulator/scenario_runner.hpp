// Starts and ends a scenario's events at their times.
#pragma once

#include <tactus/app/simulator/simulated_host.hpp>

namespace tactus::detail {

class ScenarioRunner {
public:
    /// All four must outlive it.
    ScenarioRunner(const Scenario& scenario, Rig& rig, Auditor& auditor, SimulatedHost& host);

    /// A link is worked out afresh from all that is active, so faults may overlap in any way.
    Link link_of(int player) const;

    void run_cues();

    /// The run is over, perhaps early. Events that have not begun never will.
    void stop();

private:
    struct Cue {
        Duration time;
        const Fault* fault;
        bool begins;
    };

    Instant end_of(const Fault& fault) const;
    void each_active(int player, FunctionRef<void(const Fault&)> visit) const;
    void run(const Cue& cue);
    void run(const Cue& cue, int index);
    void inject(const Fault& fault, int index);
    void steer(int index);

    const Scenario& scenario_;
    Rig& rig_;
    Auditor& auditor_;
    SimulatedHost& host_;
    Random random_;
    std::vector<Cue> cues_;
    std::size_t next_ = 0;
    Duration stopped_at_ = Duration::max();
    std::map<const Fault*, std::vector<int>> moved_;  ///< The players whose match each move took.
};

}  // namespace tactus::detail
