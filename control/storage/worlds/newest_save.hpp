// Chooses what a match goes on from: its checkpoint, or for a persistent world perhaps a durable
// copy.
#pragma once

#include <tactus/control/storage/worlds/world_copies.hpp>

namespace tactus::detail {

struct Save {
    SavedMatch saved;
    std::string packed;
    std::int64_t copy = 0;  ///< The durable copy's number. Zero for the checkpoint.
    /// The latest epoch in the checkpoint or the copy, whichever was chosen. Clients have seen it.
    std::uint32_t last_epoch = 0;
    /// Why the checkpoint was passed over, if it is corrupt.
    std::string checkpoint_fault{};
};

/// Throws a BadCheckpoint if the bytes are corrupt, newer or of another match.
Save unpack_save(MatchId match, std::string packed);

/// The later of `checkpoint` and the match's latest copy. Throws a BadCheckpoint if neither will
/// do.
Save newest_save(MatchId match, const std::optional<std::string>& checkpoint, WorldCopies& copies);

}  // namespace tactus::detail
