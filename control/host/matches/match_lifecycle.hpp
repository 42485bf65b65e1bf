// Puts matches on shards and takes them off, and keeps the registry in step.
#pragma once

#include <tactus/control/cluster/lease.hpp>
#include <tactus/control/host/matches/frozen_match.hpp>

namespace tactus::detail {

/// Any thread may call it. A call that needs a shard may throw ShardUnresponsive.
class MatchLifecycle {
public:
    MatchLifecycle(ShardPool& shard_pool, MatchRegistry& registry, Checkpointer& checkpointer,
                   const HostLease& self)
        : shard_pool_(shard_pool), registry_(registry), checkpointer_(checkpointer), self_(self) {}

    /// Runs a `starting` match on the shard with the fewest seats that will take it. False if none
    /// will; then, as when it throws, the match is still `starting`.
    bool launch(const MatchLock& match, std::unique_ptr<HostedMatch> made, Shard::Need need);

    /// Stops the match until the result is destroyed.
    FrozenMatch freeze(const MatchLock& match, Checkpoint kind) {
        return {shard_pool_, registry_, checkpointer_, match, kind};
    }

    /// As `freeze`, just after a tick. The players' wait began at their last snapshot, so a freeze
    /// at any other moment would add up to a tick to it.
    FrozenMatch freeze_for_move(const MatchLock& match);

    /// Runs a copy of a `moving` match on another shard, and sends its players there. False if that
    /// shard will not take it.
    bool replace_with_copy(const MatchLock& match, std::unique_ptr<HostedMatch> copy, int shard);

    /// Stops a match that is no longer this host's, and tells its players that.
    void stop_and_redirect(const MatchLock& match, const CloseMessage& close_message);

    /// Has the first `shards` shards point to the one that runs the match.
    void point_to(const MatchEntry& entry, int shards);

    /// Has every shard say that a match which is not running has crashed.
    void announce_crash(MatchId id);

    /// Has every shard tell the players of a world which is not running to keep trying.
    void announce_wait(const MatchRecord& world);

    /// Ends every match but the persistent worlds, and commits the results. For the thread that
    /// runs the checkpointer's rounds.
    void end_all_but_worlds(DisconnectReason reason);

    /// Frees the matches that the shards have finished with.
    void collect_retired();

private:
    bool offer(MatchEntry& entry, int shard, std::unique_ptr<HostedMatch>& made, Shard::Need need);
    CloseMessage redirect_within_host(const MatchEntry& entry, int shard) const;

    ShardPool& shard_pool_;
    MatchRegistry& registry_;
    Checkpointer& checkpointer_;
    const HostLease& self_;
};

/// Tells a client to ask again where it is, and at its ticket's other routes, until the match is
/// back. It is a redirect to the same place, which the clients of every release follow.
CloseMessage keep_trying(int shard, std::uint32_t epoch);

/// Where the players on that shard should go, now that their match is as the database has it.
CloseMessage close_message_for(const MatchRecord& match, int shard);

}  // namespace tactus::detail
