// Stopping a host's matches: its persistent worlds are saved to go on later, and the rest end.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <tactus/control/host/matches/match_lifecycle.hpp>

namespace tactus::detail {

/// For one use, on one thread, once nothing else starts, moves or checkpoints a match.
class Shutdown {
public:
    Shutdown(ShardPool& shard_pool, const MatchRegistry& registry, MatchLifecycle& lifecycle,
             HistoryWriter& writer)
        : shard_pool_(shard_pool), registry_(registry), lifecycle_(lifecycle), writer_(writer) {}

    /// Stops the shards too. Returns a sentence for each thing that could not be saved.
    std::vector<std::string> run();

private:
    void save_world(const MatchLock& world);
    void flush_history();

    ShardPool& shard_pool_;
    const MatchRegistry& registry_;
    MatchLifecycle& lifecycle_;
    HistoryWriter& writer_;
    std::set<MatchId> saved_worlds_;
    std::vector<std::string> losses_;
};

}  // namespace tactus::detail
