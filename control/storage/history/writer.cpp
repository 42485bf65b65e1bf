#include <condition_variable>
#include <map>
#include <set>
#include <thread>

#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/storage/history/batch_sender.hpp>
#include <tactus/control/storage/history/event_sink.hpp>
#include <tactus/control/storage/history/writer.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// SQLite writes whole pages, several for each match in each commit, so one commit costs little
/// less than four put together. A writer that is busier than this lets events and sessions wait for
/// up to that many rounds. Messages and results never wait.
constexpr int busy_percent = 1;
constexpr int most_rounds_in_a_commit = 4;

/// What the writer knows of one match.
struct MatchBatches {
    struct Deferred {
        std::uint64_t mark = 0;
        std::shared_ptr<QueuedBatch> queued;
    };

    std::uint32_t epoch = 0;
    std::int64_t next_ordinal = 0;
    QueuedBatches unsettled;        ///< Given to the sender, or queued for it.
    std::deque<Deferred> deferred;  ///< Messages and the result, until their checkpoint is stored.

    std::string unwritten() const {
        std::vector<const HistoryBatch*> batches;
        for (const std::shared_ptr<QueuedBatch>& queued : unsettled) {
            batches.push_back(&queued->batch);
        }
        for (const Deferred& waiting : deferred) {
            batches.push_back(&waiting.queued->batch);
        }
        return pack_batches(batches);
    }
};

/// Matches are spread over these, so that threads seldom meet.
struct Stripe {
    std::mutex mutex;
    std::map<MatchId, MatchBatches> matches;
    std::uint64_t last_mark = 0;
};

/// Takes the batches of the matches that have a vital one.
QueuedBatches take_urgent(QueuedBatches& queue) {
    std::set<MatchId> urgent;
    for (const std::shared_ptr<QueuedBatch>& queued : queue) {
        if (is_vital(queued->batch)) {
            urgent.insert(queued->batch.match);
        }
    }
    const auto taken = std::ranges::stable_partition(
        queue, [&](const auto& queued) { return !urgent.contains(queued->batch.match); });
    QueuedBatches batches(taken.begin(), taken.end());
    queue.erase(taken.begin(), taken.end());
    return batches;
}

std::shared_ptr<QueuedBatch> make_queued(HistoryBatch batch) {
    auto queued = std::make_shared<QueuedBatch>();
    queued->batch = std::move(batch);
    return queued;
}

/// A batch of the same match and moment, with no rows.
HistoryBatch heading_of(const HistoryBatch& batch) {
    return {batch.match, batch.epoch, batch.step, batch.players, batch.started};
}

}  // namespace

/// The mutex guards the queue and the counts of flushes, and is taken after a stripe's. The sender
/// belongs to the worker's thread.
class HistoryWriter::Worker {
public:
    Worker(HistoryStore& store, const HistorySettings& given,
           const std::filesystem::path& spool_folder, OnSuperseded on_superseded, int connections,
           EventSink* events)
        : settings(given),
          sender(
              store, spool_folder, given.spool_limit_bytes,
              [this](const Superseded& news) { report(news); },
              store.is_postgres() ? connections : 1),
          events_(events),
          gathers_rounds_(!store.is_postgres()),
          on_superseded_(std::move(on_superseded)),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

    Stripe& stripe_of(MatchId match) { return stripes[mix(match.value) % stripes.size()]; }

    // The caller of these four has the mutex of the match's stripe.

    /// Stages a batch, and returns its mark.
    std::uint64_t accept(HistoryBatch batch) {
        auto& [stripe_mutex, matches, last_mark] = stripe_of(batch.match);
        MatchBatches& state = matches[batch.match];
        state.epoch = batch.epoch;
        std::erase_if(state.unsettled, [](const auto& old) { return old->is_settled.load(); });
        std::erase_if(batch.events, [&](const EventRow& event) {
            return std::ranges::count(settings.skipped_events, event.type) > 0;
        });
        const auto number = [&](RowKey& key) {
            key = {key.step, batch.epoch, state.next_ordinal++};
        };
        std::ranges::for_each(batch.events, number, &EventRow::key);
        std::ranges::for_each(batch.sessions, number, &SessionRow::key);

        ++last_mark;
        if (!batch.messages.empty() || batch.result) {
            HistoryBatch deferred = heading_of(batch);
            deferred.messages = std::exchange(batch.messages, {});
            deferred.result = std::exchange(batch.result, {});
            state.deferred.push_back({last_mark, make_queued(std::move(deferred))});
        }
        send(state, make_queued(std::move(batch)));
        return last_mark;
    }

    void release(MatchId match, std::uint64_t mark) {
        std::map<MatchId, MatchBatches>& matches = stripe_of(match).matches;
        const auto found = matches.find(match);
        if (found == matches.end()) {
            return;
        }
        MatchBatches& state = found->second;
        bool is_over = false;
        for (; !state.deferred.empty() && state.deferred.front().mark <= mark;
             state.deferred.pop_front()) {
            const std::shared_ptr<QueuedBatch>& queued = state.deferred.front().queued;
            queued->batch.epoch = state.epoch;
            is_over = is_over || queued->batch.result;
            send(state, queued);
        }
        if (is_over) {
            forget(match);
        }
    }

    void forget(MatchId match) {
        stripe_of(match).matches.erase(match);
        if (events_ != nullptr) {
            events_->finish(match);
        }
    }

    void send(MatchBatches& state, const std::shared_ptr<QueuedBatch>& queued) {
        HistoryBatch& batch = queued->batch;
        if (events_ != nullptr && !batch.events.empty()) {
            const std::shared_ptr<QueuedBatch> apart = make_queued(heading_of(batch));
            apart->batch.events = std::exchange(batch.events, {});
            state.unsettled.push_back(apart);
            events_->add(apart);
        }
        if (batch.opening || batch.result || !batch.events.empty() || !batch.sessions.empty() ||
            !batch.messages.empty()) {
            state.unsettled.push_back(queued);
        }
        const std::scoped_lock lock(mutex);
        queue_.push_back(queued);
    }

    bool flush() {
        std::unique_lock lock(mutex);
        const std::uint64_t wanted = ++flushes_asked_;
        changed_.notify_all();
        changed_.wait(lock, [&] { return flushes_done_ >= wanted; });
        return !has_backlog_;
    }

    const HistorySettings settings;
    BatchSender sender;
    std::mutex mutex;
    std::array<Stripe, 64> stripes;
    QueuedBatches unsaved;  ///< The sender's overflow at the last flush.

private:
    void run(const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "history");
        std::unique_lock lock(mutex);
        for (bool is_last = false; !is_last;) {
            const bool is_catching_up = has_backlog_ && sender.is_database_down.value() == 0;
            changed_.wait_for(lock, stop, is_catching_up ? 0s : settings.flush_interval,
                              [&] { return flushes_asked_ > flushes_done_; });
            is_last = stop.stop_requested();
            const std::uint64_t flushes = flushes_asked_;
            const bool is_flush = flushes > flushes_done_;
            const bool takes_all =
                is_last || is_flush || has_backlog_ || ++rounds_waited_ >= rounds_in_a_commit_;
            QueuedBatches queue = takes_all ? std::exchange(queue_, {}) : take_urgent(queue_);
            lock.unlock();
            const Duration work_before = this_threads_cpu_time();
            sender.deliver(queue, is_flush ? Instant::max() : SystemClock{}.now() + 1s);
            queue.clear();
            if (takes_all && gathers_rounds_) {
                plan_next_commit(this_threads_cpu_time() - work_before);
            }
            lock.lock();
            has_backlog_ = sender.has_backlog();
            if (is_flush) {
                unsaved = sender.overflow();
            }
            flushes_done_ = flushes;
            changed_.notify_all();
        }
    }

    static Duration this_threads_cpu_time() {
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return time.tv_sec * 1s + time.tv_nsec * 1ns;
    }

    void plan_next_commit(Duration work) {
        const Duration span = std::max(std::exchange(rounds_waited_, 0), 1) *
                              std::max<Duration>(settings.flush_interval, 1s);
        const bool is_busy = work > span * busy_percent / 100;
        rounds_in_a_commit_ =
            std::clamp(rounds_in_a_commit_ + (is_busy ? 1 : -1), 1, most_rounds_in_a_commit);
    }

    /// Rows that were adopted, or spooled by an earlier process, are of old epochs, so they are not
    /// reported.
    void report(const Superseded& news) {
        auto& [stripe_mutex, matches, last_mark] = stripe_of(news.match);
        std::unique_lock lock(stripe_mutex);
        const auto found = matches.find(news.match);
        if (on_superseded_ && found != matches.end() && found->second.epoch == news.written_epoch) {
            lock.unlock();
            on_superseded_(news);
        }
    }

    EventSink* events_;  ///< Null if they go to the database.
    bool gathers_rounds_;
    int rounds_in_a_commit_ = 1;
    int rounds_waited_ = 0;
    OnSuperseded on_superseded_;
    QueuedBatches queue_;
    std::uint64_t flushes_asked_ = 0;
    std::uint64_t flushes_done_ = 0;
    bool has_backlog_ = sender.has_backlog();
    std::condition_variable_any changed_;
    std::jthread thread_;
};

HistoryWriter::HistoryWriter(HistoryStore& store, const HistorySettings& settings,
                             const std::filesystem::path& spool_folder, OnSuperseded on_superseded,
                             int connections, EventSink* events)
    : worker_(std::make_unique<Worker>(store, settings, spool_folder, std::move(on_superseded),
                                       connections, events)) {}

HistoryWriter::~HistoryWriter() = default;

Staged HistoryWriter::stage(HistoryBatch batch) {
    const MatchId match = batch.match;
    const std::scoped_lock lock(worker_->stripe_of(match).mutex);
    const std::uint64_t mark = worker_->accept(std::move(batch));
    const MatchBatches& state = worker_->stripe_of(match).matches[match];
    return {state.unwritten(), mark, std::ranges::any_of(state.unsettled, [](const auto& queued) {
                return queued->batch.opening.has_value();
            })};
}

void HistoryWriter::release(MatchId match, std::uint64_t mark) {
    const std::scoped_lock lock(worker_->stripe_of(match).mutex);
    worker_->release(match, mark);
}

void HistoryWriter::write(HistoryBatch batch) {
    const MatchId match = batch.match;
    const std::scoped_lock lock(worker_->stripe_of(match).mutex);
    worker_->release(match, worker_->accept(std::move(batch)));
}

bool HistoryWriter::adopt(MatchId match, std::uint32_t epoch, std::string_view unwritten) {
    std::vector<HistoryBatch> batches = unpack_batches(unwritten);
    const std::scoped_lock lock(worker_->stripe_of(match).mutex);
    MatchBatches& state = worker_->stripe_of(match).matches[match] = {.epoch = epoch};
    bool is_over = false;
    for (HistoryBatch& batch : batches) {
        // The rows keep their own epochs, which are part of their keys.
        batch.epoch = epoch;
        is_over = is_over || batch.result;
        worker_->send(state, make_queued(std::move(batch)));
    }
    if (is_over) {
        worker_->forget(match);
    }
    return is_over;
}

void HistoryWriter::forget(MatchId match) {
    const std::scoped_lock lock(worker_->stripe_of(match).mutex);
    worker_->forget(match);
}

bool HistoryWriter::flush() {
    return worker_->flush();
}

std::map<MatchId, UnsavedHistory> HistoryWriter::unsaved() const {
    std::map<MatchId, UnsavedHistory> by_match;
    const std::scoped_lock lock(worker_->mutex);
    for (const std::shared_ptr<QueuedBatch>& queued : worker_->unsaved) {
        if (const HistoryBatch& batch = queued->batch; batch.result || !batch.messages.empty()) {
            UnsavedHistory& history = by_match[batch.match];
            history.messages += batch.messages.size();
            history.has_result = history.has_result || batch.result;
        }
    }
    return by_match;
}

bool HistoryWriter::is_database_up() const {
    return worker_->sender.is_database_down.value() == 0;
}

WriterFigures HistoryWriter::figures() const {
    const BatchSender& sender = worker_->sender;
    WriterFigures figures{.database_up = is_database_up(),
                          .rows_written = sender.rows_written.value(),
                          .rows_dropped = sender.rows_dropped.value(),
                          .write_failures = sender.write_failures.value(),
                          .spool_bytes = sender.spool_bytes.value(),
                          .spool_limit_bytes = worker_->settings.spool_limit_bytes};
    for (Stripe& stripe : worker_->stripes) {
        const std::scoped_lock lock(stripe.mutex);
        for (const auto& [match, state] : stripe.matches) {
            for (const MatchBatches::Deferred& deferred : state.deferred) {
                const HistoryBatch& batch = deferred.queued->batch;
                figures.messages_deferred += batch.messages.size() + (batch.result ? 1 : 0);
            }
        }
    }
    return figures;
}

}  // namespace tactus::detail
