#include <fmt/core.h>

#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/storage/history/batch_sender.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// A transaction locks its matches' rows, so it is kept to a fraction of a second.
constexpr std::size_t rows_in_a_transaction = 10'000;

std::size_t rows_in(const HistoryBatch& batch) {
    return batch.events.size() + batch.sessions.size() + batch.messages.size() +
           (batch.result ? 1 : 0);
}

std::size_t batches_in_a_transaction(std::span<const std::shared_ptr<QueuedBatch>> queue) {
    std::size_t count = 0;
    for (std::size_t rows = 0; count < queue.size() && rows < rows_in_a_transaction; ++count) {
        rows += 1 + rows_in(queue[count]->batch);
    }
    return count;
}

std::vector<const HistoryBatch*> batches_of(std::span<const std::shared_ptr<QueuedBatch>> queue) {
    std::vector<const HistoryBatch*> batches;
    for (const std::shared_ptr<QueuedBatch>& queued : queue) {
        batches.push_back(&queued->batch);
    }
    return batches;
}

void settle(std::span<const std::shared_ptr<QueuedBatch>> queue) {
    for (const std::shared_ptr<QueuedBatch>& queued : queue) {
        queued->is_settled = true;
    }
}

}  // namespace

BatchSender::BatchSender(HistoryStore& store, const std::filesystem::path& spool_folder,
                         std::uint64_t spool_limit_bytes,
                         std::function<void(const Superseded&)> on_superseded, int connections)
    : store_(store),
      spool_(spool_folder),
      spool_limit_bytes_(spool_limit_bytes),
      on_superseded_(std::move(on_superseded)) {
    spool_bytes.set(spool_.bytes());
    for (int count = 0; connections > 1 && count < connections; ++count) {
        helpers_.emplace_back("history");
    }
}

void BatchSender::write_in_parallel(QueuedBatches& queue) {
    std::vector<QueuedBatches> shares(helpers_.size());
    for (std::shared_ptr<QueuedBatch>& queued : std::exchange(queue, {})) {
        shares[mix(queued->batch.match.value) % shares.size()].push_back(std::move(queued));
    }
    const auto write_share = [this](QueuedBatches& share) {
        std::vector<WriteReport> reports;
        try {
            while (!share.empty()) {
                const auto next = std::span(share).first(batches_in_a_transaction(share));
                reports.push_back(store_.write(batches_of(next)));
                settle(next);
                share.erase(share.begin(), share.begin() + std::ssize(next));
            }
        } catch (const DatabaseError&) {
            return reports;  // The rest is tried again in turn, where the cause is dealt with.
        }
        return reports;
    };
    std::vector<std::future<std::vector<WriteReport>>> outcomes;
    outcomes.reserve(shares.size());
    for (std::size_t index = 0; index < shares.size(); ++index) {
        outcomes.push_back(helpers_[index].post([&, index] { return write_share(shares[index]); }));
    }
    for (std::size_t index = 0; index < shares.size(); ++index) {
        for (const WriteReport& report : outcomes[index].get()) {
            take(report);
        }
        queue.insert(queue.end(), shares[index].begin(), shares[index].end());
    }
}

void BatchSender::deliver(const QueuedBatches& queue, Instant deadline) {
    replay(deadline);
    QueuedBatches waiting = std::exchange(overflow_, {});
    waiting.insert(waiting.end(), queue.begin(), queue.end());
    bool is_direct = spool_.empty();
    if (is_direct && waiting.empty() && is_database_down.value() != 0) {
        write({});  // Otherwise an idle host would never see the outage end.
    }
    if (is_direct && !helpers_.empty() && is_database_down.value() == 0) {
        write_in_parallel(waiting);
    }
    // A match's rows lie together in the database, and are written fastest in one transaction.
    if (batches_in_a_transaction(waiting) < waiting.size()) {
        std::ranges::stable_sort(waiting, {},
                                 [](const auto& queued) { return queued->batch.match; });
    }
    for (std::span<const std::shared_ptr<QueuedBatch>> rest = waiting; !rest.empty();) {
        const auto next = rest.first(batches_in_a_transaction(rest));
        rest = rest.subspan(next.size());
        is_direct = is_direct && write(batches_of(next));
        if (is_direct) {
            settle(next);
        } else {
            spool(next);
        }
    }
    spool_bytes.set(spool_.bytes());
}

bool BatchSender::write(Batches batches) {
    WriteReport report;
    try {
        report = store_.write(batches);
    } catch (const DatabaseError& error) {
        write_failures.add();
        if (error.kind() != DatabaseError::Kind::bad_data) {
            if (is_database_down.value() == 0) {
                log(LogLevel::warning, fmt::format("history goes to the spool: {}", error.what()));
            }
            is_database_down.set(1);
            return false;
        }
        if (batches.size() == 1) {
            refuse(*batches.front(), error);
            return true;
        }
        // One bad batch must not block the rest.
        return std::ranges::all_of(batches, [&](const auto& one) { return write({&one, 1}); });
    }
    if (is_database_down.value() != 0) {
        log(LogLevel::info, store_.name() + " takes history again");
    }
    is_database_down.set(0);
    take(report);
    return true;
}

void BatchSender::take(const WriteReport& report) {
    is_dropping_ = false;
    rows_written.add(report.rows);
    std::ranges::for_each(report.superseded, on_superseded_);
}

void BatchSender::refuse(const HistoryBatch& batch, const DatabaseError& error) {
    rows_dropped.add(rows_in(batch));
    std::string outcome;
    try {
        outcome = "it is kept in " + spool_.set_aside(pack_batches(std::array{&batch})).string();
    } catch (const std::runtime_error& failure) {
        outcome = failure.what();
    }
    log(LogLevel::error, fmt::format("match {}: a batch of history was refused by {}; {}",
                                     to_string(batch.match), error.what(), outcome));
}

void BatchSender::replay(Instant deadline) {
    while (!spool_.empty() && SystemClock{}.now() < deadline) {
        std::vector<HistoryBatch> entry;
        try {
            entry = unpack_batches(spool_.front());
        } catch (const std::runtime_error& error) {
            write_failures.add();
            log(LogLevel::error, fmt::format("{} is set aside: {}",
                                             spool_.set_front_aside().string(), error.what()));
            continue;
        }
        std::vector<const HistoryBatch*> batches(entry.size());
        std::ranges::transform(entry, batches.begin(), [](const auto& batch) { return &batch; });
        if (!write(batches)) {
            return;
        }
        spool_.pop();
    }
    if (spool_.empty()) {
        settle(std::exchange(spooled_, {}));
    }
}

void BatchSender::spool(std::span<const std::shared_ptr<QueuedBatch>> queue) {
    QueuedBatches vital;
    std::vector<const HistoryBatch*> all;
    std::vector<const HistoryBatch*> only_vital;
    std::size_t other_rows = 0;
    for (const std::shared_ptr<QueuedBatch>& queued : queue) {
        const HistoryBatch& batch = queued->batch;
        if (is_vital(batch)) {
            vital.push_back(queued);
            only_vital.push_back(&batch);
        } else {
            other_rows += rows_in(batch);
        }
        if (is_vital(batch) || rows_in(batch) > 0) {
            all.push_back(&batch);
        }
    }
    // The last tenth of the spool is kept for what is vital.
    bool is_spooled = overflow_.empty() && try_to_spool(all, spool_limit_bytes_ / 10 * 9);
    if (!is_spooled) {
        rows_dropped.add(other_rows);
        if (!std::exchange(is_dropping_, true)) {
            log(LogLevel::error, "events and sessions are being dropped: " + spool_problem_);
        }
        is_spooled = overflow_.empty() && try_to_spool(only_vital, spool_limit_bytes_);
    }
    QueuedBatches& kept = is_spooled ? spooled_ : overflow_;
    kept.insert(kept.end(), vital.begin(), vital.end());
    for (const std::shared_ptr<QueuedBatch>& queued : queue) {
        queued->is_settled = !is_vital(queued->batch);
    }
}

bool BatchSender::try_to_spool(Batches batches, std::uint64_t limit_bytes) {
    try {
        if (batches.empty() || spool_.push(pack_batches(batches), limit_bytes)) {
            return true;
        }
        spool_problem_ = "the spool is full; see history.spool_limit_mib";
    } catch (const std::runtime_error& error) {
        spool_problem_ = error.what();
    }
    return false;
}

}  // namespace tactus::detail
