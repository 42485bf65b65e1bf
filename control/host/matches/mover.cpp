#include <fmt/core.h>

#include <tactus/control/host/matches/balance.hpp>
#include <tactus/control/host/matches/mover.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration seizure_poll_interval = 20ms;

/// Each try freezes a match, so a host that failed one is left alone for a while.
constexpr Duration refusal_memory = 10s;

}  // namespace

void Mover::to_shard(const Hold& hold, int shard) {
    const int from = hold->shard;
    if (shard == from) {
        return;
    }
    std::optional<MatchPlan> plan;
    parts_.matches.visit(hold->id, [&](const Match& match, Instant) { plan = match.plan(); });
    if (!plan) {
        throw MoveFailed("the match has ended");
    }
    auto copy = std::make_unique<HostedMatch>(*plan);
    hold->reel_room = std::max(hold->reel_room, copy->match.reel_room());
    Capture capture = parts_.keeper.freeze(hold, Checkpoint::move);
    bool has_moved = false;
    try {
        has_moved = capture.is_taken() && !copy->match.restore(capture.state()) &&
                    parts_.matches.relocate(std::move(copy), shard);
    } catch (const ShardUnresponsive& error) {
        log(LogLevel::error, error.what());
    }
    if (has_moved) {
        const Farewell farewell{DisconnectReason::moved, parts_.standing.route_within(shard),
                                hold->epoch};
        parts_.host.insist(from, [&](Shard& old) { old.forward(hold->id, farewell); });
        hold->shard = shard;
    } else {
        parts_.keeper.thaw(hold);
    }
    parts_.keeper.commit(hold, capture);
    if (!has_moved) {
        throw MoveFailed(fmt::format("shard {} has no room for the match", shard));
    }
    ++parts_.tally.shard_moves;
    log(LogLevel::info,
        fmt::format("match {}: moved from shard {} to {}", to_string(hold->id), from, shard));
}

void Mover::to_host(const Hold& hold, std::span<HostLease> hosts, std::set<std::string>& avoided) {
    if (!parts_.cluster->redis.is_up() || !parts_.writer.figures().database_up) {
        throw MoveFailed("a match cannot change host while Redis or the database is away");
    }
    const HostLease& self = parts_.standing.identity();
    Wish wish{.map = hold->map->name(),
              .build = hold->map->game().build_id,
              .map_hash = hold->map->hash(),
              .avoided_hosts = avoided};
    wish.avoided_hosts.insert(self.id);
    wish.prefer(self.zone);
    const HostLease* target = place(hosts, wish);
    if (target == nullptr && hold->is_persistent && SystemClock().now() >= hold->edited_map_due) {
        wish.map_hash.reset();
        target = place(hosts, wish);
    }
    if (target == nullptr) {
        throw MoveFailed("no host can take the match: " + explain_refusal(hosts, wish));
    }
    try {
        hand_over(hold, *target);
    } catch (const MoveFailed&) {
        // That one match does not fit an edited map is no reason to keep the others from its host.
        if (wish.map_hash) {
            avoided.insert(target->id);
        } else {
            hold->edited_map_due = SystemClock().now() + refusal_memory;
        }
        ++parts_.tally.migration_failures;
        throw;
    }
    ++parts_.tally.migrations;
    log(LogLevel::info, "match " + to_string(hold->id) + ": moved to " + target->id);
}

void Mover::hand_over(const Hold& hold, const HostLease& target) {
    Capture capture = parts_.keeper.freeze(hold, Checkpoint::move);
    std::string failure = "its checkpoint could not be stored";
    std::optional<Farewell> farewell;
    try {
        if (parts_.keeper.commit(hold, capture) == Storage::stored) {
            HttpResponse answer = parts_.cluster->peers.ask_to_resume(target.api, hold->id,
                                                                      hold->epoch, capture.step());
            const auto shard = parse_unsigned(answer.headers[shard_header]);
            failure = detail_of(answer);
            if (answer.status == 200 && shard) {
                farewell = {DisconnectReason::moved, target.route_to(static_cast<int>(*shard)),
                            hold->epoch + 1};
            }
        }
    } catch (const PeerUnreachable& error) {
        failure = error.what();
    }
    if (!farewell && capture.is_taken()) {
        farewell = call_off(hold);
    }
    if (!farewell) {
        parts_.keeper.thaw(hold);
        throw MoveFailed(target.id + " did not take the match: " + failure);
    }
    custodian_.surrender(hold, *farewell);
}

/// With no answer, the other host may have the match, or may yet take it. Storing a routine
/// checkpoint shuts that door, unless the host is already through it. Gives the way there if so.
std::optional<Farewell> Mover::call_off(const Hold& hold) {
    for (const Instant deadline = SystemClock().now() + 2 * seizure_time;
         SystemClock().now() < deadline; std::this_thread::sleep_for(seizure_poll_interval)) {
        try {
            const Storage storage = parts_.keeper.secure(hold);
            const std::optional<MatchRecord> record = parts_.history.find(hold->id);
            if (record && record->epoch > hold->epoch) {
                return Custodian::farewell_for(*record);
            }
            if (storage != Storage::seized) {
                break;
            }
        } catch (const std::runtime_error&) {
            break;  // It plays on, and hears of any later epoch as a host that was cut off does.
        }
    }
    return {};
}

void Mover::drain(const std::atomic<bool>& is_stopping) {
    std::vector<HostLease> hosts = parts_.cluster->leases.hosts();
    std::erase_if(hosts,
                  [&](const HostLease& host) { return host.id == parts_.standing.identity().id; });
    std::erase_if(refused_until_,
                  [](const auto& host) { return host.second <= SystemClock().now(); });
    std::set<std::string> avoided;
    for (const auto& [host, until] : refused_until_) {
        avoided.insert(host);
    }
    for (const std::shared_ptr<Custody>& custody : parts_.keeper.custodies()) {
        const Hold hold(custody);
        try {
            if (hold && !is_stopping) {
                to_host(hold, hosts, avoided);
            }
        } catch (const MoveFailed& failure) {
            if (std::exchange(hold->why_stranded, failure.what()) != failure.what()) {
                log(LogLevel::warning,
                    "match " + to_string(custody->id) + ": stays for now: " + failure.what());
            }
        }
    }
    for (const std::string& host : avoided) {
        refused_until_.try_emplace(host, SystemClock().now() + refusal_memory);
    }
}

void Mover::balance() {
    std::vector<double> loads(parts_.host.shards());
    for (int shard = 0; shard < parts_.host.shards(); ++shard) {
        loads[shard] =
            static_cast<double>(parts_.host.metrics(shard).load_per_mille.value()) / 1000;
    }
    std::vector<MatchLoad> matches;
    for (const std::shared_ptr<Custody>& custody : parts_.keeper.custodies()) {
        matches.push_back({custody->id, custody->shard, custody->players});
    }
    const std::optional<ShardMove> move = evening_move(loads, matches);
    if (!std::exchange(was_uneven_, move.has_value()) || !move) {
        return;
    }
    if (const Hold hold = parts_.keeper.hold(move->match)) {
        to_shard(hold, move->to);
    }
}

}  // namespace tactus::detail
