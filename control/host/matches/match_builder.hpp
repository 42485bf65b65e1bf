// Makes a match in memory, new or from a checkpoint, ready to be given to a shard.
#pragma once

#include <tactus/control/host/matches/hosted_maps.hpp>
#include <tactus/control/host/matches/memory_budget.hpp>
#include <tactus/control/host/matches/own_rules.hpp>
#include <tactus/control/storage/checkpoints/checkpoint.hpp>
#include <tactus/control/storage/recordings/recorder.hpp>
#include <tactus/control/support/allocation_meter.hpp>
#include <tactus/control/support/worker_thread.hpp>
#include <tactus/core/function_ref.hpp>
#include <tactus/shard/match_table.hpp>

namespace tactus::detail {

/// A match's own rules do not fit its game or its map.
class BadRules : public UnfitCheckpoint {
public:
    using UnfitCheckpoint::UnfitCheckpoint;
};

/// Any thread may call it. Whatever makes something throws NoRoom if there is no memory for it.
class MatchBuilder {
public:
    MatchBuilder(const HostedMaps& maps, const Recorder& recorder, MemoryBudget& memory,
                 Duration capture_interval)
        : maps_(maps), recorder_(recorder), memory_(memory), capture_interval_(capture_interval) {}

    /// With an `origin` it is a fork of a recording. Throws an UnfitCheckpoint if that does not
    /// fit, or BadRules.
    std::unique_ptr<HostedMatch> make(MatchId id, const HostedMap& hosted, bool is_endless,
                                      int fill_to, const RecordedCheckpoint* origin,
                                      const MatchOptions& options);

    /// The version of its map that a saved match goes on in. Throws an UnfitCheckpoint.
    HostedMap map_for(const SavedMatch& saved) const;

    /// `map` is from `map_for`. Its journal goes on after `last_sequence`, if that is later than
    /// the checkpoint's. Throws an UnfitCheckpoint.
    std::unique_ptr<HostedMatch> restore(const SavedMatch& saved, const HostedMap& map,
                                         std::uint32_t epoch,
                                         std::uint64_t last_sequence = 0) const;

    /// The build that `restore` would run it on. Throws an UnfitCheckpoint.
    std::uint64_t build_for(const SavedMatch& saved) const {
        return map_for(saved).map->game().build_id;
    }

    /// An empty twin of a running match, for a move between shards.
    std::unique_ptr<HostedMatch> make_copy(const MatchPlan& plan, std::size_t state_bytes) const;

    /// For a running match that has had none.
    std::unique_ptr<Spectators> make_spectators(MatchId id, const HostedMap& hosted) const;

    /// Call it often, from one thread. Now and then it returns ended matches' memory to the system.
    void give_back_memory(Instant now);

private:
    /// `extra_bytes` must fit as well, and are not charged.
    std::unique_ptr<HostedMatch> allocate(const MatchPlan& plan,
                                          std::int64_t extra_bytes = 0) const;

    /// Runs `build` if what it was last known to take fits, and gives what it did take. `build` may
    /// add to the `extra_bytes` that must fit as well.
    std::int64_t admit(
        const Map& map, MemoryBudget::Part part, std::int64_t extra_bytes,
        FunctionRef<std::int64_t(const AllocationMeter&, std::int64_t& extra_bytes)> build) const;

    /// As `allocate`, on a map that has the rules in place of the plan's. A copy of the map that
    /// has to be made is charged to the match.
    std::unique_ptr<HostedMatch> allocate_with_rules(MatchPlan plan,
                                                     const std::string& rules) const;

    const HostedMaps& maps_;
    const Recorder& recorder_;
    MemoryBudget& memory_;
    Duration capture_interval_;
    Instant give_back_due_;
    std::int64_t kept_before_ = 0;
    mutable OwnRulesCache own_rules_;

    /// The allocator has a heap for each thread. Made on one thread, a new match takes the memory
    /// that an old one left, whichever thread asked for it.
    /// It also keeps two requests from being given the same room.
    mutable WorkerThread thread_{"match-builder"};
};

/// For a match that ends when it empties, even on a map whose matches never do.
MatchSettings with_empty_timeout(MatchSettings settings);

}  // namespace tactus::detail
