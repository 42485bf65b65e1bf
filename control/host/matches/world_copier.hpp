// Takes persistent worlds' checkpoints to the database, so that no checkpoint waits for it. A
// world's outbox messages go out only once a copy has them, so falling back on the latest copy
// undoes none.
#pragma once

#include <map>
#include <mutex>

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/host/matches/supersessions.hpp>
#include <tactus/control/storage/history/writer.hpp>
#include <tactus/control/storage/worlds/world_copies.hpp>

namespace tactus::detail {

/// Any thread may call it.
class WorldCopier {
public:
    struct Order {
        NewCopy copy;
        NewMatch row;
        std::uint64_t mark = 0;  ///< The history writer's, for the messages that the copy has.
    };

    WorldCopier(WorldCopies& copies, HistoryWriter& writer, Supersessions& supersessions,
                ControlCounters& counters)
        : copies_(copies), writer_(writer), supersessions_(supersessions), counters_(counters) {}

    Duration interval() const { return copies_.settings().copy_interval; }

    /// Queues the copy, in place of any earlier one of its world.
    void submit(Order order);

    /// The same, and stores it now. If the database is away it stays queued.
    StoreResult store_now(Order order);

    /// Stores all that are queued. After a failure the database is left alone for a moment.
    void store_queued();

private:
    std::optional<Order> take(MatchId world);
    void put_back(Order order);
    /// The caller has `storing_`.
    StoreResult store(MatchId world);

    WorldCopies& copies_;
    HistoryWriter& writer_;
    Supersessions& supersessions_;
    ControlCounters& counters_;

    std::mutex mutex_;
    std::map<MatchId, Order> queued_;

    /// Held from taking a copy until it is stored, which keeps each world's copies in order. It
    /// guards what follows.
    std::timed_mutex storing_;
    std::optional<Instant> retry_at_;  ///< Set while the database fails.
};

}  // namespace tactus::detail
