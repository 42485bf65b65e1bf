// The one record of which matches this host has, what state each is in, and on which shard. It
// also remembers those that have lately ended. It calls no shard, database or Redis.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include <tactus/control/host/matches/match_entry.hpp>

namespace tactus::detail {

struct MatchSummary {
    MatchId id;
    std::shared_ptr<const Map> map;
    std::uint32_t epoch = 1;
    int shard = 0;
    Match::Status status = Match::Status::lobby;
    int players = 0;  ///< Connected.
    int seats_taken = 0;
    int bots = 0;
    int spectators = 0;
    Step step;
    Duration interval{};
    TickReason tick_reason = TickReason::fixed;
    int open_seats = 0;
    bool is_persistent = false;
    std::shared_ptr<const MatchOptions> options{};

    /// Runs on the match's shard, so it touches only plain fields.
    void refresh(const Match& match);
};

/// Any thread may call it. A call that takes a MatchEntry needs the caller to have its lock.
class MatchRegistry {
public:
    explicit MatchRegistry(int shards) : seats_by_shard_(shards), entries_by_shard_(shards) {}

    /// Enters a match as `starting`. False if the host already has it. If another thread is moving
    /// it away, this waits to see whether it goes.
    MatchLock add(MatchId id);

    /// Null if the host has no such match. Without its lock, only its atomic members may be used.
    std::shared_ptr<MatchEntry> find(MatchId id) const;

    /// Waits for the match. False if it is not here, or has not yet been given a shard.
    MatchLock lock(MatchId id) const;

    /// The change must be one that HostedState shows. A match that is `gone` is forgotten.
    void set_state(MatchEntry& entry, HostedState state);

    /// Counts the match's seats against that shard, in place of any other.
    void assign_shard(MatchEntry& entry, int shard);

    /// The same for whichever of `untried` has the fewest seats, which is taken off the list.
    void assign_emptiest_shard(MatchEntry& entry, std::vector<int>& untried);

    /// For a match that is `ending`, once it has left its shard. Its last state is remembered.
    void retire(const Match& match);

    /// In any state, or lately ended.
    bool contains(MatchId id) const;

    /// The id, map, epoch and shard of a match that has started; all of one that has lately ended.
    std::optional<MatchSummary> summary(MatchId id) const;

    /// The same for those on a shard that pass the filter, by rising id, from the first after
    /// `after`. The filter may read only what never changes in an entry.
    using Filter = std::function<bool(const MatchEntry&)>;
    std::vector<MatchSummary> page(MatchId after, std::size_t limit,
                                   const Filter& filter = {}) const;

    /// Those that are running, frozen or moving.
    std::vector<std::shared_ptr<MatchEntry>> live() const;
    std::vector<std::shared_ptr<MatchEntry>> live_on(int shard) const;
    int live_count() const;

    /// In all the matches that have a shard.
    int seats() const;

private:
    /// Ended matches past this many are forgotten, oldest first.
    static constexpr std::size_t ended_kept = 10'000;

    // The caller has `mutex_`.
    void count_seats(MatchEntry& entry, int shard);
    void leave_shard(const MatchEntry& entry);
    void change_state(MatchEntry& entry, HostedState state);

    mutable std::mutex mutex_;
    std::map<MatchId, std::shared_ptr<MatchEntry>> entries_;
    int live_count_ = 0;
    std::vector<int> seats_by_shard_;
    std::vector<std::vector<std::shared_ptr<MatchEntry>>> entries_by_shard_;
    std::map<MatchId, MatchSummary> ended_;
    std::deque<MatchId> ended_order_;
};

}  // namespace tactus::detail
