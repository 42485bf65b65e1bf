// Giving up a match that cannot be resumed.
#pragma once

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_store.hpp>
#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

/// Writes the outbox messages and the history that are still in the match's checkpoint, if that can
/// be read, and then marks the match as crashed. False if it has another result or epoch by then.
bool abandon(const MatchRecord& match, std::string_view reason, CheckpointStore& checkpoints,
             HistoryStore& history, ControlCounters& counters);

}  // namespace tactus::detail
