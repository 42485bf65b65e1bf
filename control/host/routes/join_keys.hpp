// The idempotency keys of recent joins, and the match that each led to: in Redis, or else in a lone
// host's memory.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include <tactus/control/cluster/redis.hpp>
#include <tactus/core/ids.hpp>

namespace tactus::detail {

/// Five times as long as a ticket waits to be used, by default.
inline constexpr Duration join_key_lifetime = 10min;

/// Any thread may call it. Each call may throw a RedisError.
class JoinKeys {
public:
    /// `redis` is null on a lone host.
    explicit JoinKeys(Redis* redis) : redis_(redis) {}

    struct Join {
        MatchId match;
        std::string fingerprint;
    };

    std::optional<Join> find(const std::string& key, Instant now);
    void add(const std::string& key, const Join& join, Instant now);

private:
    Redis* redis_;
    std::mutex mutex_;
    std::map<std::string, Join> joins_;
    std::deque<std::pair<Instant, std::string>> expiries_;  ///< Soonest first.
};

}  // namespace tactus::detail
