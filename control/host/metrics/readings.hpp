// The control plane's figures, named for /metrics. docs/metrics.md says what each means.
#pragma once

#include <tactus/control/cluster/lease.hpp>
#include <tactus/control/cluster/tally.hpp>
#include <tactus/control/host/metrics/metrics.hpp>
#include <tactus/control/http/websocket_settings.hpp>
#include <tactus/control/storage/history/upkeep.hpp>
#include <tactus/control/storage/history/writer.hpp>
#include <tactus/control/storage/recordings/settings.hpp>

namespace tactus::detail {

class Readings {
public:
    void add_host(const Tally& tally, const HostLease& self, int stuck_shards);
    void add_coordinator(const Tally& tally, std::span<const HostLease> hosts);
    void add(const Redis& redis);
    void add(const WriterFigures& writer);
    void add(const UpkeepFigures& upkeep);
    void add(const RecorderFigures& recorder);
    void add(const WebSocketCounters& sockets);

    std::span<const Reading> all() const { return readings_; }

private:
    void add_losses(const Tally& tally);
    void count(std::string name, const char* help, std::uint64_t value, std::string result = {});
    void gauge(std::string name, const char* help, std::uint64_t value);

    std::vector<Reading> readings_;
};

}  // namespace tactus::detail
