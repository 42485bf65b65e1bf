#include <tactus/app/simulator/auditor.hpp>
#include <tactus/app/simulator/overflow_check.hpp>
#include <tactus/app/simulator/rig_profiler.hpp>
#include <tactus/app/simulator/rig_recorder.hpp>
#include <tactus/app/simulator/simulator.hpp>

namespace tactus::detail {
namespace {

/// After the run, how long events in flight and recoveries under way get to finish.
constexpr Duration settling_time = 10s;

/// Starts and ends a scenario's faults at their times.
class ScenarioRunner {
public:
    ScenarioRunner(const Scenario& scenario, Rig& rig, Auditor& auditor)
        : scenario_(scenario), rig_(rig), auditor_(auditor), random_{mix(scenario.seed)} {
        for (const Fault& fault : scenario.faults) {
            cues_.push_back({fault.at, &fault, true});
            if (fault.length) {
                cues_.push_back({fault.at + *fault.length, &fault, false});
            }
        }
        std::ranges::stable_sort(cues_, {}, &Cue::time);
    }

    /// A link is worked out afresh from all that is active, so faults may overlap in any way.
    Link link_of(int player) const {
        Link link;
        scenario_.link.apply(link, player, scenario_.players);
        each_active(player, [&](const Fault& fault) {
            fault.link.apply(link, player, scenario_.players);
            link.blackout = link.blackout || fault.kind == Fault::Kind::blackout;
            if (fault.kind == Fault::Kind::hold_inputs) {
                link.hold_uplink_until = std::max(link.hold_uplink_until, end_of(fault));
            }
        });
        return link;
    }

    void run_cues() {
        for (; next_ < cues_.size() && cues_[next_].time <= rig_.elapsed(); ++next_) {
            for (int player = 0; player < scenario_.players; ++player) {
                if (cues_[next_].fault->touches(player)) {
                    run(cues_[next_], player);
                }
            }
        }
    }

private:
    struct Cue {
        Duration time;
        const Fault* fault;
        bool begins;
    };

    Instant end_of(const Fault& fault) const {
        return rig_.now() - rig_.elapsed() + fault.at + *fault.length;
    }

    void each_active(int player, FunctionRef<void(const Fault&)> visit) const {
        for (const Fault& fault : scenario_.faults) {
            if (fault.touches(player) && fault.is_active(rig_.elapsed())) {
                visit(fault);
            }
        }
    }

    void run(const Cue& cue, int index) {
        using enum Fault::Kind;
        const Fault& fault = *cue.fault;
        rig_.network().link(index) = link_of(index);
        double parts_per_million = 0;
        each_active(index, [&](const Fault& active) {
            parts_per_million = active.kind == drift ? active.parts_per_million : parts_per_million;
        });
        rig_.player(index).set_drift(parts_per_million);
        if (cue.begins) {
            inject(fault, index);
        }

        // Play goes on through a change of link or of drift, so its start and its end each count as
        // an instant fault.
        const bool is_instant = !fault.length || fault.kind == link || fault.kind == drift;
        if (cue.begins || is_instant) {
            auditor_.audit(index).fault_began();
        }
        if (!cue.begins || is_instant) {
            auditor_.audit(index).fault_ended();
        }
    }

    void inject(const Fault& fault, int index) {
        using enum Fault::Kind;
        Rig::Player& player = rig_.player(index);
        if (fault.kind == freeze) {
            player.frozen_until = std::max(player.frozen_until, end_of(fault));
        } else if (fault.kind == stall_server) {
            rig_.stalled_until = std::max(rig_.stalled_until, end_of(fault));
        } else if (fault.kind == rebind) {
            rig_.network().rebind(index);
        } else if (fault.kind == restart) {
            player.restart();
        } else if (fault.kind == corrupt && player.client().has_scene()) {
            player.client().corrupt(random_);
        }
    }

    const Scenario& scenario_;
    Rig& rig_;
    Auditor& auditor_;
    Random random_;
    std::vector<Cue> cues_;
    std::size_t next_ = 0;
};

}  // namespace

Figures simulate(const Scenario& scenario, const SimulationOptions& options) {
    Rig rig({.id = {1},
             .hosted = scenario.hosted,
             .seed = scenario.seed,
             .endless = true,
             .fill_to = static_cast<std::uint16_t>(scenario.fill_to),
             .uptime = scenario.uptime,
             .is_recorded = bool(options.on_recorded)});
    Auditor auditor(rig, scenario.hosted, options.checks_determinism);
    auditor.set_length(scenario.length);
    const OverflowCheck overflows(rig);
    RigRecorder recorder(rig.match());
    RigProfiler profiler(rig);
    ScenarioRunner runner(scenario, rig, auditor);
    if (options.on_notice) {
        rig.on_notice = [&](const Notice& notice) { options.on_notice(rig.elapsed(), notice); };
    }
    std::shared_ptr<MapCache> shipped;
    if (const HostedMap& hosted = scenario.hosted; scenario.is_map_shipped) {
        shipped = std::make_shared<MapCache>();
        (*shipped)[hosted.download_hash()] = *Map::load(hosted.map->game(), hosted.download());
    }
    for (int player = 0; player < scenario.players; ++player) {
        const std::string name = "player-" + std::to_string(player);
        const auto team = static_cast<Team>(scenario.teams > 0 ? 1 + player % scenario.teams : 0);
        auditor.join({std::string_view(name), team, scenario.luggage}, runner.link_of(player),
                     shipped);
    }

    const auto run_until = [&](FunctionRef<bool()> is_done, Duration limit) {
        for (const Instant end = rig.now() + limit; rig.now() < end && !is_done(); rig.advance()) {
            runner.run_cues();
            if (options.on_profiled) {
                profiler.watch();
            }
        }
    };
    while (rig.elapsed() < scenario.length) {
        run_until([] { return false; }, std::min<Duration>(scenario.length - rig.elapsed(), 1s));
        if (options.on_recorded) {
            options.on_recorded(rig.elapsed() < scenario.length ? recorder.take()
                                                                : recorder.finish());
        }
    }
    if (options.on_profiled) {
        options.on_profiled(profiler.describe());
    }
    auditor.stop_counting();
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
