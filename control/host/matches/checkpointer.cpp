#include <tactus/control/host/matches/checkpointer.hpp>
#include <tactus/control/host/matches/match_pages.hpp>
#include <tactus/control/storage/history/journal_rows.hpp>
#include <tactus/core/assert.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// In one visit to a shard, which should stay well under a millisecond, and one call to Redis.
constexpr std::size_t captures_at_once = 16;

MatchCapture& this_threads_capture() {
    thread_local MatchCapture capture;
    return capture;
}

/// Every seat is given out by a change that is captured before anyone has its ticket.
void bring_in_pages(const MatchEntry& entry, const MatchCapture& capture) {
    if (!capture.changes().empty()) {
        if (const std::shared_ptr<MatchPages> pages = entry.pages.lock()) {
            pages->cover(capture.changes().back().first.index + 1);
        }
    }
}

}  // namespace

std::optional<Checkpoint> Checkpointer::routine_kind(const MatchEntry& entry) const {
    const bool is_saved = saves_all_ || entry.is_persistent;
    return is_saved ? std::optional(Checkpoint::recovery) : std::nullopt;
}

StoreResult Checkpointer::checkpoint_now(const MatchLock& match) {
    const Work work{&*match, &this_threads_capture()};
    capture_all({&work, 1});
    return commit(match, *work.capture);
}

MatchCapture& Checkpointer::prepare_for_change(const MatchLock& match) const {
    MatchCapture& capture = this_threads_capture();
    using enum MatchCapture::Occasion;
    capture.prepare(*match, routine_kind(*match),
                    match->has_missed_round.exchange(false) ? any : change);
    return capture;
}

StoreResult Checkpointer::commit(const MatchLock& match, MatchCapture& capture) {
    const Work work{&*match, &capture};
    return capture.is_taken() ? commit_all({&work, 1}).front().checkpoint : StoreResult::failed;
}

StoreResult Checkpointer::checkpoint_durably(const MatchLock& match) {
    match->has_uncopied_effects = match->is_persistent;
    // A lone host's checkpoint is on its disk, so its copy can follow.
    if (!match->is_persistent || !saves_all_) {
        return checkpoint_now(match);
    }
    MatchCapture capture;
    const Work work{&*match, &capture, CopyReason::effect};
    capture_all({&work, 1});
    const SaveResult saved = capture.is_taken() ? commit_all({&work, 1}).front() : SaveResult{};
    return saved.checkpoint == StoreResult::stored ? saved.copy : saved.checkpoint;
}

SaveResult Checkpointer::commit_for_stop(const MatchLock& match, MatchCapture& capture) {
    const Work work{&*match, &capture, CopyReason::stop};
    return capture.is_taken() ? commit_all({&work, 1}).front() : SaveResult{};
}

void Checkpointer::commit_last(Match& retired) {
    if (const MatchLock match = registry_.lock(retired.plan().id)) {
        MatchCapture& capture = this_threads_capture();
        capture.prepare(*match, routine_kind(*match));
        capture.take(retired, *match, {});
        commit(match, capture);
    }
}

void Checkpointer::capture_everything() {
    for (int round = 0; round < shares * std::ssize(lanes_); ++round) {
        run_round(round / shares);
    }
}

void Checkpointer::run_round(int thread) {
    Lane& lane = lanes_[thread];
    const std::uint64_t share = lane.rounds++ % shares;
    lane.captures.resize(captures_at_once);
    std::string failure;
    for (int shard = thread; shard < source_.shards(); shard += static_cast<int>(lanes_.size())) {
        std::vector<std::shared_ptr<MatchEntry>> due = registry_.live_on(shard);
        std::erase_if(due,
                      [&](const auto& entry) { return mix(entry->id.value) % shares != share; });
        try {
            save_all(lane, shard, due);
        } catch (const ShardUnresponsive& error) {
            failure = error.what();  // The other shards still have their turns.
        }
    }
    if (!failure.empty()) {
        throw ShardUnresponsive(failure);
    }
}

void Checkpointer::save_all(Lane& lane, int shard,
                            std::span<const std::shared_ptr<MatchEntry>> due) {
    for (auto next = due.begin(); next != due.end();) {
        std::vector<MatchLock> locks;
        std::vector<Work> batch;
        for (; next != due.end() && batch.size() < captures_at_once; ++next) {
            // A thread that has the lock is about to take a capture, or to move the match.
            MatchLock match(*next, std::try_to_lock);
            (*next)->has_missed_round = !match;
            if (match && match->shard == shard) {
                batch.push_back({&*match, &lane.captures[batch.size()]});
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
    std::vector<CaptureSource::Request> requests;
    for (const Work& work : batch) {
        work.capture->prepare(*work.entry, routine_kind(*work.entry));
        requests.push_back({work.entry, work.capture});
    }
    source_.take(batch.front().entry->shard, requests);
}

HistoryBatch Checkpointer::history_of(const Work& work) {
    const auto& [entry, capture, awaited_copy] = work;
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
    const auto& [entry, capture, awaited_copy] = work;
    const bool has_ended = capture->status() == Match::Status::ended;
    forget_old_keys(entry->instruction_keys, capture->step(), entry->map->rate());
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
                           .map_hash = entry->map_hash,
                           .is_persistent = entry->is_persistent,
                           .history = std::move(unwritten),
                           .state = std::string(text_of(capture->state())),
                           .options = *entry->options,
                           .instruction_keys = entry->instruction_keys};
    return {{saved.match, saved.epoch, self_.id, entry->shard, has_ended ? "" : saved.map,
             saved.build, saved.map_hash, saved.time, saved.is_persistent},
            saved.pack()};
}

StoreResult Checkpointer::copy_if_due(const Work& work, PackedCheckpoint checkpoint,
                                      std::uint64_t mark) {
    MatchEntry& entry = *work.entry;
    const Instant now = SystemClock().now();
    const bool is_due = now >= entry.copy_due;
    if (!is_due && !entry.has_uncopied_effects && !work.awaited_copy) {
        return StoreResult::failed;
    }
    const CheckpointLabel& label = checkpoint.label;
    const CopyReason reason = work.awaited_copy == CopyReason::stop ? CopyReason::stop
                              : is_due                              ? CopyReason::periodic
                                                                    : CopyReason::effect;
    WorldCopier::Order order{{entry.id,
                              {0,
                               reason,
                               {entry.epoch, work.capture->step()},
                               label.time,
                               label.map,
                               label.build,
                               label.map_hash},
                              std::move(checkpoint.bytes),
                              work.capture->journal_sequence(),
                              std::exchange(entry.has_uncopied_effects, false)},
                             {.id = entry.id,
                              .map = label.map,
                              .game = entry.map->game().name,
                              .host = self_.id,
                              .zone = self_.zone,
                              .tags = entry.options->tags},
                             mark};
    // Whoever made the world is answered once it has a copy, unless the database is away.
    const bool is_first =
        entry.epoch == 1 && entry.copy_due == Instant{} && outputs_.writer.is_database_up();
    if (is_due) {
        entry.copy_due = now + outputs_.copier.interval();
    }
    if (work.awaited_copy || is_first) {
        return outputs_.copier.store_now(std::move(order));
    }
    outputs_.copier.submit(std::move(order));
    return StoreResult::failed;
}

Checkpointer::StagedBatch Checkpointer::stage_all(std::span<const Work> batch) try {
    StagedBatch all;
    auto& [checkpoints, marks, records, vacancies] = all;
    for (const Work& work : batch) {
        outputs_.recorder.add({work.entry->id, work.entry->epoch, work.entry->map},
                              work.capture->recording());
        work.entry->players = work.capture->players();
        work.entry->median_loss = work.capture->median_loss();
        work.entry->largest_capture =
            std::max(work.entry->largest_capture, work.capture->largest_part());
        bring_in_pages(*work.entry, *work.capture);
        work.entry->open_seats = work.capture->open_seats();
        outputs_.seats.add_vacancies(*work.entry, SystemClock().now(), vacancies);
        outputs_.seats.update(*work.entry, *work.capture, SystemClock().now(), records);
        if (routine_kind(*work.entry)) {
            HistoryBatch history = history_of(work);
            work.entry->has_uncopied_effects |=
                work.entry->is_persistent && !history.messages.empty();
            Staged staged = outputs_.writer.stage(std::move(history));
            checkpoints.push_back(pack(work, std::move(staged.unwritten)));
            checkpoints.back().lacks_row = staged.has_opening;
            marks.push_back(staged.mark);
        } else if (work.capture->has_journal()) {
            outputs_.writer.write(history_of(work));
        }
    }
    return all;
} catch (const std::bad_alloc&) {
    // The matches have given up their journals. Playing on would lose their outbox messages, while
    // a recovery goes back to before them.
    panic("out of memory in the middle of a checkpoint");
}

std::vector<SaveResult> Checkpointer::commit_all(std::span<const Work> batch) {
    auto [checkpoints, marks, records, vacancies] = stage_all(batch);
    const std::vector<StoreResult> stored =
        checkpoints.empty() ? std::vector<StoreResult>{} : outputs_.checkpoints.store(checkpoints);
    if (!outputs_.seats.publish(records, vacancies)) {
        for (const Work& work : batch) {
            work.entry->seats_due = {};
        }
    }

    std::vector<SaveResult> outcomes(batch.size(), {StoreResult::stored});
    for (std::size_t index = 0, saved = 0; index < batch.size(); ++index) {
        MatchEntry& entry = *batch[index].entry;
        const bool has_ended = batch[index].capture->status() == Match::Status::ended;
        if (routine_kind(entry)) {
            outcomes[index].checkpoint = stored[saved];
            const bool is_stored = stored[saved] == StoreResult::stored;
            ++(is_stored ? counters_.checkpoints : counters_.checkpoint_failures);
            counters_.checkpoint_bytes += is_stored ? checkpoints[saved].bytes.size() : 0;
            // A result needs no checkpoint: the database takes it with the last messages or not at
            // all, and lets nobody resume a match that has one.
            if (has_ended || (is_stored && !entry.is_persistent)) {
                outputs_.writer.release(entry.id, marks[saved]);
            } else if (entry.is_persistent && (is_stored || stored[saved] == StoreResult::failed) &&
                       batch[index].capture->kind() == Checkpoint::recovery) {
                outcomes[index].copy =
                    copy_if_due(batch[index], std::move(checkpoints[saved]), marks[saved]);
            }
            ++saved;
        }
        if (has_ended) {
            close_outputs(entry, RecordingEnd::match_ended);
            registry_.set_state(entry, HostedState::ending);
        } else if (outcomes[index].checkpoint == StoreResult::superseded) {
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
