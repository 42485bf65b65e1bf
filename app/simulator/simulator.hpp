// Plays a scenario. The same scenario gives the same report.
#pragma once

#include <tactus/app/simulator/scenario.hpp>
#include <tactus/match/services.hpp>

namespace tactus {

/// `on_notice` gets what the server would log, with the time since the start.
Figures simulate(const Scenario& scenario,
                 const std::function<void(Duration, const Notice&)>& on_notice = {});

}  // namespace tactus
