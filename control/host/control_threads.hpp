// How many threads a host's control plane has for each of its jobs. They grow with the shards.
#pragma once

#include <algorithm>

namespace tactus::detail {

struct ControlThreads {
    explicit ControlThreads(int shards)
        : checkpoints(std::clamp(shards / 4, 1, 32)),
          recordings(std::clamp(shards / 4, 1, 32)),
          history(std::clamp(shards / 8, 1, 4)),
          uploads(std::clamp(shards / 2, 4, 32)),
          requests(12 + std::min(shards / 4, 16) * 4) {}

    int checkpoints;
    int recordings;
    int history;  ///< Each has a connection to PostgreSQL. SQLite takes one writer.
    int uploads;  ///< For each kind of file. They mostly wait for the object store.

    /// A handler mostly waits for a shard's next wake, so there can be more than there are cores.
    int requests;
};

}  // namespace tactus::detail
