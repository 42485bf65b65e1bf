// Giving a result to a match that no host runs. Its checkpoint may still hold outbox messages, so
// those are written first.
#pragma once

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_store.hpp>
#include <tactus/control/storage/worlds/world_copies.hpp>

namespace tactus::detail {

/// Marks a match that cannot be resumed as crashed. False if it has another result or epoch by
/// then.
bool abandon(const MatchRecord& match, std::string_view reason, CheckpointStore& checkpoints,
             WorldCopies& copies, ControlCounters& counters);

/// Ends a persistent world at someone's request. False if it has another result or epoch by then.
bool end_world(const MatchRecord& world, CheckpointStore& checkpoints, WorldCopies& copies);

}  // namespace tactus::detail
