// Live migration: to another shard to even out the load, and to another host for a drain. A match
// is frozen, copied and started there, and only then are its players told. If any of that fails it
// is thawed where it was.
#pragma once

#include <tactus/control/cluster/link.hpp>
#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/host/matches/live_matches.hpp>
#include <tactus/control/host/matches/match_builder.hpp>
#include <tactus/control/host/matches/match_lifecycle.hpp>

namespace tactus::detail {

/// The match is where it was, and running.
class MoveFailed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class ShardMigrator {
public:
    ShardMigrator(const ShardPool& shard_pool, const MatchRegistry& registry,
                  const LiveMatches& matches, const MatchBuilder& builder,
                  MatchLifecycle& lifecycle, ControlCounters& counters)
        : shard_pool_(shard_pool),
          registry_(registry),
          matches_(matches),
          builder_(builder),
          lifecycle_(lifecycle),
          counters_(counters) {}

    /// Throws MoveFailed or NoRoom. Any thread may call it.
    void move(const MatchLock& match, int shard);

    /// Moves one match if the shards' loads have been uneven at this call and the last. For one
    /// thread.
    void balance();

private:
    bool try_to_move(const MatchLock& match, std::unique_ptr<HostedMatch> copy, int shard);

    const ShardPool& shard_pool_;
    const MatchRegistry& registry_;
    const LiveMatches& matches_;
    const MatchBuilder& builder_;
    MatchLifecycle& lifecycle_;
    ControlCounters& counters_;
    bool was_uneven_ = false;
};

class HostMigrator {
public:
    HostMigrator(const MatchRegistry& registry, MatchLifecycle& lifecycle,
                 Checkpointer& checkpointer, ClusterLink& cluster, HistoryStore& history,
                 HistoryWriter& writer, ControlCounters& counters, const HostLease& self)
        : registry_(registry),
          lifecycle_(lifecycle),
          checkpointer_(checkpointer),
          cluster_(cluster),
          history_(history),
          writer_(writer),
          counters_(counters),
          self_(self) {}

    /// Moves the match to the best of `hosts` that has its build and map, which is then counted as
    /// having it. Failing that, a persistent match tries one that has edited the map, and then one
    /// of another build. A host that fails is added to `avoided`. Throws MoveFailed. Any thread may
    /// call it.
    void move(const MatchLock& match, std::span<HostLease> hosts, std::set<std::string>& avoided) {
        move(match, hosts, avoided, Cause::request);
    }

    /// Moves each match that has somewhere to go. The rest play on here, until the next call. For
    /// one thread.
    void drain(FunctionRef<bool()> is_stopping);

private:
    /// A request has a deadline to answer by. A drain can wait for as long as it takes.
    enum class Cause : std::uint8_t { request, drain };

    void move(const MatchLock& match, std::span<HostLease> hosts, std::set<std::string>& avoided,
              Cause cause);
    void clear_the_way(const HostLease& target);
    void hand_over(const MatchLock& match, const HostLease& target);
    std::optional<CloseMessage> cancel_offer(const MatchLock& match);

    const MatchRegistry& registry_;
    MatchLifecycle& lifecycle_;
    Checkpointer& checkpointer_;
    ClusterLink& cluster_;
    HistoryStore& history_;
    HistoryWriter& writer_;
    ControlCounters& counters_;
    const HostLease& self_;
    std::map<std::string, Instant> refused_until_;
};

}  // namespace tactus::detail
