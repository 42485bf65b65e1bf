// A persistent world's checkpoint as the database keeps it. docs/backups.md says when one is made.
#pragma once

#include <array>
#include <string>

#include <tactus/control/storage/checkpoints/checkpoint.hpp>

namespace tactus::detail {

/// The database has the names, so they never change.
enum class CopyReason : std::uint8_t {
    effect,  ///< An outbox message or a traveller waits for it. It is kept only until the next
             ///< copy.
    periodic,
    hourly,  ///< A periodic copy that is kept for longer.
    daily,
    stop,
    takeover,  ///< What a host resumed the world from.
    before_migration,
    before_restore,
    restore,
    import,
};

inline constexpr std::array<std::string_view, 10> copy_reason_names{
    "effect",   "periodic",         "hourly",         "daily",   "stop",
    "takeover", "before_migration", "before_restore", "restore", "import"};

constexpr std::string_view name_of(CopyReason reason) {
    return copy_reason_names[static_cast<int>(reason)];
}

/// An operator chose this copy for the world to go on from.
constexpr bool is_by_operator(CopyReason reason) {
    return reason == CopyReason::restore || reason == CopyReason::import;
}

/// A place in a world's history. Steps repeat after a recovery, but then the epoch is later.
struct WorldMoment {
    std::uint32_t epoch = 0;
    Step step;

    friend auto operator<=>(const WorldMoment&, const WorldMoment&) = default;
};

/// What can be known of a copy without reading its checkpoint.
struct CopyLabel {
    std::int64_t number = 0;  ///< Rises with each copy of a world, from 1.
    CopyReason reason = CopyReason::periodic;
    /// For a takeover, the epoch that began from the checkpoint.
    WorldMoment moment;
    WallTime time;  ///< When it was saved, or when an operator chose it.
    std::string map;
    std::uint64_t build = 0;
    std::uint64_t map_hash = 0;
    std::int64_t bytes = 0;

    /// Whether the world goes on from this copy rather than from that checkpoint. An operator's
    /// choice counts even in a database from a backup, whose epochs are behind.
    bool supersedes(WorldMoment checkpoint, WallTime saved_at) const {
        return moment > checkpoint || (is_by_operator(reason) && time > saved_at);
    }
};

struct NewCopy {
    static NewCopy of(const SavedMatch& saved, std::string packed, CopyReason reason) {
        return {saved.match,
                {0,
                 reason,
                 {saved.epoch, saved.step},
                 saved.time,
                 saved.map,
                 saved.build,
                 saved.map_hash},
                std::move(packed)};
    }

    MatchId match;
    CopyLabel label;
    std::string packed;
    std::uint64_t sequence = 0;  ///< Of the last entry in the match's journal.
    /// It is the first copy with something that the outside may act on: an outbox message, or a
    /// traveller's coming or going. Going back past it would undo that in the world alone.
    bool has_effects = false;
};

}  // namespace tactus::detail
