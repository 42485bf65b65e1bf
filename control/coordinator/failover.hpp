// Finds the matches whose host has lost its lease, and has other hosts resume them. Any number of
// coordinators may do so at once: the database grants each epoch to one host only.
#pragma once

#include <functional>

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/cluster/host_directory.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/storage/worlds/world_copies.hpp>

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
    Failover(ClusterLink& cluster, HostDirectory& directory, WorldCopies& copies,
             const OutageGrace& grace, std::function<void()> renew_own_lease, Duration patience,
             ControlCounters& counters)
        : cluster_(cluster),
          directory_(directory),
          copies_(copies),
          history_(copies.history()),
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
        /// The hosts that could not restore its checkpoint, and what the last of them said. Each
        /// try costs a host a restore, so they are not asked again until `retry_at`.
        std::set<std::string> unfit_hosts{};
        std::string unfit_reason{};
        Instant retry_at{};
    };

    enum class Offer : std::uint8_t {
        taken,
        contested,  ///< Another takeover got there first. The next sweep will see how it went.
        declined,   ///< For now: a host was full, or did not answer.
        exhausted,  ///< Every host that fits the request, if any, found the checkpoint unfit.
    };

    /// A match made while the database was away has its row only in its host and its checkpoint.
    void write_missing_rows();

    /// A database that is new, or from a backup, may lack worlds whose checkpoints Redis still has.
    void write_lost_worlds();

    std::vector<MatchRecord> find_orphans();

    // Each is true if the match is running again, or has its result.
    bool recover(Orphan& orphan);
    bool recover_match(Orphan& orphan, const CheckpointLabel& label);
    bool recover_world(Orphan& orphan, const std::optional<CheckpointLabel>& label,
                       const std::optional<CopyLabel>& copy);

    /// Asks each host that fits to resume the match, until one does.
    Offer offer(Orphan& orphan, PlacementRequest& wanted);
    /// Counts the loss of the match's host against it. Empty unless it is now quarantined.
    std::string_view why_quarantined(const MatchRecord& match);

    /// True if the match has its result now.
    bool give_up(const MatchRecord& match, std::string_view reason);

    bool still_answers(const std::string& host);
    bool may_act() const;

    ClusterLink& cluster_;
    HostDirectory& directory_;
    WorldCopies& copies_;
    HistoryStore& history_;
    const OutageGrace& grace_;
    std::function<void()> renew_own_lease_;  ///< Reports its result to `grace_`.
    Duration patience_;
    ControlCounters& counters_;
    std::map<std::pair<MatchId, std::uint32_t>, Orphan> waiting_;  ///< By match and epoch.
    Instant lost_worlds_due_;

    // What this sweep has learnt of hosts, so that a host that has hung costs one wait and not one
    // for each match.
    std::mutex mutex_;
    std::map<std::string, bool> answers_;
    std::set<std::string> unreachable_;
};

}  // namespace tactus::detail
