// Makes a match in memory, new or from a checkpoint, ready to be given to a shard.
#pragma once

#include <tactus/control/host/matches/hosted_maps.hpp>
#include <tactus/control/storage/checkpoints/checkpoint.hpp>
#include <tactus/control/storage/recordings/recorder.hpp>
#include <tactus/control/support/worker_thread.hpp>
#include <tactus/shard/match_table.hpp>

namespace tactus::detail {

/// Any thread may call it.
class MatchBuilder {
public:
    MatchBuilder(const HostedMaps& maps, const Recorder& recorder)
        : maps_(maps), recorder_(recorder) {}

    /// With an `origin` it is a fork of a recording. Throws an UnfitCheckpoint if that does not
    /// fit.
    std::unique_ptr<HostedMatch> make(MatchId id, const HostedMap& hosted, bool is_endless,
                                      const RecordedCheckpoint* origin);

    /// Throws an UnfitCheckpoint.
    std::unique_ptr<HostedMatch> restore(const SavedMatch& saved, std::uint32_t epoch) const;

private:
    HostedMap map_for(const SavedMatch& saved) const;

    const HostedMaps& maps_;
    const Recorder& recorder_;

    /// The allocator has a heap for each thread, and never gives back a huge page. Made on one
    /// thread, a new match takes the memory that an old one left, whichever thread asked for it.
    WorkerThread thread_{"match-builder"};
};

/// For a match that ends when it empties, even on a map whose matches never do.
MatchSettings with_empty_timeout(MatchSettings settings);

}  // namespace tactus::detail
