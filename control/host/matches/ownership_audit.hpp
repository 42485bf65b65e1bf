// Keeps what a host runs in line with what the database says it owns.
#pragma once

#include <tactus/control/host/matches/match_starter.hpp>

namespace tactus::detail {

/// It lets through what the database, Redis and the shards throw.
class OwnershipAudit {
public:
    /// `cache` is null on a lone host.
    OwnershipAudit(MatchRegistry& registry, MatchLifecycle& lifecycle, MatchStarter& starter,
                   WorldCopies& copies, CheckpointStore& checkpoints, ReconnectCache* cache,
                   ControlCounters& counters, const HostLease& self)
        : registry_(registry),
          lifecycle_(lifecycle),
          starter_(starter),
          copies_(copies),
          history_(copies.history()),
          checkpoints_(checkpoints),
          cache_(cache),
          counters_(counters),
          self_(self) {}

    /// Stops each of these matches that really does have a later owner, or a result.
    void stop_superseded(const Supersessions::Noted& noted);

    /// If a failed start has left ownership in doubt: resumes, or else gives up, each match that
    /// the database says is this host's and that is not here.
    void resolve_doubt();

    /// The matches that the database says this host is running, and that it does not have.
    std::vector<MatchRecord> missing_matches() const;

    /// Gives a match that cannot run the result `crashed`, and says so to players who ask here. A
    /// persistent world waits instead.
    void give_up(const MatchRecord& match, const std::string& reason);

    /// Leaves a persistent world for a later try: by this host if it is a lone one, and else by
    /// any.
    void leave_waiting(const MatchRecord& world, const std::string& reason);

private:
    std::optional<MatchRecord> latest_record(MatchId id) const;
    void resume_or_give_up(const MatchRecord& match);

    MatchRegistry& registry_;
    MatchLifecycle& lifecycle_;
    MatchStarter& starter_;
    WorldCopies& copies_;
    HistoryStore& history_;
    CheckpointStore& checkpoints_;
    ReconnectCache* cache_;
    ControlCounters& counters_;
    const HostLease& self_;
};

}  // namespace tactus::detail
