#include <fmt/core.h>

#include <tactus/control/host/matches/match_log.hpp>
#include <tactus/control/host/matches/match_starter.hpp>
#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/support/periodic_thread.hpp>

namespace tactus::detail {

/// Keeps a match in the registry as `starting`, which keeps audits and other takeovers away from
/// it. One that has not been launched by the end is taken out again.
class MatchStarter::Attempt {
public:
    Attempt(MatchStarter& starter, MatchId id)
        : starter_(starter), match_(starter.registry_.add(id)) {
        if (!match_) {
            throw TakeoverRefused("this host already has the match, or is taking it over");
        }
    }
    Attempt(const Attempt&) = delete;

    ~Attempt() {
        if (match_ && match_->state == HostedState::starting) {
            starter_.registry_.set_state(*match_, HostedState::gone);
        }
        if (may_own_ && std::uncaught_exceptions() > 0) {
            starter_.is_ownership_in_doubt_ = true;
        }
    }

    MatchLock& match() { return match_; }

    /// Whether a failure from here on may leave the match this host's in the database.
    void set_may_own(bool may_own) { may_own_ = may_own; }

private:
    MatchStarter& starter_;
    MatchLock match_;
    bool may_own_ = false;
};

std::variant<MatchLock, MatchRecord> MatchStarter::create(const Order& order) {
    const Map& map = *order.hosted.map;
    if (may_have_unknown_worlds_ && order.hosted.settings.is_persistent()) {
        throw NoRoom("this host makes no persistent world until it has read its own from " +
                     history_.name());
    }
    const NewMatch row{{secure_random<std::uint64_t>() | 1},
                       map.name(),
                       map.game().name,
                       self_.id,
                       self_.zone,
                       order.idempotency_key,
                       order.request,
                       order.options.tags};
    Attempt attempt(*this, row.id);
    MatchLock& match = attempt.match();
    auto made = builder_.make(row.id, order.hosted, order.is_endless,
                              order.fill_to.value_or(order.hosted.settings.fill_to), order.origin,
                              order.options);
    match->options = std::make_shared<MatchOptions>(order.options);
    match->map_hash = map.hash();

    // Only a key needs the database now. Without one, the row can follow with the history.
    attempt.set_may_own(true);
    match->unwritten_row = row;
    try {
        if (!row.idempotency_key.empty() || writer_.is_database_up()) {
            const Creation creation = history_.create(row);
            if (!creation.is_new) {
                return creation.match;
            }
            match->unwritten_row.reset();
        }
    } catch (const DatabaseError&) {
        if (!row.idempotency_key.empty()) {
            throw;
        }
    }

    try {
        if (lifecycle_.launch(match, std::move(made), Shard::Need::ordinary)) {
            log_match(LogLevel::info, row.id,
                      fmt::format("created, map {}, shard {}", map.name(), match->shard.load()));
            return std::move(match);
        }
    } catch (const ShardUnresponsive& error) {
        log(LogLevel::error, error.what());
    }
    if (!match->unwritten_row) {
        history_.discard(row.id, 1);
    }
    attempt.set_may_own(false);
    throw NoRoom(
        "this host has no room for another match: every shard is at its load or match limit");
}

std::unique_ptr<MigrationAttempt> MatchStarter::begin_migration(const SavedMatch& saved) {
    const std::uint64_t build = builder_.build_for(saved);
    if (!saved.is_persistent || build == saved.build) {
        return {};
    }
    auto attempt = std::make_unique<MigrationAttempt>(history_, saved.match, build);
    log_match(LogLevel::info, saved.match,
              fmt::format("migrating from build {:016x} to {:016x}", saved.build, build));
    return attempt;
}

/// A backend drops a message whose key it has seen, and a key ends with the sequence number.
std::uint64_t MatchStarter::last_used_sequence(const Save& save) {
    if (!save.saved.is_persistent) {
        return 0;
    }
    // A copy may be an import, or in a database from a backup, and then nothing here knows how far
    // the world had got. No journal has this many entries in a millisecond.
    constexpr std::uint64_t sequences_per_ms = 1024;
    const std::uint64_t now_ms = wall_time_now().time_since_epoch() / 1ms;
    return std::max(copies_.last_sequence(save.saved.match),
                    save.copy != 0 ? now_ms * sequences_per_ms : 0);
}

void MatchStarter::rehearse(const Save& save) {
    if (save.saved.kind != SavedMatch::Kind::last) {
        const auto migration = begin_migration(save.saved);
        builder_.restore(save.saved, builder_.map_for(save.saved), save.last_epoch + 1);
    }
}

/// `made` is null if the match had ended.
void MatchStarter::take_ownership(const Claim& claim, Save& save, HostedMatch* made) {
    ClaimResult result;
    if (made != nullptr && save.saved.is_persistent) {
        const bool is_migrated = made->match.was_migrated();
        NewCopy from =
            NewCopy::of(save.saved, std::move(save.packed),
                        is_migrated ? CopyReason::before_migration : CopyReason::takeover);
        from.sequence = made->match.journal().sequence();
        from.has_effects = save.copy == 0 && std::ranges::any_of(unpack_batches(save.saved.history),
                                                                 [](const HistoryBatch& batch) {
                                                                     return !batch.messages.empty();
                                                                 });
        result = copies_.claim(claim, from);
    } else {
        result = history_.claim(claim);
    }
    if (result.kind == ClaimResult::Kind::stale_checkpoint) {
        throw BadCheckpoint("the checkpoint is older than an outbox message that has gone out");
    }
    if (result.kind != ClaimResult::Kind::granted) {
        throw TakeoverRefused("another host has taken the match, or it is over");
    }
}

int MatchStarter::resume(MatchId id, std::uint32_t epoch, std::optional<Step> frozen_at) {
    Attempt attempt(*this, id);
    // Checked before the fence, so that a takeover which cannot succeed does not stop the owner
    // from storing checkpoints.
    const std::optional<MatchRecord> record = history_.find(id);
    if (!record || is_final(record->state) || record->epoch != epoch) {
        throw TakeoverRefused("the match is not running under that epoch");
    }
    if (registry_.live_count() >= self_.max_matches) {
        throw NoRoom("this host is at its match limit");
    }

    const std::optional<std::string> packed = checkpoints_.fence(id, epoch);
    Save save;
    const SavedMatch& saved = save.saved;
    Claim claim{id,         epoch, self_.id,
                self_.zone, {},    frozen_at ? EpochCause::migration : EpochCause::recovery};
    std::unique_ptr<HostedMatch> made;
    std::unique_ptr<MigrationAttempt> migration;  // It lasts until the new build has saved.
    try {
        // The database may take longer over the claim than one fence lasts.
        const PeriodicThread renewal("fence", fence_time / 3,
                                     [&] { checkpoints_.fence(id, epoch); });
        save = frozen_at && packed ? unpack_save(id, *packed) : newest_save(id, packed, copies_);
        if (frozen_at && (saved.kind != SavedMatch::Kind::move || saved.step != *frozen_at)) {
            throw TakeoverRefused("the match's owner has given up on that move");
        }
        claim.step = saved.step;
        claim.saved_epoch = save.last_epoch;
        if (saved.kind != SavedMatch::Kind::last) {
            migration = begin_migration(saved);
            const HostedMap map = builder_.map_for(saved);
            made = builder_.restore(saved, map, claim.new_epoch(), last_used_sequence(save));
            attempt.match()->options = std::make_shared<MatchOptions>(saved.options);
            attempt.match()->map_hash = map.map->hash();
            attempt.match()->instruction_keys = saved.instruction_keys;
        }
        attempt.set_may_own(true);
        take_ownership(claim, save, made.get());
    } catch (const DatabaseError&) {
        throw;  // The claim may have been granted, so the fence stays.
    } catch (...) {
        attempt.set_may_own(false);
        checkpoints_.unfence(id);
        throw;
    }

    if (writer_.adopt(id, claim.new_epoch(), saved.history) || !made) {
        writer_.flush();
        log_match(LogLevel::info, id, "it had ended, and its result is now written");
        return 0;
    }
    if (save.copy != 0) {
        log_match(
            save.checkpoint_fault.empty() ? LogLevel::info : LogLevel::warning, id,
            fmt::format("it goes on from its durable copy {}, of {}{}", save.copy,
                        to_string(saved.time),
                        save.checkpoint_fault.empty() ? "" : ", as " + save.checkpoint_fault));
    }
    for (const std::string& note : made->match.migration_notes()) {
        log_match(LogLevel::info, id, "migrated: " + note);
    }
    launch_restored(attempt.match(), std::move(made));
    const int shard = attempt.match()->shard;
    if (!frozen_at) {
        ++counters_.recoveries;
        counters_.add_downtime(saved.time);
    }
    log_match(LogLevel::info, id,
              fmt::format("{} at step {}, epoch {}, shard {}", frozen_at ? "arrived" : "recovered",
                          saved.step.number, claim.new_epoch(), shard));
    return shard;
}

void MatchStarter::launch_restored(const MatchLock& match, std::unique_ptr<HostedMatch> made) {
    try {
        if (!lifecycle_.launch(match, std::move(made), Shard::Need::urgent)) {
            throw NoRoom("this host is at its match limit");
        }
    } catch (...) {
        checkpointer_.forget(match);
        throw;
    }
    checkpointer_.checkpoint_now(match);
    // A client that knows only the host asks its first shard. A lone host's old tickets name any.
    lifecycle_.point_to(*match, is_lone_ ? self_.shards : 1);
}

}  // namespace tactus::detail
