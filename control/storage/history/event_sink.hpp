// Where a host's events go, if not to the database.
#pragma once

#include <tactus/control/storage/history/batch_sender.hpp>

namespace tactus::detail {

/// Any thread may call it, and no call waits for a disk.
class EventSink {
public:
    virtual ~EventSink() = default;

    /// The batch has only events. It is settled once they are safe, or have been dropped.
    virtual void add(std::shared_ptr<QueuedBatch> queued) = 0;

    /// The match will have no more on this host.
    virtual void finish(MatchId match) = 0;
};

}  // namespace tactus::detail
