// What a host's routes share: how a match is described, and what to say when it is not this host's.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/control/api/router.hpp>
#include <tactus/control/cluster/lease.hpp>
#include <tactus/control/host/matches/checkpointer.hpp>
#include <tactus/control/host/matches/host_status.hpp>
#include <tactus/control/host/matches/live_matches.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct MatchAnswers {
    const LiveMatches& matches;
    Checkpointer& checkpointer;
    CheckpointStore& checkpoints;
    WorldCopies& copies;
    HistoryStore& history;
    const HistoryWriter& writer;
    const HostLease& self;
    const HostStatus& status;

    /// Where players reach this host.
    std::vector<PublicAddress> addresses_for(const HttpRequest& request) const;

    Json describe(const Call& call, const MatchSummary& match) const;

    /// For a call about a match that is not running here.
    HttpResponse for_absent(const Call& call) const;

    /// Takes a checkpoint, and throws an HttpError if the match is another host's or may be about
    /// to be. False if it could not be stored for any other reason.
    bool checkpoint_as_owner(const MatchLock& locked) const;

    /// Runs `change` on the match's shard. If that returns true, it goes on as
    /// `checkpoint_as_owner`, with a capture from the same visit.
    MatchSummary change_as_owner(const MatchLock& locked,
                                 FunctionRef<bool(Match&, Instant)> change) const;

    /// The checks of those two, on what became of the checkpoint.
    bool confirm_ownership(const MatchLock& locked, StoreResult storage) const;
};

HttpError taken_over();

}  // namespace tactus::detail
