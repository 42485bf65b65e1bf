// The connections through which a host or a coordinator reaches the rest of its cluster.
#pragma once

#include <tactus/control/cluster/lease.hpp>
#include <tactus/control/cluster/peers.hpp>
#include <tactus/control/cluster/reconnect_cache.hpp>
#include <tactus/control/cluster/settings.hpp>

namespace tactus::detail {

struct ClusterLink {
    ClusterLink(const ClusterSettings& settings, const LiveKeys& keys, const LiveTls& tls)
        : redis(settings.redis.value()),
          leases(redis, settings.lease),
          cache(redis),
          peers(keys, tls) {}

    Redis redis;
    Leases leases;
    ReconnectCache cache;
    Peers peers;
};

}  // namespace tactus::detail
