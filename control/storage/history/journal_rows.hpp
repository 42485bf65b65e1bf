// From a match's journal to rows of history.
#pragma once

#include <tactus/control/storage/history/records.hpp>
#include <tactus/sim/world/game_type.hpp>

namespace tactus::detail {

/// Adds the journal's entries to the batch, whose `step` must be the match's at `now`. Times are
/// worked back from there. Throws a std::runtime_error if the bytes are not this game's journal.
void add_journal(Bytes journal, const GameType& game, StepRate rate, WallTime now,
                 HistoryBatch& batch);

}  // namespace tactus::detail
