// A persistent world's checkpoint as JSON, for an operator to read, edit and put back. Neither way
// needs the game. docs/checkpoints.md has the format.
#pragma once

#include <tactus/control/storage/checkpoints/checkpoint.hpp>

namespace tactus::detail {

struct ExportedWorld {
    SavedMatch saved;
    /// When the database that it came from began its epoch. Another database, in which the world
    /// had another past, has another time.
    WallTime epoch_began{};
};

/// Leaves out what only a move saves. Throws an InputError if the checkpoint has no schema, or is
/// damaged.
std::string checkpoint_to_json(const SavedMatch& saved, WallTime epoch_began = {});

/// Throws an InputError that names the member and the cause.
ExportedWorld checkpoint_from_json(std::string_view json);

}  // namespace tactus::detail
