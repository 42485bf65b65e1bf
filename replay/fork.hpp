// The checkpoint of a recording that a new match starts from.
#pragma once

#include <tactus/replay/recording.hpp>

namespace tactus::detail {

/// The checkpoint at or before the step, or else the last before the game finished the match.
/// Throws a BadRecording if it is of another game or build, lacks the step, or was over by then.
Recording::Unpacked fork_point(const Recording& recording, const GameType& game,
                               std::optional<Step> step);

}  // namespace tactus::detail
