// One core's share of a host: its matches, its gateway, and the loop that drives them. It takes no
// lock, never blocks and never allocates. It has no thread of its own: Host gives it one, and the
// simulator calls it in virtual time.
#pragma once

#include <tactus/shard/gateway.hpp>
#include <tactus/shard/load_meter.hpp>
#include <tactus/shard/shard_queues.hpp>
#include <tactus/shard/tunnel_sink.hpp>

namespace tactus::detail {

struct ShardSettings {
    /// Waking on a timer and taking packets in batches costs half as much as waking for each.
    Duration wake_interval = 1ms;
    int max_matches = 1024;
    GatewaySettings gateway;
};

enum class Phase : std::uint8_t { receive, open, simulate, capture, send, flush };
inline constexpr std::array<std::string_view, 6> phase_names{"receive", "open", "simulate",
                                                             "capture", "send", "flush"};

/// Written by the shard and read by anyone. docs/metrics.md says what each means.
struct alignas(64) ShardMetrics {
    PlayCounters play;
    TransportCounters transport;
    Counter wakes;
    Counter packets_received;
    Counter bytes_received;
    Counter packets_handed_off;
    Counter notices_dropped;
    Counter overruns;
    Counter busy_nanoseconds;
    Counter matches;
    Counter players;
    Counter load_per_mille;
    Counter stretch_level;
    Histogram tick_time;
    Histogram tick_lateness;
    std::array<Histogram, phase_names.size()> phase_time;
};

class Shard final : private NoticeSink {
public:
    /// All that is passed by reference must outlive it, but for the settings and the key.
    Shard(int index, const ShardSettings& settings, const ClusterKey& key, Transport& transport,
          const Clock& clock, ShardQueues& queues, ShardMetrics& metrics);

    /// Takes in packets and tasks, runs the ticks that are due, and sends.
    void wake();

    /// An urgent match would be lost if nobody took it.
    enum class Need : std::uint8_t { ordinary, urgent };

    /// Takes the match and returns it. If the shard has no place for it, or no time and the need
    /// is ordinary, leaves it and returns null.
    Match* adopt(std::unique_ptr<HostedMatch>& hosted, Need need = Need::ordinary);

    /// From now on this is the answer to handshakes for the match. If it is here, it is handed
    /// over: its players are told the same, and it retires.
    void forward(MatchId id, const CloseMessage& close_message);

    void rekey(const ClusterKey& key) { gateway_.handshakes().rekey(key); }

    /// With all that has arrived for it delivered.
    Match* find(MatchId id);
    void each_match(FunctionRef<void(Match&)> visit) const;

    int index() const { return index_; }
    bool is_empty() const { return matches_.size() == 0; }
    Instant now() const { return clock_.now(); }

private:
    void receive(Instant now);

    void route(const Datagram& datagram, Instant now);
    void run_tasks();
    Instant tick(int place, Instant start);
    Instant finish_phase(Phase phase, Instant start);
    void update_load();
    void post(const Notice& notice) override;
    bool post(const TravelRequest& request) override {
        return queues_.post_travel_request(index_, request);
    }

    int index_;
    Transport& transport_;
    const Clock& clock_;
    ShardQueues& queues_;
    ShardMetrics& metrics_;
    TunnelSink tunnels_;
    SnapshotWriter writer_;
    MatchServices services_;
    MatchTable matches_;
    Gateway gateway_;
    LoadMeter load_;
    Instant next_player_count_;
};

}  // namespace tactus::detail
