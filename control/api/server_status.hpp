// GET /v1/status: what is amiss at present, as one host or coordinator sees it.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/control/cluster/host_directory.hpp>
#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

struct Outage {
    std::string_view of;  ///< "redis", "database", "shards" or "worlds".
    std::string detail;
};

/// Those of Redis, which is null on a lone host, and of the database. It asks the database, and
/// waits two seconds at most.
std::vector<Outage> dependency_outages(const Redis* redis, HistoryStore& history);

/// `directory` is null on a host.
HttpResponse describe_status(std::span<const Outage> outages, const HostDirectory* directory);

}  // namespace tactus::detail
