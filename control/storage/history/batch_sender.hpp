// Gets batches into the database in order: at once if it can, and otherwise through the spool.
#pragma once

#include <atomic>
#include <deque>
#include <functional>

#include <tactus/control/storage/history/spool.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/support/worker_thread.hpp>
#include <tactus/core/counter.hpp>

namespace tactus::detail {

/// A batch on its way. The batch does not change once the sender has it.
struct QueuedBatch {
    HistoryBatch batch;

    /// Set once the batch no longer needs to be stored with its match's checkpoints.
    std::atomic<bool> is_settled = false;
};

using QueuedBatches = std::vector<std::shared_ptr<QueuedBatch>>;

/// Whether a batch must never be dropped.
inline bool is_vital(const HistoryBatch& batch) {
    return batch.opening || !batch.messages.empty() || batch.result;
}

/// For one thread, but any may read the counters.
class BatchSender {
public:
    BatchSender(HistoryStore& store, const std::filesystem::path& spool_folder,
                std::uint64_t spool_limit_bytes,
                std::function<void(const Superseded&)> on_superseded, int connections = 1);

    /// Writes or spools the queued batches. It works on the spool's backlog until `deadline`.
    void deliver(const QueuedBatches& queue, Instant deadline);

    bool has_backlog() const { return !spool_.empty() || !overflow_.empty(); }

    /// The vital batches that are only in memory, as neither the database nor the spool took them.
    const QueuedBatches& overflow() const { return overflow_; }

    Counter is_database_down;
    Counter rows_written;
    Counter rows_dropped;
    Counter write_failures;
    Counter spool_bytes;

private:
    using Batches = std::span<const HistoryBatch* const>;

    /// Shares the matches out among the helpers. What is not written stays in the queue, in order.
    void write_in_parallel(QueuedBatches& queue);
    void take(const WriteReport& report);

    /// False if the database is away.
    bool write(Batches batches);
    void refuse(const HistoryBatch& batch, const DatabaseError& error);

    void replay(Instant deadline);
    void spool(std::span<const std::shared_ptr<QueuedBatch>> queue);
    bool try_to_spool(Batches batches, std::uint64_t limit_bytes);

    HistoryStore& store_;
    Spool spool_;
    std::uint64_t spool_limit_bytes_;
    std::function<void(const Superseded&)> on_superseded_;

    /// Vital batches (a match's row, messages or a result) in the spool. The disk may be lost with
    /// the host, so they are not settled yet.
    QueuedBatches spooled_;
    QueuedBatches overflow_;  ///< Vital batches for which the spool had no room.
    bool is_dropping_ = false;
    std::string spool_problem_;
    std::deque<WorkerThread> helpers_;
};

}  // namespace tactus::detail
