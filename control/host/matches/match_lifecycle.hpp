// How a match comes to be this host's and ceases to be: made new, resumed from a checkpoint, or
// lost to a later epoch. The database decides who owns what, and this keeps the host in line with
// it.
#pragma once

#include <variant>

#include <tactus/control/host/matches/host_status.hpp>
#include <tactus/control/support/worker_thread.hpp>

namespace tactus::detail {

/// Another host has the match or is bidding for it, or it is over.
class TakeoverRefused : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class NoRoom : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Any thread may call it. It lets through what the database, Redis and the shards throw.
class MatchLifecycle {
public:
    struct Parts {
        Host& host;
        MatchDirectory& matches;
        HostedMaps& maps;
        Checkpointer& checkpointer;
        HostStatus& status;
        HistoryStore& history;
        HistoryWriter& writer;
        Recorder& recorder;
        CheckpointStore& checkpoints;
        ClusterLink* cluster;
        ControlCounters& counters;
    };

    explicit MatchLifecycle(Parts parts) : parts_(parts) {}

    struct Order {
        HostedMap hosted;
        bool is_endless = false;
        std::string idempotency_key;
        std::string request = "{}";
        const RecordedCheckpoint* origin = nullptr;  ///< To fork from.
    };

    /// The new match, held and not yet secured; or else the one that first came with the key.
    /// Throws NoRoom, or an UnfitCheckpoint for a fork.
    std::variant<MatchLock, MatchRecord> create(const Order& order);

    /// Takes the match over from its owner at `epoch`, and gives its shard. `frozen_at` makes it a
    /// live move, which only the checkpoint of that step will do for. Throws TakeoverRefused,
    /// NoRoom or BadCheckpoint, and then the match is still its owner's.
    int resume(MatchId id, std::uint32_t epoch, std::optional<Step> frozen_at);

    /// Whether it is on its way onto a shard, runs on one, or has lately ended on one.
    bool is_here(MatchId id);

    /// Stops a match that is no longer this host's, and tells its players that.
    void stop_and_redirect(const MatchLock& match_lock, const CloseMessage& close_message);

    /// Gives a match that cannot run its result, and tells those who ask for it here.
    void give_up(const MatchRecord& match, std::string_view reason);

    /// Surrenders the superseded. After a failure that left an owner in doubt, also takes up or
    /// gives up what the database says is this host's and is not running. For one thread.
    void review(Supersessions& supersessions);

    /// Where a match's players should go, now that it is as the database has it.
    static CloseMessage close_message_for(const MatchRecord& match);

private:
    class Underway;

    std::unique_ptr<HostedMatch> restore(const SavedMatch& saved, std::uint32_t epoch) const;
    HostedMap map_for(const SavedMatch& saved) const;
    void claim(const SavedMatch& saved, std::uint32_t epoch, EpochCause cause);
    int take_up(std::unique_ptr<HostedMatch> made);
    void check_superseded(MatchId id, std::uint32_t epoch);
    void audit();

    Parts parts_;
    std::atomic<bool> is_in_doubt_{false};

    std::mutex mutex_;
    std::set<MatchId> underway_;  ///< Being made or resumed.

    /// The allocator has a heap for each thread, and never gives back a huge page. Made on one
    /// thread, a new match takes the memory that an old one left, whichever thread asked for it.
    WorkerThread builder_{"match-builder"};
};

/// For a match that ends when it empties, even on a map whose matches never do.
MatchSettings for_a_while(MatchSettings settings);

}  // namespace tactus::detail
