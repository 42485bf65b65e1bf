#include <tactus/control/host/matches/checkpointer.hpp>
#include <tactus/control/storage/history/journal_rows.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// In one visit to a shard, which should stay well under a millisecond, and one call to Redis.
constexpr std::size_t captures_at_once = 16;

}  // namespace

MatchLock Checkpointer::keep(Match& match) {
    const auto entry = std::make_shared<MatchEntry>(match);
    MatchLock match_lock(entry);
    const std::scoped_lock lock(mutex_);
    entries_[entry->id] = entry;
    return match_lock;
}

MatchLock Checkpointer::match_lock(MatchId id) {
    std::unique_lock lock(mutex_);
    const auto found = entries_.find(id);
    if (found == entries_.end()) {
        return {};
    }
    std::shared_ptr<MatchEntry> entry = found->second;
    lock.unlock();
    return MatchLock(std::move(entry));
}

std::vector<std::shared_ptr<MatchEntry>> Checkpointer::entries() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<MatchEntry>> all;
    all.reserve(entries_.size());
    for (const auto& [id, entry] : entries_) {
        all.push_back(entry);
    }
    return all;
}

int Checkpointer::size() const {
    const std::scoped_lock lock(mutex_);
    return static_cast<int>(entries_.size());
}

std::optional<Checkpoint> Checkpointer::routine_kind(const MatchEntry& entry) const {
    const bool is_saved = parts_.cache != nullptr || entry.is_persistent;
    return is_saved ? std::optional(Checkpoint::recovery) : std::nullopt;
}

StoreResult Checkpointer::checkpoint_now(const MatchLock& match_lock) {
    thread_local MatchCapture capture;
    const Work work{&*match_lock, &capture};
    capture_all({&work, 1});
    return commit(match_lock, capture);
}

MatchCapture Checkpointer::freeze(const MatchLock& match_lock, Checkpoint kind) {
    MatchCapture capture;
    capture.prepare(*match_lock, kind);
    parts_.host.call(match_lock->shard, [&](Shard& shard) {
        Match* match = shard.find(match_lock->id);
        if (match != nullptr && match->status() != Match::Status::ended) {
            match->scheduler().freeze();
            capture.take(*match, *match_lock, shard.now());
        }
    });
    return capture;
}

void Checkpointer::thaw(const MatchLock& match_lock) {
    parts_.host.retry_until_done(match_lock->shard, [&](Shard& shard) {
        if (Match* match = shard.find(match_lock->id)) {
            match->scheduler().thaw();
        }
    });
}

StoreResult Checkpointer::commit(const MatchLock& match_lock, MatchCapture& capture) {
    const Work work{&*match_lock, &capture};
    return capture.is_taken() ? commit_all({&work, 1}).front() : StoreResult::failed;
}

void Checkpointer::let_go(const MatchLock& match_lock) {
    parts_.writer.forget(match_lock->id);
    close(*match_lock, RecordingEnd::match_left);
}

void Checkpointer::close(MatchEntry& entry, RecordingEnd why) {
    parts_.recorder.finish(entry.id, why);
    entry.is_over = true;
    seats_.remove(entry);
    const std::scoped_lock lock(mutex_);
    entries_.erase(entry.id);
}

void Checkpointer::settle(Match& retired) {
    if (const MatchLock held = match_lock(retired.plan().id)) {
        thread_local MatchCapture capture;
        capture.prepare(*held, routine_kind(*held));
        capture.take(retired, *held, {});
        commit(held, capture);
    }
}

void Checkpointer::run_round() {
    const std::uint64_t share = rounds_++ % shares;
    std::vector<std::vector<std::shared_ptr<MatchEntry>>> due(parts_.host.shards());
    for (std::shared_ptr<MatchEntry>& entry : entries()) {
        if (mix(entry->id.value) % shares == share) {
            due[entry->shard].push_back(std::move(entry));
        }
    }
    captures_.resize(captures_at_once);
    std::string failure;
    for (int shard = 0; shard < parts_.host.shards(); ++shard) {
        try {
            save_all(shard, due[shard]);
        } catch (const ShardUnresponsive& error) {
            failure = error.what();  // The other shards still have their turns.
        }
    }
    if (!failure.empty()) {
        throw ShardUnresponsive(failure);
    }
}

void Checkpointer::save_all(int shard, std::span<const std::shared_ptr<MatchEntry>> due) {
    for (auto next = due.begin(); next != due.end();) {
        std::vector<MatchLock> match_locks;
        std::vector<Work> batch;
        for (; next != due.end() && batch.size() < captures_at_once; ++next) {
            // Whoever has it now is about to take a checkpoint, or to move it.
            if (MatchLock held(*next, std::try_to_lock); held && held->shard == shard) {
                batch.push_back({&*held, &captures_[batch.size()]});
                match_locks.push_back(std::move(held));
            }
        }
        capture_all(batch);
        std::erase_if(batch, [](const Work& work) { return !work.capture->is_taken(); });
        commit_all(batch);
    }
}

void Checkpointer::capture_all(std::span<const Work> batch) {
    if (batch.empty()) {
        return;
    }
    for (const Work& work : batch) {
        work.capture->prepare(*work.entry, routine_kind(*work.entry));
    }
    parts_.host.call(batch.front().entry->shard, [&](Shard& shard) {
        const Instant start = shard.now();
        for (const Work& work : batch) {
            if (Match* match = shard.find(work.entry->id)) {
                work.capture->take(*match, *work.entry, start);
            }
        }
        parts_.counters.capture_ns += (shard.now() - start).count();
    });
}

HistoryBatch Checkpointer::history_of(const Work& work) const {
    const auto& [entry, capture] = work;
    HistoryBatch batch{.match = entry->id,
                       .epoch = entry->epoch,
                       .step = capture->step(),
                       .players = capture->players(),
                       .started = capture->status() == Match::Status::active};
    batch.opening.swap(entry->opening);
    add_journal(capture->journal(), entry->map->game(), entry->map->rate(), wall_time_now(), batch);
    return batch;
}

PackedCheckpoint Checkpointer::pack(const Work& work, std::string unwritten) const {
    const auto& [entry, capture] = work;
    const bool has_ended = capture->status() == Match::Status::ended;
    const SavedMatch saved{.kind = has_ended ? SavedMatch::Kind::last
                                   : capture->kind() == Checkpoint::move
                                       ? SavedMatch::Kind::move
                                       : SavedMatch::Kind::routine,
                           .match = entry->id,
                           .epoch = entry->epoch,
                           .step = capture->step(),
                           .time = wall_time_now(),
                           .map = entry->map->name(),
                           .build = entry->map->game().build_id,
                           .map_hash = entry->map->hash(),
                           .is_persistent = entry->is_persistent,
                           .history = std::move(unwritten),
                           .state = std::string(text_of(capture->state()))};
    return {{saved.match, saved.epoch, parts_.host_id, entry->shard, has_ended ? "" : saved.map,
             saved.build, saved.map_hash, saved.time, saved.is_persistent},
            saved.pack()};
}

std::vector<StoreResult> Checkpointer::commit_all(std::span<const Work> batch) {
    std::vector<PackedCheckpoint> checkpoints;
    std::vector<std::uint64_t> marks;
    std::vector<SeatRecord> records;
    for (const Work& work : batch) {
        parts_.recorder.add({work.entry->id, work.entry->epoch, work.entry->map},
                            work.capture->recording());
        work.entry->players = work.capture->players();
        work.entry->median_loss = work.capture->median_loss();
        seats_.update(*work.entry, *work.capture, SystemClock().now(), records);
        if (routine_kind(*work.entry)) {
            Staged staged = parts_.writer.stage(history_of(work));
            checkpoints.push_back(pack(work, std::move(staged.unwritten)));
            checkpoints.back().lacks_row = staged.has_opening;
            marks.push_back(staged.mark);
        } else {
            parts_.writer.write(history_of(work));
        }
    }
    const std::vector<StoreResult> stored =
        checkpoints.empty() ? std::vector<StoreResult>{} : parts_.checkpoints.store(checkpoints);
    publish(batch, records);

    std::vector<StoreResult> outcomes(batch.size(), StoreResult::stored);
    for (std::size_t index = 0, saved = 0; index < batch.size(); ++index) {
        MatchEntry& entry = *batch[index].entry;
        const bool has_ended = batch[index].capture->status() == Match::Status::ended;
        if (routine_kind(entry)) {
            outcomes[index] = stored[saved];
            const bool is_stored = stored[saved] == StoreResult::stored;
            ++(is_stored ? parts_.counters.checkpoints : parts_.counters.checkpoint_failures);
            parts_.counters.checkpoint_bytes += is_stored ? checkpoints[saved].bytes.size() : 0;
            // A result needs no checkpoint: the database takes it with the last messages or not at
            // all, and lets nobody resume a match that has one.
            if (is_stored || has_ended) {
                parts_.writer.release(entry.id, marks[saved]);
            }
            ++saved;
        }
        if (has_ended) {
            close(entry, RecordingEnd::match_ended);
        } else if (outcomes[index] == StoreResult::superseded) {
            parts_.supersessions.note(entry.id, entry.epoch);
        }
    }
    return outcomes;
}

void Checkpointer::publish(std::span<const Work> batch, std::span<const SeatRecord> records) const {
    if (parts_.cache != nullptr && !parts_.cache->record(records)) {
        for (const Work& work : batch) {
            work.entry->seats_due = {};
        }
    }
}

}  // namespace tactus::detail
