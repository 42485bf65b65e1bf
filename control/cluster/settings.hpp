// The `[cluster]` table of the server's config.
#pragma once

#include <optional>

#include <tactus/control/cluster/redis.hpp>
#include <tactus/core/address.hpp>

namespace tactus::detail {

struct ClusterSettings {
    std::optional<RedisUrl> redis;  ///< None: this is a lone host.
    std::string zone = "default";

    /// Where other members reach this host's API, if not at the address that it listens on.
    std::optional<Address> api;

    Duration lease = 2s;
    Duration checkpoint_interval = 1s;

    /// A match whose host has died, and that no other can take for this long, is given up.
    Duration recovery_patience = 30s;
};

/// The address itself, unless it stands for every interface. Then it is the one by which this
/// machine reaches Redis; an InputError says to give `setting` if there is none.
Address reachable_address(const Address& bound, const RedisUrl& redis, std::string_view setting);

}  // namespace tactus::detail
