// Plays a scenario. The same scenario gives the same report.
#pragma once

#include <tactus/app/simulator/scenario.hpp>
#include <tactus/match/services.hpp>
#include <tactus/profile/netcode_profile.hpp>

namespace tactus::detail {

struct SimulationOptions {
    /// Gets what the server would log, with the time since the start.
    std::function<void(Duration, const Notice&)> on_notice{};
    /// Gets the bytes of the match's recording, in order.
    std::function<void(std::string_view)> on_recorded{};
    /// Adds `steps_checked` to the report, and `nondeterminism`: the first finding, if any.
    bool checks_determinism = false;
    /// Gets the match's profile, as of the end of the scenario's length.
    std::function<void(const NetcodeProfile&)> on_profiled{};
};

Figures simulate(const Scenario& scenario, const SimulationOptions& options = {});

}  // namespace tactus::detail
