#include <cmath>

#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/host/metrics/metric_samples.hpp>

namespace tactus::detail {

void MetricSamples::count(std::string name, const char* help, std::uint64_t value,
                          std::string result) {
    samples_.push_back(
        {std::move(name), help, true, static_cast<double>(value), std::move(result)});
}

void MetricSamples::gauge(std::string name, const char* help, std::uint64_t value) {
    samples_.push_back({std::move(name), help, false, static_cast<double>(value)});
}

void MetricSamples::add_losses(const ControlCounters& counters) {
    gauge("tactus_matches_orphaned", "Matches that wait for a new host.", counters.orphans);
    count("tactus_matches_crashed", "Matches given up as crashed.", counters.crashed);
    count("tactus_matches_quarantined", "Matches stopped for bringing hosts down.",
          counters.quarantined);
    samples_.push_back({"tactus_match_downtime_seconds",
                        "From a match's last checkpoint until it was recovered or given up.", true,
                        static_cast<double>(counters.downtime_ms) / 1000});
}

void MetricSamples::add_host(const ControlCounters& counters, const HostLease& self,
                             int stuck_shards) {
    count("tactus_checkpoints", "Checkpoints stored.", counters.checkpoints);
    count("tactus_checkpoint_bytes", "Their compressed size.", counters.checkpoint_bytes);
    count("tactus_checkpoint_failures", "Checkpoints not stored.", counters.checkpoint_failures);
    samples_.push_back({"tactus_checkpoint_shard_seconds", "Time that shards spent taking them.",
                        true, static_cast<double>(counters.capture_ns) / 1e9});
    count("tactus_world_copies", "Durable copies of persistent worlds stored.",
          counters.world_copies);
    count("tactus_world_copy_failures", "Tries that the database failed.",
          counters.world_copy_failures);
    constexpr const char* migrations = "Live moves to another host, by result.";
    count("tactus_migrations", migrations, counters.migrations, "moved");
    count("tactus_migrations", migrations, counters.migration_failures, "failed");
    count("tactus_shard_moves", "Live moves between this host's shards.", counters.shard_moves);
    count("tactus_recoveries", "Matches resumed here after their host died.", counters.recoveries);
    count("tactus_matches_superseded", "Matches stopped for a later epoch.", counters.superseded);
    add_losses(counters);
    gauge("tactus_packet_loss_per_mille", "Thousandths of its packets that the host drops.",
          static_cast<std::uint64_t>(std::lround(1000 * self.loss)));
    const HostMemory memory = self.memory.value_or(HostMemory{});
    gauge("tactus_memory_limit_bytes", "The limit that leaves the least room.", memory.limit);
    gauge("tactus_memory_room_bytes", "Memory that is left for more matches.", memory.room);
    gauge("tactus_memory_match_bytes", "Memory that the matches take.", memory.matches);
    gauge("tactus_cordoned", "1 while the host is cordoned.", self.is_cordoned ? 1 : 0);
    gauge("tactus_draining", "1 while the host drains.", self.is_draining ? 1 : 0);
    gauge("tactus_shard_stuck", "Shards that have not woken for a second.", stuck_shards);
}

void MetricSamples::add_coordinator(const ControlCounters& counters,
                                    std::span<const HostLease> hosts) {
    gauge("tactus_cluster_hosts", "Hosts that hold a lease.", hosts.size());
    gauge("tactus_cluster_hosts_open", "Those of them that take matches.",
          std::ranges::count(hosts, "", why_unavailable));
    count("tactus_placements", "Matches placed.", counters.placements);
    count("tactus_placements_refused", "Matches that no host took.", counters.placements_refused);
    count("tactus_locator_answers", "Players told where their match is.", counters.locator_answers);
    add_losses(counters);
}

void MetricSamples::add(const Redis& redis) {
    gauge("tactus_redis_up", "1 if the last call to Redis worked.", redis.is_up() ? 1 : 0);
}

void MetricSamples::add(const WriterFigures& writer) {
    gauge("tactus_history_database_up", "1 if the last write worked.", writer.database_up ? 1 : 0);
    count("tactus_history_rows_written", "Rows written.", writer.rows_written);
    count("tactus_history_rows_dropped", "Rows that were lost.", writer.rows_dropped);
    count("tactus_history_write_failures", "Writes that failed.", writer.write_failures);
    gauge("tactus_history_messages_held", "Outbox messages that wait for a checkpoint.",
          writer.messages_deferred);
    gauge("tactus_history_spool_bytes", "History that waits on disk.", writer.spool_bytes);
    gauge("tactus_history_spool_limit_bytes", "The most that may.", writer.spool_limit_bytes);
}

void MetricSamples::add(const LiveTls& tls) {
    if (tls.is_used()) {
        gauge("tactus_tls_certificate_expiry_timestamp_seconds",
              "When the first of the certificates in force expires, in Unix time.",
              tls.expiry().time_since_epoch() / 1s);
    }
}

void MetricSamples::add_websockets(const TunnelGroups& groups) {
    if (!groups.empty()) {
        gauge("tactus_websockets", "WebSocket connections that are open.",
              total_of(groups, &TunnelGroup::connections));
        count("tactus_websockets_refused", "Requests for a WebSocket that were refused.",
              total_of(groups, &TunnelGroup::refused));
        add_tunnel_packets("tactus_websocket_packets_", groups);
    }
}

void MetricSamples::add_webtransport(const TunnelGroups& groups) {
    if (!groups.empty()) {
        gauge("tactus_webtransport_sessions", "WebTransport connections that are open.",
              total_of(groups, &TunnelGroup::connections));
        count("tactus_webtransport_sessions_refused", "Those that were refused.",
              total_of(groups, &TunnelGroup::refused));
        add_tunnel_packets("tactus_webtransport_packets_", groups);
    }
}

void MetricSamples::add_tunnel_packets(const std::string& prefix, const TunnelGroups& groups) {
    count(prefix + "received", "Datagrams from browsers.",
          total_of(groups, &TunnelGroup::received));
    count(prefix + "dropped", "Those over the rate, or for a full queue.",
          total_of(groups, &TunnelGroup::dropped));
    count(prefix + "sent", "Datagrams to browsers.", total_of(groups, &TunnelGroup::sent));
    count(prefix + "replaced", "Datagrams for a stalled connection that newer ones replaced.",
          total_of(groups, &TunnelGroup::replaced));
}

void MetricSamples::add(const RecorderFigures& recorder) {
    count("tactus_recording_bytes_written", "Bytes of recordings written.", recorder.bytes_written);
    count("tactus_recording_failures",
          "Times that part of a recording was lost for want of room or time.", recorder.failures);
    count("tactus_recordings_expired", "Files removed for their age, or for the limit.",
          recorder.files_expired);
    gauge("tactus_recording_bytes", "The size of the recordings that are kept.",
          recorder.bytes_kept);
}

void MetricSamples::add(const StorageFigures& storage) {
    const UploadFigures& uploads = storage.uploads;
    gauge("tactus_storage_up", "0 while nothing can be uploaded.", uploads.is_failing ? 0 : 1);
    count("tactus_storage_uploads", "Files and parts uploaded.", uploads.uploads);
    count("tactus_storage_upload_bytes", "Their size.", uploads.bytes_sent);
    count("tactus_storage_upload_failures", "Tries that failed.", uploads.failures);
    gauge("tactus_storage_backlog_bytes", "What only this host has.", uploads.bytes_waiting);
    samples_.push_back({"tactus_storage_lag_seconds", "The age of the oldest of that.", false,
                        to_seconds(uploads.longest_wait)});
    count("tactus_storage_events_dropped", "Events that were lost.", storage.events_dropped);
}

void MetricSamples::add(const MaintenanceFigures& maintenance) {
    count("tactus_history_rows_expired", "Rows removed for their age.", maintenance.rows_expired);
    count("tactus_webhook_deliveries", "Messages delivered.", maintenance.webhook_deliveries);
    count("tactus_webhook_failures", "Tries that failed.", maintenance.webhook_failures);
    samples_.push_back({"tactus_webhook_lag_seconds",
                        "The age of the oldest message that could not be sent.", false,
                        to_seconds(maintenance.webhook_lag)});
}

}  // namespace tactus::detail
