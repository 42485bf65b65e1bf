// Gives a migrated world the entities of its new kinds. The rules take for granted what `start` and
// `join` spawn, and neither runs again for a world and players that were there before the patch.
#pragma once

#include <tactus/core/function_ref.hpp>
#include <tactus/sim/world/step_context.hpp>

namespace tactus::detail {

class WorldMigration;

/// Runs those two hooks on an empty world, and copies what they spawn of the added kinds. It leaves
/// out a kind of which that owner already has an entity, from the `migrate` hook.
void populate_added_kinds(const StepContext& context, const WorldMigration& migration,
                          FunctionRef<PlayerIdentity(Seat)> player_in);

}  // namespace tactus::detail
