// Decides whether a match that the server makes by itself, on a persistent map, is that map's world
// or only takes the world's overflow.
#pragma once

#include <tactus/control/cluster/cluster_locks.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/host/matches/match_registry.hpp>
#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct FirstWorld {
    const MatchRegistry& registry;
    HistoryStore& history;
    ClusterLink* cluster;  ///< Null on a lone host.
    ClusterLocks& locks;
    const HostLease& self;

    /// Keep it from `plan` until the match is made, so that a map gets one first match.
    ClusterLocks::Lock lock(const std::string& map) const {
        return {locks, {"world:" + map}, ClusterLocks::Reach::cluster_if_up};
    }

    /// The map, with an empty timeout if it has a match already. With `tags`, only a match that has
    /// just those counts. Throws a 503 if one waits for a host, since a new match would be a second
    /// world.
    HostedMap plan(HostedMap hosted, const std::optional<Tags>& tags) const;

private:
    bool has_unended_match(const std::string& map, const std::optional<Tags>& tags) const;
};

}  // namespace tactus::detail
