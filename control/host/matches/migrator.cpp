#include <fmt/core.h>

#include <tactus/control/host/matches/balance.hpp>
#include <tactus/control/host/matches/match_log.hpp>
#include <tactus/control/host/matches/migrator.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration fence_poll_interval = 20ms;

/// Each try freezes a match, so a host that failed one is left alone for a while.
constexpr Duration refusal_memory = 10s;

}  // namespace

void ShardMigrator::move(const MatchLock& match, int shard) {
    const int from = match->shard;
    if (shard == from) {
        return;
    }
    std::optional<MatchPlan> plan;
    matches_.visit(match->id, [&](const Match& running, Instant) { plan = running.plan(); });
    if (!plan) {
        throw MoveFailed("the match has ended");
    }
    // Made before the freeze, to keep the freeze short.
    auto copy = builder_.make_copy(*plan, match->move_room);
    match->recording_room = std::max(match->recording_room, copy->match.recorder().room());
    if (!try_to_move(match, std::move(copy), shard)) {
        throw MoveFailed(fmt::format("shard {} has no room for the match", shard));
    }
    ++counters_.shard_moves;
    log_match(LogLevel::info, match->id, fmt::format("moved from shard {} to {}", from, shard));
}

bool ShardMigrator::try_to_move(const MatchLock& match, std::unique_ptr<HostedMatch> copy,
                                int shard) {
    FrozenMatch frozen = lifecycle_.freeze_for_move(match);
    if (!frozen.capture().is_taken() || copy->match.restore(frozen.capture().state())) {
        return false;
    }
    frozen.begin_move();
    try {
        return lifecycle_.replace_with_copy(match, std::move(copy), shard);
    } catch (const ShardUnresponsive& error) {
        log(LogLevel::error, error.what());
        return false;
    }
}

void ShardMigrator::balance() {
    std::vector<double> loads(shard_pool_.shards());
    for (int shard = 0; shard < shard_pool_.shards(); ++shard) {
        loads[shard] =
            static_cast<double>(shard_pool_.metrics(shard).load_per_mille.value()) / 1000;
    }
    std::vector<MatchLoad> matches;
    for (const std::shared_ptr<MatchEntry>& entry : registry_.live()) {
        matches.push_back({entry->id, entry->shard, entry->players});
    }
    const std::optional<ShardMove> best = evening_move(loads, matches);
    if (!std::exchange(was_uneven_, best.has_value()) || !best) {
        return;
    }
    if (const MatchLock match = registry_.lock(best->match)) {
        move(match, best->to);
    }
}

void HostMigrator::move(const MatchLock& match, std::span<HostLease> hosts,
                        std::set<std::string>& avoided, Cause cause) {
    if (!cluster_.redis.is_up() || !writer_.is_database_up()) {
        const std::string outage = cluster_.redis.outage();
        throw MoveFailed("a match cannot change host while Redis or the database is away" +
                         (outage.empty() ? "" : ": " + outage));
    }

    PlacementRequest wanted{.map = match->map->name(),
                            .build = match->map->game().build_id,
                            .map_hash = match->map_hash,
                            .avoided_hosts = avoided,
                            .is_plain = !match->is_persistent &&
                                        *match->options == MatchOptions{} &&
                                        match->instruction_keys.empty()};
    wanted.avoided_hosts.insert(self_.id);
    wanted.prefer(self_.zone);
    const HostLease* target = place(hosts, wanted);
    const bool may_differ = match->is_persistent && SystemClock().now() >= match->other_version_due;
    for (std::optional<std::uint64_t>* demand : {&wanted.map_hash, &wanted.build}) {
        if (target == nullptr && may_differ) {
            demand->reset();
            target = place(hosts, wanted);
        }
    }
    if (target == nullptr) {
        throw MoveFailed("no host can take the match: " + explain_refusal(hosts, wanted));
    }
    try {
        if (cause == Cause::drain) {
            clear_the_way(*target);
        }
        hand_over(match, *target);
    } catch (const MoveFailed&) {
        // A host whose map or build does not fit this match may still take the others.
        if (wanted.map_hash) {
            avoided.insert(target->id);
        } else {
            match->other_version_due = SystemClock().now() + refusal_memory;
        }
        ++counters_.migration_failures;
        throw;
    }
    ++counters_.migrations;
    log_match(LogLevel::info, match->id, "moved to " + target->id);
}

/// Does, while the match still plays, what its players would otherwise wait for once it is frozen.
void HostMigrator::clear_the_way(const HostLease& target) {
    // This opens the connection that the offer will use, and shows a host that has hung.
    try {
        cluster_.peers.request(target.api, "GET", "/healthz");
    } catch (const PeerUnreachable& error) {
        throw MoveFailed(target.id + " did not take the match: " + error.what());
    }
    // The other host's claim needs the match's row, which our history writer keeps locked until its
    // transaction is on the database's disk. After a flush the writer rests for `history.flush_ms`.
    // One that is working through its spool would take too long to wait for.
    if (writer_.figures().spool_bytes == 0) {
        writer_.flush();
    }
}

void HostMigrator::hand_over(const MatchLock& match, const HostLease& target) {
    FrozenMatch frozen = lifecycle_.freeze_for_move(match);
    std::string failure = "its checkpoint could not be stored";
    std::optional<CloseMessage> redirect;
    frozen.begin_move();
    try {
        if (frozen.commit() == StoreResult::stored) {
            HttpResponse answer = cluster_.peers.ask_to_resume(target.api, match->id, match->epoch,
                                                               frozen.capture().step());
            const auto shard = parse_unsigned(answer.headers[shard_header]);
            failure = detail_of(answer);
            if (answer.status == 200 && shard) {
                redirect = {DisconnectReason::moved, target.route_to(static_cast<int>(*shard)),
                            match->epoch + 1};
            }
        }
    } catch (const PeerUnreachable& error) {
        failure = error.what();
    }
    if (!redirect && frozen.capture().is_taken()) {
        redirect = cancel_offer(match);
    }
    if (!redirect) {
        throw MoveFailed(target.id + " did not take the match: " + failure);
    }
    lifecycle_.stop_and_redirect(match, *redirect);
}

/// The other host did not say that it took the match, but it may have, or may be about to. It
/// accepts only the checkpoint of the move, so storing a routine one in its place stops it, unless
/// it has already fenced the checkpoint. Gives the way to that host if it does get the match.
std::optional<CloseMessage> HostMigrator::cancel_offer(const MatchLock& match) {
    for (const Instant deadline = SystemClock().now() + 2 * fence_time;
         SystemClock().now() < deadline; std::this_thread::sleep_for(fence_poll_interval)) {
        try {
            const StoreResult stored = checkpointer_.checkpoint_now(match);
            const std::optional<MatchRecord> record = history_.find(match->id);
            if (record && record->epoch > match->epoch) {
                return close_message_for(*record, match->shard);
            }
            if (stored != StoreResult::fenced) {
                break;
            }
        } catch (const std::runtime_error&) {
            break;  // The match plays on here. If it has a later owner, the next checkpoint shows
                    // it.
        }
    }
    return {};
}

void HostMigrator::drain(FunctionRef<bool()> is_stopping) {
    std::vector<HostLease> hosts = cluster_.leases.hosts();
    std::erase_if(hosts, [&](const HostLease& host) { return host.id == self_.id; });
    std::erase_if(refused_until_,
                  [](const auto& host) { return host.second <= SystemClock().now(); });
    std::set<std::string> avoided;
    for (const auto& [host, until] : refused_until_) {
        avoided.insert(host);
    }
    for (const std::shared_ptr<MatchEntry>& entry : registry_.live()) {
        const MatchLock match(entry);
        try {
            if (match && !is_stopping()) {
                move(match, hosts, avoided, Cause::drain);
            }
        } catch (const MoveFailed& failure) {
            if (std::exchange(match->why_stranded, failure.what()) != failure.what()) {
                log_match(LogLevel::warning, entry->id, "stays for now: " + match->why_stranded);
            }
        }
    }
    for (const std::string& host : avoided) {
        refused_until_.try_emplace(host, SystemClock().now() + refusal_memory);
    }
}

}  // namespace tactus::detail
