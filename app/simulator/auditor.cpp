#include <utility>

#include <tactus/app/simulator/auditor.hpp>

namespace tactus::detail {

Auditor::Auditor(Rig& rig, const HostedMap& rules, bool checks_determinism)
    : rig_(rig), state_{rig, checks_determinism} {
    matches_.emplace_back(state_, rig.match(), rules);
    state_.counts.shortest_tick = state_.counts.longest_tick = rig.match().scheduler().interval();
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
    audits_.emplace_back(state_, matches_.front(), info, link, std::move(maps));
}

MatchAudit& Auditor::audit_of(MatchId id) {
    return *std::ranges::find(matches_, id, &MatchAudit::id);
}

void Auditor::travelled(const SeatGrant& from, const SeatGrant& to) {
    audit_of(from.match).player_in(from.seat)->travelled(audit_of(to.match), to.seat);
}

void Auditor::replaced(Match& copy, Checkpoint kind) {
    audit_of(copy.plan().id).follow(copy, kind);
}

void Auditor::server_crashed() {
    std::ranges::for_each(audits_, &PlayerAudit::leave_world);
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
    } else if (PlayerAudit& audit = audits_[packet.client];
               is_type(packet.bytes, PacketType::server_data) &&
               audit.match().match().seats().session(audit.seat()).state() ==
                   Session::State::playing) {
        counts.snapshot_bytes.add(size);
        audit.snapshot_sent();
    }
}

void Auditor::count_worlds() {
    SimulationCounts& counts = state_.counts;
    for (const MatchAudit& audit : matches_) {
        const World& world = audit.match().world();
        counts.world_hash =
            &audit == &matches_.front() ? world.hash() : mix(counts.world_hash) ^ world.hash();
        counts.bots += audit.match().roster().bots();
        world.each_slot(world.alive(), [&](int slot) {
            counts.avatars += world.header_of(slot).is_avatar ? 1 : 0;
        });
    }
}

void Auditor::stop_counting() {
    std::ranges::for_each(audits_, &PlayerAudit::stop_counting);
    state_.is_open = false;
    SimulationCounts& counts = state_.counts;
    counts.played = rig_.elapsed();
    count_worlds();
    if (!counts.is_finished) {
        matches_.front().note_outcome();
    }

    std::vector<const PlayerAudit*> by_ping;
    for (int index = 0; index < rig_.players(); ++index) {
        const Client& client = rig_.player(index).client();
        if (audits_[index].is_connected()) {
            ++counts.players_connected;
            ++counts.players_by_map[audits_[index].match().match().map().name()];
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
    std::ranges::for_each(matches_, &MatchAudit::close);
    Figures report = state_.counts.report();
    if (state_.checks_determinism) {
        report.heading("Determinism");
        report.add("steps_checked", state_.steps_checked);
        report.add("nondeterminism", state_.nondeterminism);
    }
    return report;
}

}  // namespace tactus::detail
