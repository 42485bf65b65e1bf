// What the control plane counts, from any of its threads. docs/metrics.md says what each means.
#pragma once

#include <algorithm>
#include <atomic>

#include <tactus/control/support/wall_time.hpp>

namespace tactus::detail {

struct ControlCounters {
    using Count = std::atomic<std::uint64_t>;

    Count checkpoints{0};
    Count checkpoint_bytes{0};
    Count checkpoint_failures{0};
    Count capture_ns{0};
    Count world_copies{0};
    Count world_copy_failures{0};
    Count migrations{0};
    Count migration_failures{0};
    Count shard_moves{0};
    Count recoveries{0};
    Count superseded{0};
    Count crashed{0};
    Count quarantined{0};
    Count downtime_ms{0};
    Count placements{0};
    Count placements_refused{0};
    Count orphans{0};
    Count locator_answers{0};

    /// Counts the time since a match was last played. `since` may come from another machine's
    /// clock, so it may lie in the future.
    void add_downtime(WallTime since) {
        downtime_ms += std::max<std::int64_t>((wall_time_now() - since).count(), 0);
    }
};

}  // namespace tactus::detail
