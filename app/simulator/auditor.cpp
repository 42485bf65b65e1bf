#include <utility>

#include <tactus/app/simulator/auditor.hpp>

namespace tactus::detail {

Auditor::Auditor(Rig& rig, bool checks_determinism)
    : rig_(rig), ledger_{rig}, interval_(rig.match().interval()) {
    if (checks_determinism) {
        determinism_.emplace(rig.match().simulation());
    }
    ledger_.tallies.shortest_tick = ledger_.tallies.longest_tick = rig.match().interval();
    rig.match().observe(this);
    rig.network().tap = [this](const SimulatedNetwork::Packet& packet) {
        measure(packet);
        return true;
    };
}

void Auditor::join(const PlayerInfo& info, const Link& link) {
    watches_.emplace_back(ledger_, info, link);
}

void Auditor::measure(const SimulatedNetwork::Packet& packet) {
    Tallies& tallies = ledger_.tallies;
    tallies.longest_datagram = std::max(tallies.longest_datagram, packet.bytes.size());
    if (!ledger_.is_measuring() || packet.client < 0) {
        return;
    }
    const auto size = static_cast<double>(packet.bytes.size());
    if (is_type(packet.bytes, PacketType::client_data) &&
        rig_.player(packet.client).client().state() == ClientState::playing) {
        tallies.input_bytes.add(size);
    } else if (is_type(packet.bytes, PacketType::server_data) &&
               rig_.match().session(seat_at(packet.client)).state() == Session::State::playing) {
        tallies.snapshot_bytes.add(size);
    }
}

void Auditor::input_arrived(Seat seat, Step step, Duration margin) {
    watches_[seat.index].input_arrived(step, margin);
}

void Auditor::before_step(Frame& frame) {
    if (determinism_) {
        determinism_->before_step(frame);
    }
    for (Watch& watch : watches_) {
        watch.before_step(rig_.match().world());
    }
}

void Auditor::after_step(const World& world) {
    if (determinism_) {
        determinism_->after_step();
    }
    for (Watch& watch : watches_) {
        watch.after_step(world);
    }
}

void Auditor::shot(const World&, Seat seat, const Impact& impact) {
    if (seat.index < watches_.size()) {
        watches_[seat.index].server_shot(impact);
    }
}

void Auditor::event_queued(Seat seat, Bytes encoded) {
    watches_[seat.index].event_queued(encoded);
}

void Auditor::connected(Seat seat) {
    watches_[seat.index].connected();
}

void Auditor::captured(const World& world) {
    ledger_.truth.record(world);
    std::ranges::for_each(watches_, &Watch::after_tick);
    if (ledger_.is_open) {
        Tallies& tallies = ledger_.tallies;
        tallies.tick_changes +=
            std::exchange(interval_, rig_.match().interval()) != rig_.match().interval() ? 1 : 0;
        tallies.shortest_tick = std::min(tallies.shortest_tick, rig_.match().interval());
        tallies.longest_tick = std::max(tallies.longest_tick, rig_.match().interval());
    }
}

void Auditor::stop_counting() {
    ledger_.is_open = false;
    Tallies& tallies = ledger_.tallies;
    const World& world = rig_.match().world();
    tallies.world_hash = world.hash();
    world.each_slot(world.alive(),
                    [&](int slot) { tallies.avatars += world.header_of(slot).is_avatar ? 1 : 0; });

    std::vector<const Watch*> by_ping;
    for (int index = 0; index < rig_.players(); ++index) {
        const Client& client = rig_.player(index).client();
        if (client.state() == ClientState::playing &&
            rig_.match().session(seat_at(index)).is_open()) {
            ++tallies.players_connected;
            tallies.desyncs_unresolved += watches_[index].is_view_wrong() ? 1 : 0;
        } else if (client.state() == ClientState::closed) {
            ++tallies.closed[std::string(name_of(client.reason()))];
        }
        tallies.rollbacks += static_cast<std::int64_t>(client.stats().rollbacks);
        tallies.steps_replayed += static_cast<std::int64_t>(client.stats().steps_replayed);
        by_ping.push_back(&watches_[index]);
    }
    std::ranges::stable_sort(by_ping, std::greater{}, &Watch::round_trip);
    for (std::size_t rank = 0; rank < by_ping.size(); ++rank) {
        const auto add_to = [&](Tallies::Shots& sum) {
            sum.on_target += by_ping[rank]->shots().on_target;
            sum.on_target_hit += by_ping[rank]->shots().on_target_hit;
        };
        add_to(tallies.shots);
        if (4 * rank < by_ping.size()) {
            add_to(tallies.slowest_quarter_shots);
        }
    }

    const PlayCounters& counters = rig_.metrics().play;
    tallies.reconnects = static_cast<std::int64_t>(counters.reconnections.value());
    tallies.players_flagged = static_cast<std::int64_t>(counters.players_flagged.value());
    tallies.outbox_messages = static_cast<std::int64_t>(counters.outbox_messages.value());
    tallies.state_transfers = static_cast<std::int64_t>(counters.state_transfers.value());
    tallies.desyncs_detected = static_cast<std::int64_t>(counters.desyncs.value());
}

bool Auditor::is_settled() const {
    return std::ranges::all_of(watches_, &Watch::is_settled);
}

Figures Auditor::report() {
    std::ranges::for_each(watches_, &Watch::close);
    Figures report = ledger_.tallies.report();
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
