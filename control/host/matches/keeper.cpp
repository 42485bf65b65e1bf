#include <tactus/control/host/matches/keeper.hpp>
#include <tactus/control/storage/history/journal_rows.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// In one visit to a shard, which should stay well under a millisecond, and one call to Redis.
constexpr std::size_t captures_at_once = 16;

}  // namespace

Hold Keeper::keep(const Match& match) {
    const auto custody = std::make_shared<Custody>(match);
    Hold hold(custody);
    const std::scoped_lock lock(mutex_);
    custodies_[custody->id] = custody;
    return hold;
}

Hold Keeper::hold(MatchId id) {
    std::unique_lock lock(mutex_);
    const auto found = custodies_.find(id);
    if (found == custodies_.end()) {
        return {};
    }
    std::shared_ptr<Custody> custody = found->second;
    lock.unlock();
    return Hold(std::move(custody));
}

std::vector<std::shared_ptr<Custody>> Keeper::custodies() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<Custody>> all;
    all.reserve(custodies_.size());
    for (const auto& [id, custody] : custodies_) {
        all.push_back(custody);
    }
    return all;
}

int Keeper::size() const {
    const std::scoped_lock lock(mutex_);
    return static_cast<int>(custodies_.size());
}

std::optional<Checkpoint> Keeper::routine_kind(const Custody& custody) const {
    const bool is_saved = parts_.cache != nullptr || custody.is_persistent;
    return is_saved ? std::optional(Checkpoint::recovery) : std::nullopt;
}

Storage Keeper::secure(const Hold& hold) {
    thread_local Capture capture;
    const Work work{&*hold, &capture};
    capture_all({&work, 1});
    return commit(hold, capture);
}

Capture Keeper::freeze(const Hold& hold, Checkpoint kind) {
    Capture capture;
    capture.prepare(*hold, kind);
    parts_.host.call(hold->shard, [&](Shard& shard) {
        Match* match = shard.find(hold->id);
        if (match != nullptr && match->status() != Match::Status::ended) {
            match->freeze();
            capture.take(*match, *hold, shard.now());
        }
    });
    return capture;
}

void Keeper::thaw(const Hold& hold) {
    parts_.host.insist(hold->shard, [&](Shard& shard) {
        if (Match* match = shard.find(hold->id)) {
            match->thaw();
        }
    });
}

Storage Keeper::commit(const Hold& hold, Capture& capture) {
    const Work work{&*hold, &capture};
    return capture.is_taken() ? commit_all({&work, 1}).front() : Storage::failed;
}

void Keeper::let_go(const Hold& hold) {
    parts_.writer.forget(hold->id);
    close(*hold, RecordingEnd::match_left);
}

void Keeper::close(Custody& custody, RecordingEnd why) {
    parts_.recorder.finish(custody.id, why);
    custody.is_over = true;
    seats_.remove(custody);
    const std::scoped_lock lock(mutex_);
    custodies_.erase(custody.id);
}

void Keeper::settle(Match& retired) {
    if (const Hold held = hold(retired.plan().id)) {
        thread_local Capture capture;
        capture.prepare(*held, routine_kind(*held));
        capture.take(retired, *held, {});
        commit(held, capture);
    }
}

void Keeper::run_round() {
    const std::uint64_t share = rounds_++ % shares;
    std::vector<std::vector<std::shared_ptr<Custody>>> due(parts_.host.shards());
    for (std::shared_ptr<Custody>& custody : custodies()) {
        if (mix(custody->id.value) % shares == share) {
            due[custody->shard].push_back(std::move(custody));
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

void Keeper::save_all(int shard, std::span<const std::shared_ptr<Custody>> due) {
    for (auto next = due.begin(); next != due.end();) {
        std::vector<Hold> holds;
        std::vector<Work> batch;
        for (; next != due.end() && batch.size() < captures_at_once; ++next) {
            // Whoever has it now is about to take a checkpoint, or to move it.
            if (Hold held(*next, std::try_to_lock); held && held->shard == shard) {
                batch.push_back({&*held, &captures_[batch.size()]});
                holds.push_back(std::move(held));
            }
        }
        capture_all(batch);
        std::erase_if(batch, [](const Work& work) { return !work.capture->is_taken(); });
        commit_all(batch);
    }
}

void Keeper::capture_all(std::span<const Work> batch) {
    if (batch.empty()) {
        return;
    }
    for (const Work& work : batch) {
        work.capture->prepare(*work.custody, routine_kind(*work.custody));
    }
    parts_.host.call(batch.front().custody->shard, [&](Shard& shard) {
        const Instant start = shard.now();
        for (const Work& work : batch) {
            if (Match* match = shard.find(work.custody->id)) {
                work.capture->take(*match, *work.custody, start);
            }
        }
        parts_.tally.capture_ns += (shard.now() - start).count();
    });
}

HistoryBatch Keeper::history_of(const Work& work) const {
    const auto& [custody, capture] = work;
    HistoryBatch batch{.match = custody->id,
                       .epoch = custody->epoch,
                       .step = capture->step(),
                       .players = capture->players(),
                       .started = capture->status() == Match::Status::active};
    batch.opening.swap(custody->opening);
    add_journal(capture->journal(), custody->map->game(), custody->map->rate(), wall_time_now(),
                batch);
    return batch;
}

PackedCheckpoint Keeper::pack(const Work& work, std::string unwritten) const {
    const auto& [custody, capture] = work;
    const bool has_ended = capture->status() == Match::Status::ended;
    const SavedMatch saved{.kind = has_ended ? SavedMatch::Kind::last
                                   : capture->kind() == Checkpoint::move
                                       ? SavedMatch::Kind::move
                                       : SavedMatch::Kind::routine,
                           .match = custody->id,
                           .epoch = custody->epoch,
                           .step = capture->step(),
                           .time = wall_time_now(),
                           .map = custody->map->name(),
                           .build = custody->map->game().build_id,
                           .map_hash = custody->map->hash(),
                           .is_persistent = custody->is_persistent,
                           .history = std::move(unwritten),
                           .state = std::string(text_of(capture->state()))};
    return {{saved.match, saved.epoch, parts_.host_id, custody->shard, has_ended ? "" : saved.map,
             saved.build, saved.map_hash, saved.time, saved.is_persistent},
            saved.pack()};
}

std::vector<Storage> Keeper::commit_all(std::span<const Work> batch) {
    std::vector<PackedCheckpoint> checkpoints;
    std::vector<std::uint64_t> marks;
    std::vector<SeatRecord> records;
    for (const Work& work : batch) {
        parts_.recorder.add({work.custody->id, work.custody->epoch, work.custody->map},
                            work.capture->reel());
        work.custody->players = work.capture->players();
        work.custody->median_loss = work.capture->median_loss();
        seats_.update(*work.custody, *work.capture, SystemClock().now(), records);
        if (routine_kind(*work.custody)) {
            Staged staged = parts_.writer.stage(history_of(work));
            checkpoints.push_back(pack(work, std::move(staged.unwritten)));
            checkpoints.back().lacks_row = staged.has_opening;
            marks.push_back(staged.mark);
        } else {
            parts_.writer.write(history_of(work));
        }
    }
    const std::vector<Storage> stored =
        checkpoints.empty() ? std::vector<Storage>{} : parts_.checkpoints.store(checkpoints);
    publish(batch, records);

    std::vector<Storage> outcomes(batch.size(), Storage::stored);
    for (std::size_t index = 0, saved = 0; index < batch.size(); ++index) {
        Custody& custody = *batch[index].custody;
        const bool has_ended = batch[index].capture->status() == Match::Status::ended;
        if (routine_kind(custody)) {
            outcomes[index] = stored[saved];
            const bool is_stored = stored[saved] == Storage::stored;
            ++(is_stored ? parts_.tally.checkpoints : parts_.tally.checkpoint_failures);
            parts_.tally.checkpoint_bytes += is_stored ? checkpoints[saved].bytes.size() : 0;
            // A result needs no checkpoint: the database takes it with the last messages or not at
            // all, and lets nobody resume a match that has one.
            if (is_stored || has_ended) {
                parts_.writer.release(custody.id, marks[saved]);
            }
            ++saved;
        }
        if (has_ended) {
            close(custody, RecordingEnd::match_ended);
        } else if (outcomes[index] == Storage::superseded) {
            parts_.supersessions.note(custody.id, custody.epoch);
        }
    }
    return outcomes;
}

void Keeper::publish(std::span<const Work> batch, std::span<const SeatRecord> records) const {
    if (parts_.cache != nullptr && !parts_.cache->record(records)) {
        for (const Work& work : batch) {
            work.custody->seats_due = {};
        }
    }
}

}  // namespace tactus::detail
