// Live migration: to another shard to even out the load, and to another host for a drain. A match
// is frozen, copied and started there, and only then are its players told. If any of that fails it
// is thawed where it was.
#pragma once

#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/host/matches/match_lifecycle.hpp>

namespace tactus::detail {

/// The match is where it was, and running.
class MoveFailed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Any thread may call it, but for `drain` and `balance`, which are for one.
class Migrator {
public:
    Migrator(MatchLifecycle::Parts parts, MatchLifecycle& lifecycle)
        : parts_(parts), lifecycle_(lifecycle) {}

    // Each throws MoveFailed.
    void to_shard(const MatchLock& match_lock, int shard);

    /// To the best of `hosts` that has its build and map, which is then counted as having it.
    /// Failing that, a persistent match tries one that has edited the map.
    void to_host(const MatchLock& match_lock, std::span<HostLease> hosts,
                 std::set<std::string>& avoided);

    /// Moves each match that has somewhere to go. The rest play on here, until the next call.
    void drain(const std::atomic<bool>& is_stopping);

    /// Moves one match if the shards' loads have been uneven at this call and the last.
    void balance();

private:
    void hand_over(const MatchLock& match_lock, const HostLease& target);
    std::optional<CloseMessage> call_off(const MatchLock& match_lock);

    MatchLifecycle::Parts parts_;
    MatchLifecycle& lifecycle_;
    bool was_uneven_ = false;
    std::map<std::string, Instant> refused_until_;
};

}  // namespace tactus::detail
