// Reaches a host's matches on their shards, which have the last word on their seats and state.
#pragma once

#include <tactus/control/host/matches/hosted_maps.hpp>
#include <tactus/control/host/matches/match_registry.hpp>
#include <tactus/shard/shard_pool.hpp>

namespace tactus::detail {

struct PlayerSummary {
    Seat seat;
    Team team = 0;  ///< The game's, or the ticket's until the game has heard of them.
    Occupant occupant;
    Address address;
    Duration round_trip{};
    float loss = 0;
    float bytes_per_second = 0;  ///< Toward the player, with network headers.
    std::uint32_t throttled_to_kbit = 0;
    Duration snapshot_interval{};
    Duration queue{};
};

/// Any thread may call it. A call may throw ShardUnresponsive.
class LiveMatches {
public:
    LiveMatches(ShardPool& shard_pool, const MatchRegistry& registry)
        : shard_pool_(shard_pool), registry_(registry) {}

    /// Runs `work` on the match's shard if the match is still there, and gives its state after.
    /// None if there is no such match. Work that changes the match needs its MatchLock.
    std::optional<MatchSummary> visit(MatchId id,
                                      FunctionRef<void(Match&, Instant now)> work) const;
    std::optional<MatchSummary> find(MatchId id) const;

    /// Those still on a shard, by rising id, from the first after `after`.
    std::vector<MatchSummary> list(MatchId after, std::size_t limit,
                                   const MatchRegistry::Filter& filter = {}) const;

    /// Runs `look` on each match of a page that is still running, in one visit to each shard.
    void each_of(std::span<MatchSummary> page, FunctionRef<void(MatchSummary&, Match&)> look) const;

    std::vector<PlayerSummary> players(const MatchSummary& summary) const;

    /// Gives each running match the tuning that its map now has. Returns how many there were.
    int retune(const MapsByName& maps) const;

private:
    ShardPool& shard_pool_;
    const MatchRegistry& registry_;
};

}  // namespace tactus::detail
