// What Redis knows of matches: each one's checkpoint and owner, who sits where, and which matches
// have been on a host when it died. All of it expires. docs/cluster.md lists the keys.
#pragma once

#include <tactus/control/cluster/redis.hpp>
#include <tactus/control/cluster/vacancies.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_store.hpp>

namespace tactus::detail {

inline constexpr Duration checkpoint_lifetime = 60s;
/// A persistent world waits for a host, and its checkpoint is newer than its durable copy.
inline constexpr Duration world_checkpoint_lifetime = 7 * 24h;
inline constexpr Duration seat_record_lifetime = 90s;

/// How long a checkpoint stays fenced, unless the process that is taking the match over renews the
/// fence.
inline constexpr Duration fence_time = 3s;

struct SeatRecord {
    std::string player;
    MatchId match;
    Seat seat;  ///< No seat, once the player has left.
};

struct CrashCounts {
    int crashes = 0;  ///< Hosts that died, within a day, inside this match's code.

    /// Hosts that died while running the match and blamed no match, each within a minute of the
    /// last.
    int unexplained = 0;
};

/// Any thread may call it. A call throws a RedisError, unless CheckpointStore says that it does
/// not.
class ReconnectCache final : public CheckpointStore {
public:
    explicit ReconnectCache(Redis& redis);

    std::vector<StoreResult> store(std::span<const PackedCheckpoint> checkpoints) override;
    std::optional<std::string> fence(MatchId match, std::uint32_t epoch) override;
    void unfence(MatchId match) override;

    std::optional<CheckpointLabel> label(MatchId match);

    /// The checkpoint, without fencing it. Empty if there is none.
    std::string peek(MatchId match);

    /// The matches that were stored while the database may have had no row for them.
    std::vector<MatchId> unwritten();
    void note_written(MatchId match);

    /// The persistent worlds that have stored a checkpoint, until each is forgotten.
    std::vector<MatchId> worlds();
    void forget_world(MatchId world);

    /// Stores who sits where, and where there is room. False if Redis is down; if that is already
    /// known, it returns at once.
    bool record(std::span<const SeatRecord> seats, std::span<const Vacancy> vacancies = {});

    /// Where the player may have a seat. Only the match's host knows for sure.
    std::vector<MatchId> matches_of(const std::string& player);

    /// The same for each of the players. A match comes once for each of them that it may have.
    std::vector<MatchId> matches_of_each(std::span<const std::string> players);

    /// Records that the host died inside the match's code.
    void record_crash(MatchId match, const std::string& host);

    /// Starts the match's counts again, now that it has other code or another state.
    void excuse_crashes(MatchId match);

    /// Records that the host died while it ran the match, and returns the match's counts so far.
    CrashCounts note_loss(MatchId match, const std::string& host);

private:
    std::string match_key(MatchId match) const;

    Redis& redis_;
    std::string fence_owner_;  ///< Tells our fences from those of other processes.
};

}  // namespace tactus::detail
