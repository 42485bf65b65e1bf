#include <fmt/core.h>

#include <tactus/control/host/matches/balance.hpp>
#include <tactus/control/host/matches/migrator.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration fence_poll_interval = 20ms;

/// Each try freezes a match, so a host that failed one is left alone for a while.
constexpr Duration refusal_memory = 10s;

}  // namespace

void Migrator::to_shard(const MatchLock& match_lock, int shard) {
    const int from = match_lock->shard;
    if (shard == from) {
        return;
    }
    std::optional<MatchPlan> plan;
    parts_.matches.visit(match_lock->id, [&](const Match& match, Instant) { plan = match.plan(); });
    if (!plan) {
        throw MoveFailed("the match has ended");
    }
    auto copy = std::make_unique<HostedMatch>(*plan);
    match_lock->recording_room =
        std::max(match_lock->recording_room, copy->match.recorder().room());
    MatchCapture capture = parts_.checkpointer.freeze(match_lock, Checkpoint::move);
    bool has_moved = false;
    try {
        has_moved = capture.is_taken() && !copy->match.restore(capture.state()) &&
                    parts_.matches.relocate(std::move(copy), shard);
    } catch (const ShardUnresponsive& error) {
        log(LogLevel::error, error.what());
    }
    if (has_moved) {
        const CloseMessage close_message{DisconnectReason::moved, parts_.status.route_within(shard),
                                         match_lock->epoch};
        parts_.host.retry_until_done(
            from, [&](Shard& old) { old.forward(match_lock->id, close_message); });
        match_lock->shard = shard;
    } else {
        parts_.checkpointer.thaw(match_lock);
    }
    parts_.checkpointer.commit(match_lock, capture);
    if (!has_moved) {
        throw MoveFailed(fmt::format("shard {} has no room for the match", shard));
    }
    ++parts_.counters.shard_moves;
    log(LogLevel::info,
        fmt::format("match {}: moved from shard {} to {}", to_string(match_lock->id), from, shard));
}

void Migrator::to_host(const MatchLock& match_lock, std::span<HostLease> hosts,
                       std::set<std::string>& avoided) {
    if (!parts_.cluster->redis.is_up() || !parts_.writer.figures().database_up) {
        throw MoveFailed("a match cannot change host while Redis or the database is away");
    }
    const HostLease& self = parts_.status.identity();
    PlacementRequest wanted{.map = match_lock->map->name(),
                            .build = match_lock->map->game().build_id,
                            .map_hash = match_lock->map->hash(),
                            .avoided_hosts = avoided};
    wanted.avoided_hosts.insert(self.id);
    wanted.prefer(self.zone);
    const HostLease* target = place(hosts, wanted);
    if (target == nullptr && match_lock->is_persistent &&
        SystemClock().now() >= match_lock->edited_map_due) {
        wanted.map_hash.reset();
        target = place(hosts, wanted);
    }
    if (target == nullptr) {
        throw MoveFailed("no host can take the match: " + explain_refusal(hosts, wanted));
    }
    try {
        hand_over(match_lock, *target);
    } catch (const MoveFailed&) {
        // That one match does not fit an edited map is no reason to keep the others from its host.
        if (wanted.map_hash) {
            avoided.insert(target->id);
        } else {
            match_lock->edited_map_due = SystemClock().now() + refusal_memory;
        }
        ++parts_.counters.migration_failures;
        throw;
    }
    ++parts_.counters.migrations;
    log(LogLevel::info, "match " + to_string(match_lock->id) + ": moved to " + target->id);
}

void Migrator::hand_over(const MatchLock& match_lock, const HostLease& target) {
    MatchCapture capture = parts_.checkpointer.freeze(match_lock, Checkpoint::move);
    std::string failure = "its checkpoint could not be stored";
    std::optional<CloseMessage> close_message;
    try {
        if (parts_.checkpointer.commit(match_lock, capture) == StoreResult::stored) {
            HttpResponse answer = parts_.cluster->peers.ask_to_resume(
                target.api, match_lock->id, match_lock->epoch, capture.step());
            const auto shard = parse_unsigned(answer.headers[shard_header]);
            failure = detail_of(answer);
            if (answer.status == 200 && shard) {
                close_message = {DisconnectReason::moved, target.route_to(static_cast<int>(*shard)),
                                 match_lock->epoch + 1};
            }
        }
    } catch (const PeerUnreachable& error) {
        failure = error.what();
    }
    if (!close_message && capture.is_taken()) {
        close_message = call_off(match_lock);
    }
    if (!close_message) {
        parts_.checkpointer.thaw(match_lock);
        throw MoveFailed(target.id + " did not take the match: " + failure);
    }
    lifecycle_.stop_and_redirect(match_lock, *close_message);
}

/// With no answer, the other host may have the match, or may yet take it. Storing a routine
/// checkpoint shuts that door, unless the host is already through it. Gives the way there if so.
std::optional<CloseMessage> Migrator::call_off(const MatchLock& match_lock) {
    for (const Instant deadline = SystemClock().now() + 2 * fence_time;
         SystemClock().now() < deadline; std::this_thread::sleep_for(fence_poll_interval)) {
        try {
            const StoreResult storage = parts_.checkpointer.checkpoint_now(match_lock);
            const std::optional<MatchRecord> record = parts_.history.find(match_lock->id);
            if (record && record->epoch > match_lock->epoch) {
                return MatchLifecycle::close_message_for(*record);
            }
            if (storage != StoreResult::fenced) {
                break;
            }
        } catch (const std::runtime_error&) {
            break;  // It plays on, and hears of any later epoch as a host that was cut off does.
        }
    }
    return {};
}

void Migrator::drain(const std::atomic<bool>& is_stopping) {
    std::vector<HostLease> hosts = parts_.cluster->leases.hosts();
    std::erase_if(hosts,
                  [&](const HostLease& host) { return host.id == parts_.status.identity().id; });
    std::erase_if(refused_until_,
                  [](const auto& host) { return host.second <= SystemClock().now(); });
    std::set<std::string> avoided;
    for (const auto& [host, until] : refused_until_) {
        avoided.insert(host);
    }
    for (const std::shared_ptr<MatchEntry>& entry : parts_.checkpointer.entries()) {
        const MatchLock match_lock(entry);
        try {
            if (match_lock && !is_stopping) {
                to_host(match_lock, hosts, avoided);
            }
        } catch (const MoveFailed& failure) {
            if (std::exchange(match_lock->why_stranded, failure.what()) != failure.what()) {
                log(LogLevel::warning,
                    "match " + to_string(entry->id) + ": stays for now: " + failure.what());
            }
        }
    }
    for (const std::string& host : avoided) {
        refused_until_.try_emplace(host, SystemClock().now() + refusal_memory);
    }
}

void Migrator::balance() {
    std::vector<double> loads(parts_.host.shards());
    for (int shard = 0; shard < parts_.host.shards(); ++shard) {
        loads[shard] =
            static_cast<double>(parts_.host.metrics(shard).load_per_mille.value()) / 1000;
    }
    std::vector<MatchLoad> matches;
    for (const std::shared_ptr<MatchEntry>& entry : parts_.checkpointer.entries()) {
        matches.push_back({entry->id, entry->shard, entry->players});
    }
    const std::optional<ShardMove> move = evening_move(loads, matches);
    if (!std::exchange(was_uneven_, move.has_value()) || !move) {
        return;
    }
    if (const MatchLock match_lock = parts_.checkpointer.match_lock(move->match)) {
        to_shard(match_lock, move->to);
    }
}

}  // namespace tactus::detail
