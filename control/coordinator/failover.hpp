// Finds the matches whose host has lost its lease, and has other hosts resume them. Any number of
// coordinators may do so at once: the database grants each epoch to one host only.
#pragma once

#include <functional>

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/cluster/host_directory.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

/// Says when a missing lease means a missing host. After an outage of Redis every lease is missing,
/// and the hosts get two lease periods to renew theirs. Any thread may call it.
class OutageGrace {
public:
    OutageGrace(Duration lease, Instant now)
        : lease_(lease), last_heard_(now), steady_since_(now) {}

    /// Call it after each try to renew our own lease. `was_intact` is whether Redis answered and
    /// still had it, and `failures` is Redis::failure_count.
    void note_renewal(bool was_intact, std::uint64_t failures, Instant now);

    bool is_over(std::uint64_t failures, Instant now) const;

private:
    Duration lease_;
    mutable std::mutex mutex_;
    std::uint64_t failures_ = 0;
    Instant last_heard_;
    Instant steady_since_;
};

/// For one thread.
class Failover {
public:
    Failover(ClusterLink& cluster, HostDirectory& directory, HistoryStore& history,
             const OutageGrace& grace, std::function<void()> renew_own_lease, Duration patience,
             ControlCounters& counters)
        : cluster_(cluster),
          directory_(directory),
          history_(history),
          grace_(grace),
          renew_own_lease_(std::move(renew_own_lease)),
          patience_(patience),
          counters_(counters) {}

    /// Looks for orphaned matches once, and tries to recover each. Throws if Redis or the database
    /// is away.
    void sweep();

private:
    struct Orphan {
        MatchRecord match;
        Instant since;
        bool is_settled = false;
    };

    /// A match made while the database was away has its row only in its host and its checkpoint.
    void write_missing_rows();

    std::vector<MatchRecord> find_orphans();
    bool recover(const Orphan& orphan);

    /// True if the match has its result now.
    bool give_up(const MatchRecord& match, std::string_view reason);

    bool still_answers(const std::string& host);
    bool may_act() const;

    ClusterLink& cluster_;
    HostDirectory& directory_;
    HistoryStore& history_;
    const OutageGrace& grace_;
    std::function<void()> renew_own_lease_;  ///< Reports its result to `grace_`.
    Duration patience_;
    ControlCounters& counters_;
    std::map<std::pair<MatchId, std::uint32_t>, Instant> waiting_;  ///< By match and epoch.

    // What this sweep has learnt of hosts, so that a host that has hung costs one wait and not one
    // for each match.
    std::mutex mutex_;
    std::map<std::string, bool> answers_;
    std::set<std::string> unreachable_;
};

}  // namespace tactus::detail
