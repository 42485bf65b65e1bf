// The routes about the host itself.
#pragma once

#include <tactus/control/api/router.hpp>
#include <tactus/control/api/server_status.hpp>
#include <tactus/control/host/matches/host_status.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct AdminRoutes {
    ShardPool& shard_pool;
    HostStatus& status;
    const HostedMaps& maps;
    std::function<std::string()> metrics_text;
    std::function<int()> reload_files;  ///< Returns how many matches it retuned.
    std::function<std::vector<Outage>()> outages;

    HttpResponse readiness() const;
    HttpResponse metrics() const { return {200, "text/plain; version=0.0.4", metrics_text()}; }
    HttpResponse list_maps() const;
    HttpResponse list_games() const;
    HttpResponse list_hosts() const;
    HttpResponse list_shards(const Call& call) const;
    HttpResponse reload() const;
    HttpResponse cordon_or_drain(const Call& call) const;
};

}  // namespace tactus::detail
