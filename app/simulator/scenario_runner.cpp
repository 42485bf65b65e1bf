#include <tactus/app/simulator/scenario_runner.hpp>

namespace tactus::detail {

ScenarioRunner::ScenarioRunner(const Scenario& scenario, Rig& rig, Auditor& auditor,
                               SimulatedHost& host)
    : scenario_(scenario), rig_(rig), auditor_(auditor), host_(host), random_{mix(scenario.seed)} {
    for (const Fault& fault : scenario.faults) {
        cues_.push_back({fault.at, &fault, true});
        if (fault.length) {
            cues_.push_back({fault.at + *fault.length, &fault, false});
        }
    }
    std::ranges::stable_sort(cues_, {}, &Cue::time);
}

Link ScenarioRunner::link_of(int player) const {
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

void ScenarioRunner::run_cues() {
    host_.run_due();
    for (; next_ < cues_.size() && cues_[next_].time <= rig_.elapsed(); ++next_) {
        if (cues_[next_].fault->at <= stopped_at_) {
            run(cues_[next_]);
        }
    }
}

void ScenarioRunner::stop() {
    stopped_at_ = rig_.elapsed();
}

Instant ScenarioRunner::end_of(const Fault& fault) const {
    return rig_.now() - rig_.elapsed() + fault.at + *fault.length;
}

void ScenarioRunner::each_active(int player, FunctionRef<void(const Fault&)> visit) const {
    for (const Fault& fault : scenario_.faults) {
        if (fault.touches(player) && fault.is_active(rig_.elapsed()) && fault.at <= stopped_at_) {
            visit(fault);
        }
    }
}

void ScenarioRunner::run(const Cue& cue) {
    const Fault& fault = *cue.fault;
    const auto match_of = [&](int player) { return auditor_.audit(player).match().id(); };
    if (fault.kind == Fault::Kind::crash && cue.begins) {
        host_.crash(end_of(fault));
    }
    if (fault.kind == Fault::Kind::move && cue.begins) {
        const auto only = fault.player ? std::optional(match_of(*fault.player)) : std::nullopt;
        host_.begin_move(only, end_of(fault));
        for (int player = 0; player < scenario_.players; ++player) {
            if (!only || match_of(player) == *only) {
                moved_[&fault].push_back(player);
            }
        }
    }
    for (int player = 0; player < scenario_.players; ++player) {
        if (fault.kind == Fault::Kind::input) {
            steer(player);
        } else if (fault.kind == Fault::Kind::move ? std::ranges::count(moved_[&fault], player) > 0
                                                   : fault.touches(player)) {
            run(cue, player);
        }
    }
}

void ScenarioRunner::run(const Cue& cue, int index) {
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

void ScenarioRunner::inject(const Fault& fault, int index) {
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

/// The latest `input` event that is active has the controls, or else the game's bot.
void ScenarioRunner::steer(int index) {
    Rig::Player& player = rig_.player(index);
    player.give_control_to_bot();
    each_active(index, [&](const Fault& active) {
        if (active.kind == Fault::Kind::input) {
            player.control = [&active](Client& client) {
                client.set_input(active.controls.data());
            };
        }
    });
}

}  // namespace tactus::detail
