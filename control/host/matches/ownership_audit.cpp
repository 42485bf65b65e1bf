#include <fmt/core.h>

#include <tactus/control/cluster/abandon.hpp>
#include <tactus/control/host/matches/match_log.hpp>
#include <tactus/control/host/matches/ownership_audit.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_audited = 100'000;

}  // namespace

std::optional<MatchRecord> OwnershipAudit::latest_record(MatchId id) const {
    try {
        return history_.find(id);
    } catch (const DatabaseError&) {
        // Redis knows who last stored a checkpoint, which will do while the database is away.
        const auto label = cache_ != nullptr ? cache_->label(id) : std::nullopt;
        if (!label) {
            return {};
        }
        return MatchRecord{{.id = id, .host = label->host}, MatchState::active, label->epoch};
    }
}

void OwnershipAudit::stop_superseded(const Supersessions::Noted& noted) {
    // If this throws, the rest are noted again at their next checkpoints.
    for (const auto& [id, epoch] : noted) {
        const MatchLock match = registry_.lock(id);
        const auto record = match && match->epoch == epoch ? latest_record(id) : std::nullopt;
        if (!record || (record->epoch <= epoch && !is_final(record->state))) {
            continue;
        }
        lifecycle_.stop_and_redirect(match, close_message_for(*record, match->shard));
        ++counters_.superseded;
        log_match(LogLevel::warning, id,
                  is_final(record->state) ? "stopped, as the cluster has given it a result"
                                          : fmt::format("stopped, as {} has it at epoch {}",
                                                        record->host, record->epoch));
    }
}

std::vector<MatchRecord> OwnershipAudit::missing_matches() const {
    std::vector<MatchRecord> matches =
        history_.matches({.running = true, .host = self_.id, .limit = max_audited});
    std::erase_if(matches, [&](const MatchRecord& match) { return registry_.contains(match.id); });
    return matches;
}

void OwnershipAudit::resolve_doubt() {
    if (!starter_.is_ownership_in_doubt().exchange(false)) {
        return;
    }
    try {
        for (const MatchRecord& match : missing_matches()) {
            resume_or_give_up(match);
        }
    } catch (...) {
        starter_.is_ownership_in_doubt() = true;
        throw;
    }
}

void OwnershipAudit::resume_or_give_up(const MatchRecord& match) {
    try {
        starter_.resume(match.id, match.epoch, {});
    } catch (const TakeoverRefused&) {
        return;
    } catch (const RedisError&) {
        throw;
    } catch (const DatabaseError&) {
        throw;
    } catch (const std::runtime_error& error) {
        const std::optional<MatchRecord> now = history_.find(match.id);
        if (now && now->host == self_.id) {
            give_up(*now, error.what());
        }
    }
}

void OwnershipAudit::give_up(const MatchRecord& match, const std::string& reason) {
    if (copies_.is_world(match.id)) {
        leave_waiting(match, reason);
    } else if (abandon(match, reason, checkpoints_, copies_, counters_)) {
        lifecycle_.announce_crash(match.id);
    }
}

void OwnershipAudit::leave_waiting(const MatchRecord& world, const std::string& reason) {
    copies_.note_waiting(world, reason, cache_ != nullptr);
    lifecycle_.announce_wait(world);
}

}  // namespace tactus::detail
