// The `[cluster]` table of the server's config.
#pragma once

#include <optional>

#include <tactus/control/cluster/redis/url.hpp>
#include <tactus/core/address.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

struct ClusterSettings {
    std::optional<RedisUrl> redis;  ///< None: this is a lone host.
    std::string zone = "default";

    /// Where other members reach this host's API, if not at the address that it listens on.
    std::optional<Address> api;

    Duration lease = 2s;
    Duration checkpoint_interval = 1s;

    /// A match whose host has died, and that no other can take for this long, is given up.
    Duration recovery_timeout = 30s;
};

/// An address at which other members can reach a socket that is bound to `bound`. For a wildcard,
/// that is this machine's address on its route to Redis. If there is no route, an InputError tells
/// the user to give `setting`.
Address reachable_address(const Address& bound, const RedisUrl& redis, std::string_view setting);

}  // namespace tactus::detail
