// Which Redis server has each key: the only one, the master that the sentinels name, or the one
// that has the key's slot in a cluster.
#pragma once

#include <set>

#include <tactus/control/cluster/redis/connections.hpp>
#include <tactus/control/support/periodic_thread.hpp>

namespace tactus::detail {

/// Of the command's first key.
int redis_slot_of(const RedisCommand& command);

/// Any thread may call it. With sentinels or a cluster, a thread of its own keeps it up to date.
class RedisTopology {
public:
    RedisTopology(const RedisUrl& url, Duration timeout);

    /// Throws a RedisError if it has yet to find out.
    RedisServer server_for(const RedisCommand& command);

    /// As far as it has found out. None for a single server.
    std::set<RedisServer> masters() const { return masters_in(slots()); }

    /// A cluster has answered MOVED.
    void move_slot(int slot, const RedisServer& server);

    /// Rises whenever some member may have been unable to write where this one reads: a master was
    /// replaced, or one of a cluster's masters did not answer.
    std::uint64_t disturbances() const { return disturbances_; }

private:
    /// By each range's first slot. A range lasts until the next.
    using Slots = std::map<int, RedisServer>;

    static std::set<RedisServer> masters_in(const Slots& slots);

    void refresh();
    Slots ask_sentinels();
    Slots ask_cluster();
    Slots read_slots(const RedisServer& node);
    Slots slots() const;

    RedisUrl url_;
    RedisConnections connections_;
    std::mutex refreshing_;
    std::int64_t sentinel_epoch_ = 0;
    std::set<RedisServer> cluster_nodes_;  ///< With the replicas, which may outlive every master.
    mutable std::mutex mutex_;
    Slots slots_;
    std::atomic<std::uint64_t> disturbances_{0};
    std::optional<PeriodicThread> thread_;
};

}  // namespace tactus::detail
