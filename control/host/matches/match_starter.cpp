#include <fmt/core.h>

#include <tactus/control/host/matches/match_log.hpp>
#include <tactus/control/host/matches/match_starter.hpp>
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
    const NewMatch row{{secure_random<std::uint64_t>() | 1},
                       map.name(),
                       map.game().name,
                       self_.id,
                       self_.zone,
                       order.idempotency_key,
                       order.request};
    Attempt attempt(*this, row.id);
    MatchLock& match = attempt.match();
    auto made = builder_.make(row.id, order.hosted, order.is_endless, order.origin);

    // Only a key needs the database now. Without one, the row can follow with the history.
    attempt.set_may_own(true);
    match->unwritten_row = row;
    try {
        if (!row.idempotency_key.empty() || writer_.figures().database_up) {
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

void MatchStarter::claim(const SavedMatch& saved, std::uint32_t epoch, EpochCause cause) {
    const ClaimResult result =
        history_.claim({saved.match, epoch, self_.id, self_.zone, saved.step, cause});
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
    SavedMatch saved;
    std::unique_ptr<HostedMatch> made;
    try {
        // The database may take longer over the claim than one fence lasts.
        const PeriodicThread renewal("fence", fence_time / 3,
                                     [&] { checkpoints_.fence(id, epoch); });
        saved = packed ? SavedMatch::unpack(*packed)
                       : throw BadCheckpoint("the match has no checkpoint");
        if (saved.match != id) {
            throw BadCheckpoint("the checkpoint is corrupt: it is of another match");
        }
        if (frozen_at && (saved.kind != SavedMatch::Kind::move || saved.step != *frozen_at)) {
            throw TakeoverRefused("the match's owner has given up on that move");
        }
        made = saved.kind == SavedMatch::Kind::last ? nullptr : builder_.restore(saved, epoch + 1);
        attempt.set_may_own(true);
        claim(saved, epoch, frozen_at ? EpochCause::migration : EpochCause::recovery);
    } catch (const DatabaseError&) {
        throw;  // The claim may have been granted, so the fence stays.
    } catch (...) {
        attempt.set_may_own(false);
        checkpoints_.unfence(id);
        throw;
    }

    if (writer_.adopt(id, epoch + 1, saved.history) || !made) {
        writer_.flush();
        log_match(LogLevel::info, id, "it had ended, and its result is now written");
        return 0;
    }
    launch_restored(attempt.match(), std::move(made));
    const int shard = attempt.match()->shard;
    if (!frozen_at) {
        ++counters_.recoveries;
        counters_.add_downtime(saved.time);
    }
    log_match(LogLevel::info, id,
              fmt::format("{} at step {}, epoch {}, shard {}", frozen_at ? "arrived" : "recovered",
                          saved.step.number, epoch + 1, shard));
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
