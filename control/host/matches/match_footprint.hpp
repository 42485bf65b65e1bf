// What a match takes in memory, found by making one.
#pragma once

#include <tactus/control/support/allocation_meter.hpp>
#include <tactus/shard/match_table.hpp>

namespace tactus::detail {

/// In bytes.
struct MatchFootprint {
    std::int64_t match = 0;       ///< With its journal and its recording buffer.
    std::int64_t capture = 0;     ///< A buffer that its checkpoints are taken into.
    std::int64_t move = 0;        ///< More, during a move between shards: a copy and its state.
    std::int64_t spectators = 0;  ///< More, from its first spectator on.

    /// All but `spectators`, for a match that was made under the meter.
    static MatchFootprint of(Match& made, const AllocationMeter& meter);

    /// Makes a match and its spectators, as a host would, and frees them.
    static MatchFootprint measure(const HostedMap& hosted);
};

}  // namespace tactus::detail
