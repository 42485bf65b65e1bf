#include <fmt/core.h>

#include <tactus/control/cluster/abandon.hpp>
#include <tactus/control/host/matches/match_lifecycle.hpp>
#include <tactus/control/host/matches/watchdog.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/periodic_thread.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_audited = 100'000;

void log_match(LogLevel level, MatchId id, std::string_view text) {
    log(level, fmt::format("match {}: {}", to_string(id), text));
}

}  // namespace

/// Keeps the audit and other bids away from a match that is between the database and a shard.
class MatchLifecycle::Underway {
public:
    Underway(MatchLifecycle& lifecycle, MatchId id) : lifecycle_(lifecycle), id_(id) {
        const std::scoped_lock lock(lifecycle_.mutex_);
        if (!lifecycle_.underway_.insert(id).second) {
            throw TakeoverRefused("this host is already taking the match over");
        }
    }

    Underway(const Underway&) = delete;

    ~Underway() {
        const std::scoped_lock lock(lifecycle_.mutex_);
        lifecycle_.underway_.erase(id_);
        if (may_own_ && std::uncaught_exceptions() > 0) {
            lifecycle_.is_in_doubt_ = true;
        }
    }

    /// From here on a failure may leave the match this host's in the database.
    void may_own(bool may = true) { may_own_ = may; }

private:
    MatchLifecycle& lifecycle_;
    MatchId id_;
    bool may_own_ = false;
};

std::variant<MatchLock, MatchRecord> MatchLifecycle::create(const Order& order) {
    const HostLease& self = parts_.status.identity();
    const Map& map = *order.hosted.map;
    const NewMatch row{{secure_random<std::uint64_t>() | 1},
                       map.name(),
                       map.game().name,
                       self.id,
                       self.zone,
                       order.idempotency_key,
                       order.request};
    Underway underway(*this, row.id);
    const MatchPlan plan{.id = row.id,
                         .hosted = order.hosted,
                         .seed = secure_random<std::uint64_t>(),
                         .endless = order.is_endless,
                         .keeps_journal = true,
                         .is_recorded = parts_.recorder.records(order.hosted.settings)};
    auto made = builder_.run([&] { return std::make_unique<HostedMatch>(plan); });
    if (const auto problem =
            order.origin != nullptr ? made->match.fork(*order.origin) : std::nullopt) {
        throw UnfitCheckpoint(problem->text);
    }
    underway.may_own();
    // Only a key needs the database now. Without one, the row can follow with the history.
    bool has_row = false;
    try {
        if (!row.idempotency_key.empty() || parts_.writer.figures().database_up) {
            const Creation creation = parts_.history.create(row);
            if (!creation.is_new) {
                return creation.match;
            }
            has_row = true;
        }
    } catch (const DatabaseError&) {
        if (!row.idempotency_key.empty()) {
            throw;
        }
    }

    MatchLock match_lock = parts_.checkpointer.keep(made->match);
    if (!has_row) {
        match_lock->opening = row;
    }
    std::optional<MatchSummary> summary;
    try {
        summary = parts_.matches.adopt(std::move(made), Shard::Need::ordinary);
    } catch (const ShardUnresponsive& error) {
        log(LogLevel::error, error.what());
    }
    if (!summary) {
        parts_.checkpointer.let_go(match_lock);
        if (has_row) {
            parts_.history.discard(row.id, 1);
        }
        underway.may_own(false);
        throw NoRoom(
            "this host has no room for another match: every shard is at its load or match limit");
    }
    match_lock->shard = summary->shard;
    log_match(LogLevel::info, row.id,
              fmt::format("created, map {}, shard {}", map.name(), summary->shard));
    return match_lock;
}

HostedMap MatchLifecycle::map_for(const SavedMatch& saved) const {
    std::vector<HostedMap> versions = parts_.maps.replaced();
    const auto current = parts_.maps.current();
    if (const auto named = current->find(saved.map); named != current->end()) {
        versions.insert(versions.begin(), named->second);
    }
    auto fitting = std::ranges::find_if(versions, [&](const HostedMap& version) {
        return version.map->name() == saved.map && version.map->hash() == saved.map_hash;
    });
    // A persistent world goes on in an edited map, if it still fits.
    if (fitting == versions.end() && saved.is_persistent && current->contains(saved.map)) {
        fitting = versions.begin();
    }
    if (fitting == versions.end()) {
        throw UnfitCheckpoint("the checkpoint is of the map \"" + excerpt(saved.map) +
                              "\", which this host lacks or has in another version");
    }
    HostedMap hosted = *fitting;
    if (!saved.is_persistent) {
        hosted.settings = for_a_while(hosted.settings);
    }
    return hosted;
}

std::unique_ptr<HostedMatch> MatchLifecycle::restore(const SavedMatch& saved,
                                                     std::uint32_t epoch) const {
    const CrashContext crash_context(saved.match, saved.step);
    const HostedMap hosted = map_for(saved);
    auto made = std::make_unique<HostedMatch>(
        MatchPlan{.id = saved.match,
                  .hosted = hosted,
                  .epoch = epoch,
                  .keeps_journal = true,
                  .is_recorded = parts_.recorder.records(hosted.settings)});
    if (const std::optional<Problem> problem = made->match.restore(bytes_of(saved.state))) {
        throw UnfitCheckpoint(problem->text);
    }
    return made;
}

void MatchLifecycle::claim(const SavedMatch& saved, std::uint32_t epoch, EpochCause cause) {
    const HostLease& self = parts_.status.identity();
    const ClaimResult verdict =
        parts_.history.claim({saved.match, epoch, self.id, self.zone, saved.step, cause});
    if (verdict.kind == ClaimResult::Kind::stale_checkpoint) {
        throw BadCheckpoint("the checkpoint is older than an outbox message that has gone out");
    }
    if (verdict.kind != ClaimResult::Kind::granted) {
        throw TakeoverRefused("another host has taken the match, or it is over");
    }
}

int MatchLifecycle::resume(MatchId id, std::uint32_t epoch, std::optional<Step> frozen_at) {
    Underway underway(*this, id);
    // Asked first, so that a bid which cannot win does not keep the owner from its checkpoints.
    const std::optional<MatchRecord> record = parts_.history.find(id);
    if (!record || is_final(record->state) || record->epoch != epoch ||
        parts_.checkpointer.match_lock(id)) {
        throw TakeoverRefused("the match is not running under that epoch");
    }
    if (parts_.checkpointer.size() >= parts_.status.identity().max_matches) {
        throw NoRoom("this host is at its match limit");
    }

    const std::optional<std::string> packed = parts_.checkpoints.fence(id, epoch);
    SavedMatch saved;
    std::unique_ptr<HostedMatch> made;
    try {
        // The database may take longer over the claim than one seizure lasts.
        const PeriodicThread renewal("seizure", fence_time / 3,
                                     [&] { parts_.checkpoints.fence(id, epoch); });
        saved = packed ? SavedMatch::unpack(*packed)
                       : throw BadCheckpoint("the match has no checkpoint");
        if (saved.match != id) {
            throw BadCheckpoint("the checkpoint is corrupt: it is of another match");
        }
        if (frozen_at && (saved.kind != SavedMatch::Kind::move || saved.step != *frozen_at)) {
            throw TakeoverRefused("the match's owner has given up on that move");
        }
        made = saved.kind == SavedMatch::Kind::last ? nullptr : restore(saved, epoch + 1);
        underway.may_own();
        claim(saved, epoch, frozen_at ? EpochCause::migration : EpochCause::recovery);
    } catch (const DatabaseError&) {
        throw;  // The claim may have been granted, so the checkpoint stays seized.
    } catch (...) {
        underway.may_own(false);
        parts_.checkpoints.unfence(id);
        throw;
    }

    if (parts_.writer.adopt(id, epoch + 1, saved.history) || !made) {
        parts_.writer.flush();
        log_match(LogLevel::info, id, "it had ended, and its result is now written");
        return 0;
    }
    const int shard = take_up(std::move(made));
    if (!frozen_at) {
        ++parts_.counters.recoveries;
        parts_.counters.add_downtime(saved.time);
    }
    log_match(LogLevel::info, id,
              fmt::format("{} at step {}, epoch {}, shard {}", frozen_at ? "arrived" : "recovered",
                          saved.step.number, epoch + 1, shard));
    return shard;
}

int MatchLifecycle::take_up(std::unique_ptr<HostedMatch> made) {
    const MatchLock match_lock = parts_.checkpointer.keep(made->match);
    try {
        const std::optional<MatchSummary> summary =
            parts_.matches.adopt(std::move(made), Shard::Need::urgent);
        match_lock->shard =
            summary ? summary->shard : throw NoRoom("this host is at its match limit");
    } catch (...) {
        parts_.checkpointer.let_go(match_lock);
        throw;
    }
    parts_.checkpointer.checkpoint_now(match_lock);

    // Those who know only the host ask its first shard. A lone host's tickets name any.
    const CloseMessage redirect{DisconnectReason::moved,
                                parts_.status.route_within(match_lock->shard), match_lock->epoch};
    for (int other = 0; other < (parts_.cluster != nullptr ? 1 : parts_.host.shards()); ++other) {
        if (other != match_lock->shard) {
            parts_.host.call(other, [&](Shard& shard) { shard.forward(match_lock->id, redirect); });
        }
    }
    return match_lock->shard;
}

bool MatchLifecycle::is_here(MatchId id) {
    const std::scoped_lock lock(mutex_);
    return underway_.contains(id) || parts_.matches.knows(id);
}

void MatchLifecycle::stop_and_redirect(const MatchLock& match_lock,
                                       const CloseMessage& close_message) {
    parts_.matches.strike_off(match_lock->id);
    parts_.host.retry_until_done(
        match_lock->shard, [&](Shard& shard) { shard.forward(match_lock->id, close_message); });
    parts_.checkpointer.let_go(match_lock);
}

CloseMessage MatchLifecycle::close_message_for(const MatchRecord& match) {
    const std::optional<Address> owner = address_in_host_id(match.host);
    if (!is_final(match.state) && owner) {
        return {DisconnectReason::moved, {*owner, 0}, match.epoch};
    }
    return {match.state == MatchState::ended ? DisconnectReason::match_ended
                                             : DisconnectReason::match_crashed};
}

void MatchLifecycle::check_superseded(MatchId id, std::uint32_t epoch) {
    const MatchLock match_lock = parts_.checkpointer.match_lock(id);
    if (!match_lock || match_lock->epoch != epoch) {
        return;
    }
    // Redis will do while the database is away.
    std::optional<MatchRecord> record;
    try {
        record = parts_.history.find(id);
    } catch (const DatabaseError&) {
        const auto label =
            parts_.cluster != nullptr ? parts_.cluster->cache.label(id) : std::nullopt;
        if (label) {
            record = MatchRecord{{.id = id, .host = label->host}, MatchState::active, label->epoch};
        }
    }
    if (record && (record->epoch > epoch || is_final(record->state))) {
        stop_and_redirect(match_lock, close_message_for(*record));
        ++parts_.counters.superseded;
        log_match(LogLevel::warning, id,
                  is_final(record->state) ? "stopped, as the cluster has given it a result"
                                          : fmt::format("stopped, as {} has it at epoch {}",
                                                        record->host, record->epoch));
    }
}

void MatchLifecycle::review(Supersessions& supersessions) {
    // One that is missed is noted again at its next checkpoint.
    for (const auto& [id, epoch] : supersessions.take()) {
        check_superseded(id, epoch);
    }
    if (parts_.writer.figures().database_up && is_in_doubt_.exchange(false)) {
        try {
            audit();
        } catch (...) {
            is_in_doubt_ = true;
            throw;
        }
    }
}

void MatchLifecycle::audit() {
    const std::string& self = parts_.status.identity().id;
    for (const MatchRecord& match :
         parts_.history.matches({.running = true, .host = self, .limit = max_audited})) {
        if (is_here(match.id)) {
            continue;
        }
        try {
            resume(match.id, match.epoch, {});
        } catch (const TakeoverRefused&) {
            continue;
        } catch (const RedisError&) {
            throw;
        } catch (const DatabaseError&) {
            throw;
        } catch (const std::runtime_error& error) {
            const std::optional<MatchRecord> now = parts_.history.find(match.id);
            if (now && now->host == self) {
                give_up(*now, error.what());
            }
        }
    }
}

void MatchLifecycle::give_up(const MatchRecord& match, std::string_view reason) {
    if (!abandon(match, reason, parts_.checkpoints, parts_.history, parts_.counters)) {
        return;
    }
    for (int index = 0; index < parts_.host.shards(); ++index) {
        parts_.host.call(index, [&](Shard& shard) {
            shard.forward(match.id, {DisconnectReason::match_crashed});
        });
    }
}

MatchSettings for_a_while(MatchSettings settings) {
    if (settings.empty_timeout == Duration{}) {
        settings.empty_timeout = MatchSettings{}.empty_timeout;
    }
    return settings;
}

}  // namespace tactus::detail
