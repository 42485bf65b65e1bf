// The persistent worlds in the database: their durable copies, and why any of them is not running.
#pragma once

#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/storage/worlds/settings.hpp>
#include <tactus/control/storage/worlds/world_copy.hpp>

namespace tactus::detail {

/// The owner of a world that any host may take.
inline constexpr std::string_view no_host = "none";

/// A lone host's id is this, and then its data folder's name.
inline constexpr std::string_view lone_host_prefix = "lone/";

/// Any thread may call it. Each call may throw a DatabaseError.
class WorldCopies {
public:
    WorldCopies(HistoryStore& history, WorldSettings settings)
        : history_(history), settings_(settings) {}

    /// Adds a copy from the world's host, and removes those that are no longer kept. False if the
    /// world has ended or has a later epoch. `row` is for a database that has lost the match.
    bool add(const NewCopy& copy, const NewMatch& row);

    /// As HistoryStore::claim. With the claim, `from` becomes the latest copy, so the messages in
    /// its unwritten history may go out at once.
    ClaimResult claim(const Claim& claim, const NewCopy& from);

    /// Newest first.
    std::vector<CopyLabel> labels(MatchId world, std::size_t limit = 1000);
    std::optional<CopyLabel> latest(MatchId world);

    /// The packed checkpoint. None if there is no such copy, or no longer.
    std::optional<std::string> read(MatchId world, std::int64_t number);

    /// No outbox message of the world has a later sequence number, whichever copy it goes on from.
    std::uint64_t last_sequence(MatchId world);

    /// Whether the match has had a copy, or has waited.
    bool is_world(MatchId match);

    /// The worlds that have not ended, or with `with_ended` all of them, oldest first.
    std::vector<MatchRecord> worlds(bool with_ended = false);

    /// Records and logs why the world is not running, if that is news. With `disowns`, any host may
    /// then take it. It does nothing if the world has another epoch by now.
    void note_waiting(const MatchRecord& world, const std::string& reason, bool disowns = false);

    const WorldSettings& settings() const { return settings_; }
    HistoryStore& history() { return history_; }

private:
    HistoryStore& history_;
    WorldSettings settings_;
};

}  // namespace tactus::detail
