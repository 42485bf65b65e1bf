// The control plane's figures, named for /metrics. docs/metrics.md says what each means.
#pragma once

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/cluster/lease.hpp>
#include <tactus/control/host/host_uploads.hpp>
#include <tactus/control/host/metrics/metrics.hpp>
#include <tactus/control/http/tls/live_tls.hpp>
#include <tactus/control/http/tunnel.hpp>
#include <tactus/control/storage/history/maintenance.hpp>
#include <tactus/control/storage/history/writer.hpp>
#include <tactus/control/storage/recordings/settings.hpp>

namespace tactus::detail {

class MetricSamples {
public:
    void add_host(const ControlCounters& counters, const HostLease& self, int stuck_shards);
    void add_coordinator(const ControlCounters& counters, std::span<const HostLease> hosts);
    void add(const Redis& redis);
    void add(const WriterFigures& writer);
    void add(const MaintenanceFigures& maintenance);
    void add(const RecorderFigures& recorder);
    void add(const StorageFigures& storage);

    // Each adds nothing if its feature is off.
    void add(const LiveTls& tls);
    void add_websockets(const TunnelGroups& groups);
    void add_webtransport(const TunnelGroups& groups);

    std::span<const MetricSample> all() const { return samples_; }

private:
    void add_tunnel_packets(const std::string& prefix, const TunnelGroups& groups);
    void add_losses(const ControlCounters& counters);
    void count(std::string name, const char* help, std::uint64_t value, std::string result = {});
    void gauge(std::string name, const char* help, std::uint64_t value);

    std::vector<MetricSample> samples_;
};

}  // namespace tactus::detail
