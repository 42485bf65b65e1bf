#include <tactus/control/host/matches/checkpointer.hpp>
#include <tactus/control/storage/history/journal_rows.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// In one visit to a shard, which should stay well under a millisecond, and one call to Redis.
constexpr std::size_t captures_at_once = 16;

}  // namespace

std::optional<Checkpoint> Checkpointer::routine_kind(const MatchEntry& entry) const {
    const bool is_saved = saves_all_ || entry.is_persistent;
    return is_saved ? std::optional(Checkpoint::recovery) : std::nullopt;
}

StoreResult Checkpointer::checkpoint_now(const MatchLock& match) {
    thread_local MatchCapture capture;
    const Work work{&*match, &capture};
    capture_all({&work, 1});
    return commit(match, capture);
}

StoreResult Checkpointer::commit(const MatchLock& match, MatchCapture& capture) {
    const Work work{&*match, &capture};
    return capture.is_taken() ? commit_all({&work, 1}).front() : StoreResult::failed;
}

void Checkpointer::commit_last(Match& retired) {
    if (const MatchLock match = registry_.lock(retired.plan().id)) {
        thread_local MatchCapture capture;
        capture.prepare(*match, routine_kind(*match));
        capture.take(retired, *match, {});
        commit(match, capture);
    }
}

void Checkpointer::run_round() {
    const std::uint64_t share = rounds_++ % shares;
    std::vector<std::vector<std::shared_ptr<MatchEntry>>> due(shard_pool_.shards());
    for (std::shared_ptr<MatchEntry>& entry : registry_.live()) {
        if (mix(entry->id.value) % shares == share) {
            due[entry->shard].push_back(std::move(entry));
        }
    }
    captures_.resize(captures_at_once);
    std::string failure;
    for (int shard = 0; shard < shard_pool_.shards(); ++shard) {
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
        std::vector<MatchLock> locks;
        std::vector<Work> batch;
        for (; next != due.end() && batch.size() < captures_at_once; ++next) {
            // A thread that has the lock is about to take a checkpoint, or to move the match.
            if (MatchLock match(*next, std::try_to_lock); match && match->shard == shard) {
                batch.push_back({&*match, &captures_[batch.size()]});
                locks.push_back(std::move(match));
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
    shard_pool_.call(batch.front().entry->shard, [&](Shard& shard) {
        const Instant start = shard.now();
        for (const Work& work : batch) {
            if (Match* running = shard.find(work.entry->id)) {
                work.capture->take(*running, *work.entry, start);
            }
        }
        counters_.capture_ns += (shard.now() - start).count();
    });
}

HistoryBatch Checkpointer::history_of(const Work& work) {
    const auto& [entry, capture] = work;
    HistoryBatch batch{.match = entry->id,
                       .epoch = entry->epoch,
                       .step = capture->step(),
                       .players = capture->players(),
                       .started = capture->status() == Match::Status::active};
    batch.opening.swap(entry->unwritten_row);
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
    return {{saved.match, saved.epoch, host_id_, entry->shard, has_ended ? "" : saved.map,
             saved.build, saved.map_hash, saved.time, saved.is_persistent},
            saved.pack()};
}

std::vector<StoreResult> Checkpointer::commit_all(std::span<const Work> batch) {
    std::vector<PackedCheckpoint> checkpoints;
    std::vector<std::uint64_t> marks;
    std::vector<SeatRecord> records;
    for (const Work& work : batch) {
        outputs_.recorder.add({work.entry->id, work.entry->epoch, work.entry->map},
                              work.capture->recording());
        work.entry->players = work.capture->players();
        work.entry->median_loss = work.capture->median_loss();
        outputs_.seats.update(*work.entry, *work.capture, SystemClock().now(), records);
        if (routine_kind(*work.entry)) {
            Staged staged = outputs_.writer.stage(history_of(work));
            checkpoints.push_back(pack(work, std::move(staged.unwritten)));
            checkpoints.back().lacks_row = staged.has_opening;
            marks.push_back(staged.mark);
        } else {
            outputs_.writer.write(history_of(work));
        }
    }
    const std::vector<StoreResult> stored =
        checkpoints.empty() ? std::vector<StoreResult>{} : outputs_.checkpoints.store(checkpoints);
    if (!outputs_.seats.publish(records)) {
        for (const Work& work : batch) {
            work.entry->seats_due = {};
        }
    }

    std::vector<StoreResult> outcomes(batch.size(), StoreResult::stored);
    for (std::size_t index = 0, saved = 0; index < batch.size(); ++index) {
        MatchEntry& entry = *batch[index].entry;
        const bool has_ended = batch[index].capture->status() == Match::Status::ended;
        if (routine_kind(entry)) {
            outcomes[index] = stored[saved];
            const bool is_stored = stored[saved] == StoreResult::stored;
            ++(is_stored ? counters_.checkpoints : counters_.checkpoint_failures);
            counters_.checkpoint_bytes += is_stored ? checkpoints[saved].bytes.size() : 0;
            // A result needs no checkpoint: the database takes it with the last messages or not at
            // all, and lets nobody resume a match that has one.
            if (is_stored || has_ended) {
                outputs_.writer.release(entry.id, marks[saved]);
            }
            ++saved;
        }
        if (has_ended) {
            close_outputs(entry, RecordingEnd::match_ended);
            registry_.set_state(entry, HostedState::ending);
        } else if (outcomes[index] == StoreResult::superseded) {
            supersessions_.note(entry.id, entry.epoch);
        }
    }
    return outcomes;
}

void Checkpointer::forget(const MatchLock& match) {
    outputs_.writer.forget(match->id);
    close_outputs(*match, RecordingEnd::match_left);
}

void Checkpointer::close_outputs(const MatchEntry& entry, RecordingEnd why) {
    outputs_.recorder.finish(entry.id, why);
    outputs_.seats.remove(entry);
}

}  // namespace tactus::detail
