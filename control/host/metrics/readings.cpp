#include <cmath>

#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/host/metrics/readings.hpp>

namespace tactus::detail {

void Readings::count(std::string name, const char* help, std::uint64_t value, std::string result) {
    readings_.push_back(
        {std::move(name), help, true, static_cast<double>(value), std::move(result)});
}

void Readings::gauge(std::string name, const char* help, std::uint64_t value) {
    readings_.push_back({std::move(name), help, false, static_cast<double>(value)});
}

void Readings::add_losses(const Tally& tally) {
    count("tactus_matches_crashed", "Matches given up as crashed.", tally.crashed);
    count("tactus_matches_quarantined", "Those of them that brought hosts down.",
          tally.quarantined);
    readings_.push_back({"tactus_match_downtime_seconds",
                         "From a match's last checkpoint until it was recovered or given up.", true,
                         static_cast<double>(tally.downtime_ms) / 1000});
}

void Readings::add_host(const Tally& tally, const HostLease& self, int stuck_shards) {
    count("tactus_checkpoints", "Checkpoints stored.", tally.checkpoints);
    count("tactus_checkpoint_bytes", "Their compressed size.", tally.checkpoint_bytes);
    count("tactus_checkpoint_failures", "Checkpoints not stored.", tally.checkpoint_failures);
    readings_.push_back({"tactus_checkpoint_shard_seconds", "Time that shards spent taking them.",
                         true, static_cast<double>(tally.capture_ns) / 1e9});
    constexpr const char* migrations = "Live moves to another host, by result.";
    count("tactus_migrations", migrations, tally.migrations, "moved");
    count("tactus_migrations", migrations, tally.migration_failures, "failed");
    count("tactus_shard_moves", "Live moves between this host's shards.", tally.shard_moves);
    count("tactus_recoveries", "Matches resumed here after their host died.", tally.recoveries);
    count("tactus_matches_superseded", "Matches stopped for a later epoch.", tally.superseded);
    add_losses(tally);
    gauge("tactus_packet_loss_per_mille", "Thousandths of its packets that the host drops.",
          static_cast<std::uint64_t>(std::lround(1000 * self.loss)));
    gauge("tactus_cordoned", "1 while the host is cordoned.", self.is_cordoned ? 1 : 0);
    gauge("tactus_draining", "1 while the host drains.", self.is_draining ? 1 : 0);
    gauge("tactus_shard_stuck", "Shards that have not woken for a second.", stuck_shards);
}

void Readings::add_coordinator(const Tally& tally, std::span<const HostLease> hosts) {
    gauge("tactus_cluster_hosts", "Hosts that hold a lease.", hosts.size());
    gauge("tactus_cluster_hosts_open", "Those of them that take matches.",
          std::ranges::count(hosts, "", reason_to_shun));
    count("tactus_placements", "Matches placed.", tally.placements);
    count("tactus_placements_refused", "Matches that no host took.", tally.placements_refused);
    gauge("tactus_matches_orphaned", "Matches that wait for a new host.", tally.orphans);
    count("tactus_locator_answers", "Players told where their match is.", tally.locator_answers);
    add_losses(tally);
}

void Readings::add(const Redis& redis) {
    gauge("tactus_redis_up", "1 if the last call to Redis worked.", redis.is_up() ? 1 : 0);
}

void Readings::add(const WriterFigures& writer) {
    gauge("tactus_history_database_up", "1 if the last write worked.", writer.database_up ? 1 : 0);
    count("tactus_history_rows_written", "Rows written.", writer.rows_written);
    count("tactus_history_rows_dropped", "Rows that were lost.", writer.rows_dropped);
    count("tactus_history_write_failures", "Writes that failed.", writer.write_failures);
    gauge("tactus_history_messages_held", "Outbox messages that wait for a checkpoint.",
          writer.messages_held);
    gauge("tactus_history_spool_bytes", "History that waits on disk.", writer.spool_bytes);
    gauge("tactus_history_spool_limit_bytes", "The most that may.", writer.spool_limit_bytes);
}

void Readings::add(const WebSocketCounters& sockets) {
    gauge("tactus_websockets", "WebSocket connections that are open.", sockets.connections.value());
    count("tactus_websockets_refused", "Requests for a WebSocket that were refused.",
          sockets.refused.value());
    count("tactus_websocket_packets_received", "Datagrams from WebSockets.",
          sockets.received.value());
    count("tactus_websocket_packets_dropped", "Those over the rate, or for a full queue.",
          sockets.dropped.value());
    count("tactus_websocket_packets_sent", "Datagrams to WebSockets.", sockets.sent.value());
    count("tactus_websocket_packets_replaced",
          "Datagrams for a stalled reader that newer ones replaced.", sockets.replaced.value());
}

void Readings::add(const RecorderFigures& recorder) {
    count("tactus_recording_bytes_written", "Bytes of recordings written.", recorder.bytes_written);
    count("tactus_recording_failures",
          "Times that part of a recording was lost for want of room or time.", recorder.failures);
    count("tactus_recordings_expired", "Files removed for their age, or for the limit.",
          recorder.files_expired);
    gauge("tactus_recording_bytes", "The size of the recordings that are kept.",
          recorder.bytes_kept);
}

void Readings::add(const UpkeepFigures& upkeep) {
    count("tactus_history_rows_expired", "Rows removed for their age.", upkeep.rows_expired);
    count("tactus_webhook_deliveries", "Messages delivered.", upkeep.webhook_deliveries);
    count("tactus_webhook_failures", "Tries that failed.", upkeep.webhook_failures);
    readings_.push_back({"tactus_webhook_lag_seconds",
                         "The age of the oldest message that could not be sent.", false,
                         to_seconds(upkeep.webhook_lag)});
}

}  // namespace tactus::detail
