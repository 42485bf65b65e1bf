// What the history holds, as plain values. docs/history.md gives the tables that they go into.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tactus/control/storage/history/tags.hpp>
#include <tactus/control/support/wall_time.hpp>
#include <tactus/core/ids.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

enum class MatchState : std::uint8_t { lobby, active, ended, crashed };
inline constexpr std::array<std::string_view, 4> match_state_names{"lobby", "active", "ended",
                                                                   "crashed"};

constexpr bool is_final(MatchState state) {
    return state >= MatchState::ended;
}

struct NewMatch {
    MatchId id;
    std::string map;
    std::string game;
    std::string host;
    std::string zone;
    std::string idempotency_key;  ///< Empty: none.
    std::string request = "{}";   ///< JSON: what was asked for, kept as given.
    Tags tags{};
};

struct MatchRecord : NewMatch {
    MatchState state = MatchState::lobby;
    std::uint32_t epoch = 1;
    int recoveries = 0;

    // As last written, so a second or two old.
    Step step;
    int players = 0;

    WallTime created_at;
    std::optional<WallTime> ended_at;
    std::string end_reason;
    std::string outcome;  ///< JSON, or empty.
    std::string waiting;  ///< Why a persistent world is not running. Empty if it is thought to be.
};

enum class EpochCause : std::uint8_t { migration, recovery };
inline constexpr std::array<std::string_view, 2> epoch_cause_names{"migration", "recovery"};

/// A change of owner.
struct EpochRecord {
    std::uint32_t epoch = 0;
    std::string host;
    Step from_step;
    EpochCause cause = EpochCause::migration;
    WallTime time;
    std::string from_host;
};

/// Where a row stands in its match's history. The writer fills in the epoch and the ordinal.
struct RowKey {
    Step step;
    std::uint32_t epoch = 0;
    std::int64_t ordinal = 0;  ///< Counts the rows of one epoch.

    friend auto operator<=>(const RowKey&, const RowKey&) = default;
};

struct EventRow {
    RowKey key;
    WallTime time;
    std::string type;
    std::string actor;  ///< A player's name, or empty.
    std::string target;
    std::optional<std::array<float, 3>> position;
    std::string metadata;  ///< JSON, or empty.
    bool voided = false;
};

struct SessionRow {
    RowKey key;
    WallTime time;
    std::string change;  ///< joined, disconnected, reconnected or left.
    std::string player;
    Seat seat;
    std::string address;
    std::optional<Step> acknowledged_step;
    std::string reason;
    bool voided = false;
};

struct OutboxRow {
    std::int64_t sequence = 0;  ///< Rises through the match, whatever the epoch.
    Step step;
    WallTime time;
    std::string type;
    std::string player;
    std::string body;  ///< JSON.
};

struct MatchResult {
    MatchState state = MatchState::ended;
    WallTime time;
    std::string reason;
    std::string outcome;  ///< JSON, or empty.
};

/// What one match did between two checkpoints.
struct HistoryBatch {
    MatchId match;
    std::uint32_t epoch = 1;

    Step step;  ///< The checkpoint's step.
    int players = 0;
    bool started = false;  ///< The match has left the lobby.

    /// For a match that must not wait for HistoryStore::create: its row is made if there is none.
    std::optional<NewMatch> opening;

    std::vector<EventRow> events;
    std::vector<SessionRow> sessions;
    std::vector<OutboxRow> messages;
    std::optional<MatchResult> result;
};

/// A match that was written to under an epoch that no longer counts.
struct Superseded {
    MatchId match;
    std::uint32_t written_epoch = 0;

    // The match as the database has it. The epoch is the same if the match was given up as crashed.
    std::uint32_t epoch = 0;
    std::string host;
    MatchState state = MatchState::active;
};

/// An outbox message or a result, as a studio's backend gets it.
struct Delivery : OutboxRow {
    static constexpr std::int64_t result_sequence = -1;

    MatchId match;
    std::int64_t position = 0;  ///< Its place among all deliveries, from 1.

    /// Drawn at random when it was given its position. Zero if release 0.1 gave it that.
    std::int64_t stamp = 0;

    /// The same however often it is delivered: "MATCH:SEQUENCE", or "MATCH:result".
    std::string key() const;
};

}  // namespace tactus::detail
