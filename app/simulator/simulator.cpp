#include <tactus/app/simulator/auditor.hpp>
#include <tactus/app/simulator/overflow_check.hpp>
#include <tactus/app/simulator/rig_profiler.hpp>
#include <tactus/app/simulator/rig_recorder.hpp>
#include <tactus/app/simulator/scenario_runner.hpp>
#include <tactus/app/simulator/simulator.hpp>

namespace tactus::detail {
namespace {

/// After the run, how long events in flight and recoveries under way get to finish.
constexpr Duration settling_time = 10s;

}  // namespace

Figures simulate(const Scenario& scenario, const SimulationOptions& options) {
    Rig rig({.id = {1},
             .hosted = scenario.hosted,
             .seed = scenario.seed,
             .endless = scenario.is_endless,
             .fill_to = static_cast<std::uint16_t>(scenario.fill_to),
             .uptime = scenario.uptime,
             .is_recorded = bool(options.on_recorded)});
    Auditor auditor(rig, scenario.hosted, options.checks_determinism);
    auditor.set_length(scenario.length);
    const OverflowCheck overflows(rig);
    RigRecorder recorder(rig.match());
    RigProfiler profiler(rig);
    SimulatedHost host(scenario, rig, auditor);
    ScenarioRunner runner(scenario, rig, auditor, host);
    if (options.on_notice) {
        rig.on_notice = [&](const Notice& notice) { options.on_notice(rig.elapsed(), notice); };
    }
    for (int player = 0; player < scenario.players; ++player) {
        const std::string name = "player-" + std::to_string(player);
        const auto team = static_cast<Team>(scenario.teams > 0 ? 1 + player % scenario.teams : 0);
        auditor.join({std::string_view(name), team, scenario.luggage}, runner.link_of(player),
                     host.shipped_maps());
    }

    const auto run_until = [&](FunctionRef<bool()> is_done, Duration limit) {
        for (const Instant end = rig.now() + limit; rig.now() < end && !is_done(); rig.advance()) {
            host.checkpoint_if_due();
            runner.run_cues();
            if (options.on_profiled) {
                host.each_match([&](Match& match) { profiler.watch(match); });
                profiler.watch_clients();
            }
        }
    };
    const auto is_over = [&] {
        return rig.elapsed() >= scenario.length || auditor.counts().is_finished;
    };
    while (!is_over()) {
        run_until(is_over, 1s);
        if (options.on_recorded) {
            options.on_recorded(is_over() ? recorder.finish() : recorder.take());
        }
    }
    if (options.on_profiled) {
        options.on_profiled(profiler.describe());
    }
    auditor.stop_counting();
    host.stop_counting();
    runner.stop();
    rig.on_notice = {};
    run_until([&] { return auditor.is_settled(); }, settling_time);
    Figures report = auditor.report();
    if (scenario.hosted.map->game().checks_overflow) {
        report.heading("Arithmetic");
        report.add("first_overflow", overflows.finding());
    }
    return report;
}

}  // namespace tactus::detail
