// The routes that change a running match. Each is given the match's lock.
#pragma once

#include <tactus/control/host/matches/migrator.hpp>
#include <tactus/control/host/routes/match_answers.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct ChangeRoutes {
    const MatchAnswers& answers;
    const LiveMatches& matches;
    Checkpointer& checkpointer;
    ShardMigrator& shard_migrator;
    HostMigrator* host_migrator;  ///< Null on a lone host, as is `cluster`.
    ClusterLink* cluster;
    HistoryStore& history;
    const HostLease& self;

    HttpResponse end_match(const Call& call, const MatchLock& locked) const;
    HttpResponse kick(const Call& call, const MatchLock& locked) const;
    HttpResponse command(const Call& call, const MatchLock& locked) const;
    HttpResponse move(const Call& call, const MatchLock& locked) const;

private:
    /// Takes a checkpoint, and answers for a command that the match has been given.
    HttpResponse store_command(const MatchLock& locked, Step after_step) const;
};

}  // namespace tactus::detail
