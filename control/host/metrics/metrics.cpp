#include <ctime>
#include <fstream>
#include <limits>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/host/metrics/metrics.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/net/io/xdp_link.hpp>

namespace tactus::detail {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;
using Labels = std::vector<ClientMetric::Label>;

struct PlayCounter {
    const char* name;
    Counter PlayCounters::* counter;
    const char* help;
};

constexpr auto play_counters = std::to_array<PlayCounter>({
    {"packets_sent", &PlayCounters::packets_sent, "Datagrams handed to the network."},
    {"bytes_sent", &PlayCounters::bytes_sent, "Their UDP payload."},
    {"snapshots", &PlayCounters::snapshots, "Snapshots sent."},
    {"entities_withheld", &PlayCounters::entities_withheld, "Changes that did not fit a snapshot."},
    {"snapshots_throttled", &PlayCounters::snapshots_throttled,
     "Snapshots sent to players whose link is slower than the game needs."},
    {"snapshots_skipped", &PlayCounters::snapshots_skipped,
     "Snapshots that a slow link was spared."},
    {"steps", &PlayCounters::steps, "Simulation steps run."},
    {"steps_skipped", &PlayCounters::steps_skipped, "Steps' worth of time lost to stalls."},
    {"inputs", &PlayCounters::inputs, "Inputs that arrived in time."},
    {"inputs_missed", &PlayCounters::inputs_missed, "Player-steps run without their input."},
    {"late_presses", &PlayCounters::late_presses, "Presses that counted at a later step."},
    {"unreliable_dropped", &PlayCounters::unreliable_dropped,
     "Unreliable events and commands that found no room."},
    {"commands", &PlayCounters::commands, "Commands given to the game."},
    {"events", &PlayCounters::events, "Events queued, counted for each recipient."},
    {"spawns_refused", &PlayCounters::spawns_refused, "Spawns that found their kind full."},
    {"shots", &PlayCounters::shots, "Lag-compensated rays cast."},
    {"hits", &PlayCounters::hits, "Those of them that met an entity."},
    {"rewinds_clamped", &PlayCounters::rewinds_clamped, "Presses whose view was moved to the cap."},
    {"rewinds_rejected", &PlayCounters::rewinds_rejected, "Presses whose view was past the cap."},
    {"players_flagged", &PlayCounters::players_flagged, "Players whose views belie their ping."},
    {"desyncs", &PlayCounters::desyncs, "Clients' copies found wrong and resynchronised."},
    {"connections", &PlayCounters::connections, "First connections to a seat."},
    {"reconnections", &PlayCounters::reconnections, "Later connections to a seat."},
    {"address_changes", &PlayCounters::address_changes, "Connections that moved to a new address."},
    {"history_dropped", &PlayCounters::history_dropped,
     "History entries for which a match's journal had no room."},
    {"state_transfers", &PlayCounters::state_transfers,
     "Whole states sent under lockstep and rollback."},
    {"spectator_connections", &PlayCounters::spectators_connected, "Connections by spectators."},
    {"spectator_bytes_encoded", &PlayCounters::spectator_bytes_encoded,
     "Bytes encoded for spectators, once for all of a match's."},
    {"spectator_events_dropped", &PlayCounters::spectator_events_dropped,
     "Events that did not fit a tick of the spectators' picture."},
    {"outbox_messages", &PlayCounters::outbox_messages, "Messages that games posted."},
    {"reels_broken", &PlayCounters::recordings_broken,
     "Recordings broken off because a match's buffer was full."},
});

class Families {
public:
    void counter(const std::string& name, const char* help, Labels labels, double value) {
        add(name + "_total", help, MetricType::Counter, std::move(labels)).counter.value = value;
    }

    void counter(const std::string& name, const char* help, Labels labels, const Counter& value) {
        counter(name, help, std::move(labels), static_cast<double>(value.value()));
    }

    void gauge(const std::string& name, const char* help, Labels labels, std::uint64_t value) {
        add(name, help, MetricType::Gauge, std::move(labels)).gauge.value =
            static_cast<double>(value);
    }

    void histogram(const std::string& name, const char* help, Labels labels,
                   const Histogram& source) {
        auto& histogram = add(name, help, MetricType::Histogram, std::move(labels)).histogram;
        for (std::size_t index = 0; index <= Histogram::bounds.size(); ++index) {
            histogram.sample_count += source.in_bucket(index);
            const double bound = index < Histogram::bounds.size()
                                     ? to_seconds(Histogram::bounds[index])
                                     : std::numeric_limits<double>::infinity();
            histogram.bucket.push_back({histogram.sample_count, bound});
        }
        histogram.sample_sum = to_seconds(source.sum());
    }

    void add(const MetricSample& sample) {
        const Labels labels = sample.result.empty() ? Labels{} : Labels{{"result", sample.result}};
        if (sample.is_counter) {
            counter(sample.name, sample.help, labels, sample.value);
        } else {
            add(sample.name, sample.help, MetricType::Gauge, labels).gauge.value = sample.value;
        }
    }

    std::string text() const {
        const prometheus::TextSerializer serializer;
        return static_cast<const prometheus::Serializer&>(serializer).Serialize(families_);
    }

private:
    ClientMetric& add(const std::string& name, const char* help, MetricType type, Labels labels) {
        auto family = std::ranges::find(families_, name, &prometheus::MetricFamily::name);
        if (family == families_.end()) {
            family = families_.insert(family, {name, help, type, {}});
        }
        family->metric.emplace_back().label = std::move(labels);
        return family->metric.back();
    }

    std::vector<prometheus::MetricFamily> families_;
};

void add_reasons(Families& out, const ClientMetric::Label& shard, const ShardMetrics& metrics) {
    for (int index = 0; index < drop_reason_count; ++index) {
        const auto reason = static_cast<DropReason>(index);
        out.counter("tactus_packets_dropped", "Datagrams and commands dropped, by reason.",
                    {shard, {"reason", std::string(name_of(reason))}},
                    reason == DropReason::oversized ? metrics.transport.oversized
                                                    : metrics.play.drops[index]);
    }
    for (int index = 1; index < disconnect_reason_count; ++index) {
        // Those between these two end no connection: they refuse one, or arise in the client.
        if (index > static_cast<int>(DisconnectReason::protocol_error) &&
            index < static_cast<int>(DisconnectReason::eliminated)) {
            continue;
        }
        out.counter("tactus_disconnects", "Connections ended, by reason.",
                    {shard, {"reason", std::string(name_of(static_cast<DisconnectReason>(index)))}},
                    metrics.play.disconnects[index]);
    }
}

void add_refusals(Families& out, const ClientMetric::Label& shard, const ShardMetrics& metrics) {
    for (int index = 0; index < disconnect_reason_count; ++index) {
        if (const Counter& count = metrics.play.refusals[index]; count.value() > 0) {
            out.counter(
                "tactus_refusals", "Handshakes refused, by reason.",
                {shard, {"reason", std::string(name_of(static_cast<DisconnectReason>(index)))}},
                count);
        }
    }
}

void add_ethernet_drops(Families& out, const ClientMetric::Label& shard,
                        const ShardMetrics& metrics) {
    for (std::size_t index = 0; index < ethernet_drop_names.size(); ++index) {
        out.counter("tactus_frames_dropped", "Frames that DPDK or AF_XDP dropped, by reason.",
                    {shard, {"reason", std::string(ethernet_drop_names[index])}},
                    metrics.transport.ethernet_drops[index]);
    }
}

void add_shard(Families& out, const ShardPool& shard_pool, int index) {
    const ShardMetrics& metrics = shard_pool.metrics(index);
    const ClientMetric::Label shard{"shard", std::to_string(index)};
    out.gauge("tactus_shard_info", "The back end that each shard runs on.",
              {shard, {"backend", std::string(name_of(shard_pool.started(index).backend))}}, 1);
    out.gauge("tactus_matches", "Matches on the shard.", {shard}, metrics.matches.value());
    out.gauge("tactus_players", "Players connected.", {shard}, metrics.players.value());
    out.gauge("tactus_load_per_mille", "Thousandths of the last half second spent awake.", {shard},
              metrics.load_per_mille.value());
    out.gauge("tactus_stretch_level", "How far load has stretched tick intervals; 0 is not at all.",
              {shard}, metrics.stretch_level.value());
    out.counter("tactus_busy_seconds", "Time that the shard spent awake.", {shard},
                static_cast<double>(metrics.busy_nanoseconds.value()) / 1e9);
    out.counter("tactus_packets_received", "Datagrams taken from the network.", {shard},
                metrics.packets_received);
    out.counter("tactus_bytes_received", "Their UDP payload.", {shard}, metrics.bytes_received);
    out.counter("tactus_packets_handed_off", "Datagrams passed to the shard that owns them.",
                {shard}, metrics.packets_handed_off);
    out.counter("tactus_send_failures", "Datagrams that the network would not take.", {shard},
                metrics.transport.send_failures);
    out.counter("tactus_zero_copy_sends", "Datagrams sent from registered buffers.", {shard},
                metrics.transport.zero_copy_sends);
    if (shard_pool.started(index).backend == Backend::dpdk ||
        shard_pool.started(index).backend == Backend::xdp) {
        add_ethernet_drops(out, shard, metrics);
    }
    out.counter("tactus_notices_dropped", "Log lines lost to a full queue.", {shard},
                metrics.notices_dropped);
    out.counter("tactus_tick_overruns", "Ticks that took over 16 ms.", {shard}, metrics.overruns);
    for (const PlayCounter& entry : play_counters) {
        out.counter(std::string("tactus_") + entry.name, entry.help, {shard},
                    metrics.play.*entry.counter);
    }
    add_reasons(out, shard, metrics);
    add_refusals(out, shard, metrics);

    out.histogram("tactus_tick_seconds", "One tick of one match.", {shard}, metrics.tick_time);
    out.histogram("tactus_tick_lateness_seconds", "How long after its time a tick began.", {shard},
                  metrics.tick_lateness);
    for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
        out.histogram(
            "tactus_tick_phase_seconds", "Receive and flush for each wake; the rest for each tick.",
            {shard, {"phase", std::string(phase_names[phase])}}, metrics.phase_time[phase]);
    }
}

void add_nic(Families& out, const NicStatus& nic) {
    out.gauge("tactus_nic_link_up", "1 while the card has a link.", {}, nic.link_up ? 1 : 0);
    out.counter("tactus_nic_missed", "Frames that the card dropped at a full receive ring.", {},
                static_cast<double>(nic.missed));
    out.counter("tactus_nic_starved", "Times that the card found no free buffer.", {},
                static_cast<double>(nic.starved));
}

void add_xdp(Families& out, const XdpLink& xdp, int shards) {
    const XdpStatus status = xdp.status();
    out.gauge("tactus_xdp_info", "Where the XDP filter runs, and whether the driver has zero copy.",
              {{"interface", xdp.interface()},
               {"mode", std::string(name_of(status.mode))},
               {"zero_copy", status.is_zero_copy ? "true" : "false"}},
              1);
    for (std::size_t index = 0; index < xdp_junk_names.size(); ++index) {
        out.counter("tactus_xdp_junk", "Datagrams that the XDP filter dropped, by reason.",
                    {{"reason", std::string(xdp_junk_names[index])}},
                    static_cast<double>(status.junk[index]));
    }
    out.counter("tactus_xdp_passed", "The game's datagrams that the filter left to the kernel.", {},
                static_cast<double>(status.passed));
    for (int shard = 0; shard < shards; ++shard) {
        out.counter("tactus_xdp_socket_sends", "Datagrams sent through the kernel's socket.",
                    {{"shard", std::to_string(shard)}}, xdp.socket_sends(shard));
    }
}

void add_host(Families& families, const ShardPool& shard_pool) {
    for (int shard = 0; shard < shard_pool.shards(); ++shard) {
        add_shard(families, shard_pool, shard);
    }
    if (const std::optional<NicStatus> nic = shard_pool.network().nic_status()) {
        add_nic(families, *nic);
    }
    if (const XdpLink* xdp = shard_pool.network().xdp()) {
        add_xdp(families, *xdp, shard_pool.shards());
    }
}

void add_process(Families& out) {
    timespec cpu{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    out.counter("process_cpu_seconds", "User and system CPU time.", {},
                to_seconds(cpu.tv_sec * 1s + cpu.tv_nsec * 1ns));
    std::uint64_t mapped = 0;
    std::uint64_t resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    out.gauge("process_resident_memory_bytes", "Resident memory.", {},
              resident * sysconf(_SC_PAGESIZE));
    out.counter("tactus_log_lines_dropped", "Lines lost because standard error was not read.", {},
                static_cast<double>(log_lines_dropped()));
}

}  // namespace

std::string prometheus_text(const ShardPool* shard_pool, std::span<const MetricSample> samples) {
    Families families;
    if (shard_pool != nullptr) {
        add_host(families, *shard_pool);
    }
    for (const MetricSample& sample : samples) {
        families.add(sample);
    }
    add_process(families);
    return families.text();
}

}  // namespace tactus::detail
