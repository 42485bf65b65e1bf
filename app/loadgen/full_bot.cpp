#include <tactus/app/loadgen/full_bot.hpp>

namespace tactus::detail {

FullBot::FullBot(BotServices& services, std::string_view ticket, Instant now)
    : services_(services),
      socket_(services.sockets, {.inbox = &inbox_}, services.junk ? &*services.junk : nullptr),
      state_tracker_(services.statistics, now),
      player_(services.game, services.seeds.next()),
      client_(std::in_place, services.game, ticket, services.options, now) {}

void FullBot::run_update(Instant now) {
    player_.play(*client_);
    for (std::vector<std::uint8_t>& packet : inbox_) {
        client_->receive(packet, now);
    }
    inbox_.clear();
    client_->update(socket_, now);
    while (const std::optional<AnyEvent> event = client_->poll_event()) {
        services_.statistics.totals.events += event->is_effect ? 0 : 1;
    }
    state_tracker_.note(client_->state(), client_->reason(), now);
    count_traffic();
}

void FullBot::restart(Instant now) {
    if (client_->state() == ClientState::closed) {
        return;
    }
    is_returning_ = is_returning_ || counted_.snapshots_received > 0;
    const std::string ticket = client_->ticket();
    client_.emplace(services_.game, ticket, services_.options, now);
    counted_ = {};
    inbox_.clear();
    socket_.rebind();
    state_tracker_.note(client_->state(), client_->reason(), now);
}

void FullBot::count_traffic() {
    const ClientStats& stats = client_->stats();
    const auto more = [&](std::uint64_t ClientStats::* count) {
        return stats.*count - std::exchange(counted_.*count, stats.*count);
    };
    BotTotals& totals = services_.statistics.totals;
    totals.inputs += more(&ClientStats::input_packets_sent);
    totals.input_bytes += more(&ClientStats::input_bytes_sent);
    totals.decode_errors += more(&ClientStats::decode_errors);
    const std::uint64_t snapshots = more(&ClientStats::snapshots_received);
    if (snapshots == 0) {
        return;
    }
    totals.snapshots += snapshots;
    totals.snapshots_decoded += snapshots;
    totals.snapshot_bytes += more(&ClientStats::snapshot_bytes_received);
    totals.desyncs += more(&ClientStats::desyncs);
    totals.corrections += more(&ClientStats::corrections);
    totals.reconnects += more(&ClientStats::reconnects) + (is_returning_ ? 1 : 0);
    is_returning_ = false;
    totals.round_trips += stats.round_trip * static_cast<std::int64_t>(snapshots);
    totals.losses += stats.loss * static_cast<double>(snapshots);
    totals.longest_gap = std::max(totals.longest_gap, stats.longest_snapshot_gap);
}

}  // namespace tactus::detail
