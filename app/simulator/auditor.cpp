#include <utility>

#include <tactus/app/simulator/auditor.hpp>

namespace tactus::detail {

Auditor::Auditor(Rig& rig, const HostedMap& rules, bool checks_determinism)
    : rig_(rig), state_{rig, LeakAudit(rules)}, interval_(rig.match().scheduler().interval()) {
    if (checks_determinism) {
        determinism_.emplace(rig.match().simulation());
    }
    state_.counts.shortest_tick = state_.counts.longest_tick = rig.match().scheduler().interval();
    rig.match().observe(this);
    rig.network().tap = [this](const SimulatedNetwork::Packet& packet) {
        measure(packet);
        return true;
    };
    rig.network().queue_tap = [this](int /*client*/, Duration waited) {
        if (state_.is_in_second_half()) {
            ++state_.counts.queue_waits[waited / 1ms];
        }
    };
}

void Auditor::join(const PlayerInfo& info, const Link& link, std::shared_ptr<MapCache> maps) {
    audits_.emplace_back(state_, info, link, std::move(maps));
}

void Auditor::measure(const SimulatedNetwork::Packet& packet) {
    SimulationCounts& counts = state_.counts;
    counts.longest_datagram = std::max(counts.longest_datagram, packet.bytes.size());
    if (!state_.is_measuring() || packet.client < 0) {
        return;
    }
    const auto size = static_cast<double>(packet.bytes.size());
    if (is_type(packet.bytes, PacketType::client_data) &&
        rig_.player(packet.client).client().state() == ClientState::playing) {
        counts.input_bytes.add(size);
    } else if (is_type(packet.bytes, PacketType::server_data) &&
               rig_.match().seats().session(seat_at(packet.client)).state() ==
                   Session::State::playing) {
        counts.snapshot_bytes.add(size);
        audits_[packet.client].snapshot_sent();
    }
}

void Auditor::input_arrived(Seat seat, Step step, Duration margin) {
    audits_[seat.index].input_arrived(step, margin);
}

void Auditor::press_moved(Seat seat, Step from, Step to) {
    audits_[seat.index].press_moved(from, to);
}

void Auditor::before_step(StepInput& step_input) {
    if (determinism_) {
        determinism_->before_step(step_input);
    }
    for (PlayerAudit& audit : audits_) {
        audit.before_step(rig_.match().world());
    }
}

void Auditor::after_step(const World& world) {
    if (determinism_) {
        determinism_->after_step();
    }
    for (PlayerAudit& audit : audits_) {
        audit.after_step(world);
    }
}

void Auditor::shot(const World&, Seat seat, const Impact& impact) {
    if (seat.index < audits_.size()) {
        audits_[seat.index].server_shot(impact);
    }
}

void Auditor::event_queued(Seat seat, Bytes encoded) {
    audits_[seat.index].event_queued(encoded);
}

void Auditor::connected(Seat seat) {
    audits_[seat.index].connected();
}

void Auditor::captured(const World& world) {
    state_.server_states.record(world);
    if (world.map().game().has_attachments) {
        state_.riders.judge(state_.server_states, world);
    }
    state_.leaks.record(world, rig_.players());
    std::ranges::for_each(audits_, &PlayerAudit::after_tick);
    if (state_.is_open) {
        SimulationCounts& counts = state_.counts;
        counts.tick_changes += std::exchange(interval_, rig_.match().scheduler().interval()) !=
                                       rig_.match().scheduler().interval()
                                   ? 1
                                   : 0;
        counts.shortest_tick = std::min(counts.shortest_tick, rig_.match().scheduler().interval());
        counts.longest_tick = std::max(counts.longest_tick, rig_.match().scheduler().interval());
    }
}

void Auditor::stop_counting() {
    std::ranges::for_each(audits_, &PlayerAudit::stop_counting);
    state_.is_open = false;
    SimulationCounts& counts = state_.counts;
    const World& world = rig_.match().world();
    counts.world_hash = world.hash();
    counts.bots = rig_.match().roster().bots();
    world.each_slot(world.alive(),
                    [&](int slot) { counts.avatars += world.header_of(slot).is_avatar ? 1 : 0; });

    std::vector<const PlayerAudit*> by_ping;
    for (int index = 0; index < rig_.players(); ++index) {
        const Client& client = rig_.player(index).client();
        if (client.state() == ClientState::playing &&
            rig_.match().seats().session(seat_at(index)).is_open()) {
            ++counts.players_connected;
            counts.desyncs_unresolved += audits_[index].is_view_wrong() ? 1 : 0;
        } else if (client.state() == ClientState::closed) {
            ++counts.closed[std::string(name_of(client.reason()))];
        }
        counts.rollbacks += static_cast<std::int64_t>(client.stats().rollbacks);
        counts.steps_replayed += static_cast<std::int64_t>(client.stats().steps_replayed);
        by_ping.push_back(&audits_[index]);
    }
    std::ranges::stable_sort(by_ping, std::greater{}, &PlayerAudit::round_trip);
    for (std::size_t rank = 0; rank < by_ping.size(); ++rank) {
        const auto add_to = [&](SimulationCounts::Shots& sum) {
            sum.on_target += by_ping[rank]->shots().on_target;
            sum.on_target_hit += by_ping[rank]->shots().on_target_hit;
        };
        add_to(counts.shots);
        if (4 * rank < by_ping.size()) {
            add_to(counts.slowest_quarter_shots);
        }
    }

    const PlayCounters& counters = rig_.metrics().play;
    counts.reconnects = static_cast<std::int64_t>(counters.reconnections.value());
    counts.players_flagged = static_cast<std::int64_t>(counters.players_flagged.value());
    counts.late_presses = static_cast<std::int64_t>(counters.late_presses.value());
    counts.outbox_messages = static_cast<std::int64_t>(counters.outbox_messages.value());
    counts.state_transfers = static_cast<std::int64_t>(counters.state_transfers.value());
    counts.desyncs_detected = static_cast<std::int64_t>(counters.desyncs.value());
}

bool Auditor::is_settled() const {
    return std::ranges::all_of(audits_, &PlayerAudit::is_settled);
}

Figures Auditor::report() {
    std::ranges::for_each(audits_, &PlayerAudit::close);
    state_.counts.entities_leaked = state_.leaks.leaked();
    state_.counts.riders_compared = state_.riders.compared();
    state_.counts.rider_offset_m_max = state_.riders.worst_offset_m();
    Figures report = state_.counts.report();
    if (determinism_) {
        report.heading("Determinism");
        report.add("steps_checked", determinism_->steps_checked());
        report.add("nondeterminism", determinism_->finding().empty()
                                         ? Figures::Texts{}
                                         : Figures::Texts{determinism_->finding()});
    }
    return report;
}

}  // namespace tactus::detail
