// How a match comes to be this host's: made new, or taken over from its checkpoint. The database
// decides who owns each match, so it is asked before any shard is given one.
#pragma once

#include <tactus/control/host/matches/match_builder.hpp>
#include <tactus/control/host/matches/match_lifecycle.hpp>
#include <tactus/control/storage/worlds/migration_attempt.hpp>
#include <tactus/control/storage/worlds/newest_save.hpp>

namespace tactus::detail {

/// Another host has the match or is taking it over, or it is over.
class TakeoverRefused : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Any thread may call it. It lets through what the database, Redis and the shards throw.
class MatchStarter {
public:
    MatchStarter(MatchRegistry& registry, MatchBuilder& builder, MatchLifecycle& lifecycle,
                 Checkpointer& checkpointer, WorldCopies& copies, HistoryWriter& writer,
                 CheckpointStore& checkpoints, ControlCounters& counters, const HostLease& self,
                 bool is_lone)
        : registry_(registry),
          builder_(builder),
          lifecycle_(lifecycle),
          checkpointer_(checkpointer),
          copies_(copies),
          history_(copies.history()),
          writer_(writer),
          checkpoints_(checkpoints),
          counters_(counters),
          self_(self),
          is_lone_(is_lone) {}

    struct Order {
        HostedMap hosted;
        bool is_endless = false;
        std::string idempotency_key;
        std::string request = "{}";
        const RecordedCheckpoint* origin = nullptr;  ///< To fork from.
        std::optional<int> fill_to{};                ///< None: as the map says.
        MatchOptions options{};
    };

    /// The new match, locked and with no checkpoint yet; or else the one that first came with the
    /// key. Throws NoRoom, BadRules, or an UnfitCheckpoint for a fork.
    std::variant<MatchLock, MatchRecord> create(const Order& order);

    /// Takes the match over from its owner at `epoch`, and gives its shard. `frozen_at` makes it a
    /// live move, which needs the checkpoint of that very step. Otherwise a persistent world goes
    /// on from its durable copy, if that is newer. Throws TakeoverRefused, NoRoom or BadCheckpoint,
    /// and then the match is still its owner's.
    int resume(MatchId id, std::uint32_t epoch, std::optional<Step> frozen_at);

    /// Restores the save in memory and throws it away. It throws what `resume` would.
    void rehearse(const Save& save);

    /// While it is set, no persistent world is made, since it could be its map's second.
    std::atomic<bool>& may_have_unknown_worlds() { return may_have_unknown_worlds_; }

    /// Set when a start fails at a point where the database may already name this host as the
    /// owner. Whoever then checks the database clears it.
    std::atomic<bool>& is_ownership_in_doubt() { return is_ownership_in_doubt_; }

private:
    class Attempt;

    /// Null unless the save is of a world, and this host has another build of its game.
    std::unique_ptr<MigrationAttempt> begin_migration(const SavedMatch& saved);
    std::uint64_t last_used_sequence(const Save& save);
    void take_ownership(const Claim& claim, Save& save, HostedMatch* made);
    void launch_restored(const MatchLock& match, std::unique_ptr<HostedMatch> made);

    MatchRegistry& registry_;
    MatchBuilder& builder_;
    MatchLifecycle& lifecycle_;
    Checkpointer& checkpointer_;
    WorldCopies& copies_;
    HistoryStore& history_;
    HistoryWriter& writer_;
    CheckpointStore& checkpoints_;
    ControlCounters& counters_;
    const HostLease& self_;
    bool is_lone_;
    std::atomic<bool> is_ownership_in_doubt_{false};
    std::atomic<bool> may_have_unknown_worlds_{false};
};

}  // namespace tactus::detail
