// An operator's choice of what a world goes on from: an older copy, or an imported one.
#pragma once

#include <tactus/control/storage/worlds/world_copies.hpp>

namespace tactus::detail {

struct WorldReplacement {
    SavedMatch saved;
    CopyReason reason = CopyReason::restore;  ///< Or `import`.
    std::string game;                         ///< For a world that the database does not know.
    /// The lone host that gets the world if a lone host has it now. Empty: the same one.
    std::string lone_host;
    bool is_for_any_host = false;  ///< Even if a lone host has it now.
    /// For an import: as `epoch_began` gave it, in the database that the world came from.
    std::optional<WallTime> epoch_began{};
    /// Whether to go ahead even if the world has had effects since `saved`.
    bool is_forced = false;
};

/// When the world's epoch of that number began, by this database.
WallTime epoch_began(HistoryStore& history, MatchId world, std::uint32_t epoch);

/// Makes it the world's latest copy, under a new epoch, so a host that runs the world stops it and
/// the next one starts from here. The copy that was latest is kept. An import of a world that has
/// ended makes a new one. Returns the world's row. Throws an InputError, with nothing changed, for
/// a restore of a world that has ended, or if an effect would be undone.
MatchRecord replace_world(WorldCopies& copies, WorldReplacement replacement);

}  // namespace tactus::detail
