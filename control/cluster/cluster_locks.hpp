// Locks on names that hold across a cluster: a player who is being seated, a pool that is being
// given a new match. Each is a Redis key, which expires if its holder dies.
#pragma once

#include <tactus/control/cluster/redis.hpp>
#include <tactus/control/support/name_locks.hpp>

namespace tactus::detail {

/// Any thread may call it. Without Redis, as on a lone host, a lock holds within the process.
class ClusterLocks {
public:
    explicit ClusterLocks(Redis* redis) : redis_(redis) {}

    enum class Reach : std::uint8_t {
        process,
        cluster_if_up,  ///< While Redis is away, the process will do.
        cluster,        ///< While Redis is away, it throws a RedisError.
    };

    /// Waits for all the names, until the request's deadline or for 3 s. Then it throws a 503. It
    /// lasts a little past that deadline, after which the request changes nothing.
    class Lock {
    public:
        Lock(ClusterLocks& locks, const std::vector<std::string>& names, Reach reach);
        Lock(const Lock&) = delete;
        ~Lock();

    private:
        bool try_in_redis(const std::vector<std::string>& names);

        Redis* redis_;
        NameLocks::Lock local_;
        RedisCommand release_;  ///< Empty unless Redis has the lock.
    };

private:
    Redis* redis_;
    NameLocks local_;
};

std::string lock_key(const std::string& name);

/// Frees those of the names that were locked with the token.
RedisCommand unlock_command(const std::vector<std::string>& names, const std::string& token);

}  // namespace tactus::detail
