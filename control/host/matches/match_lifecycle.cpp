#include <numeric>

#include <tactus/control/host/matches/match_lifecycle.hpp>
#include <tactus/control/host/matches/match_log.hpp>
#include <tactus/control/host/matches/match_pages.hpp>

namespace tactus::detail {

bool MatchLifecycle::offer(MatchEntry& entry, int shard, std::unique_ptr<HostedMatch>& made,
                           Shard::Need need) {
    const std::shared_ptr<MatchPages> pages = made->pages;
    pages->cover_taken(made->match);
    shard_pool_.call(shard, [&](Shard& owner) { owner.adopt(made, need); });
    if (!made) {
        entry.pages = pages;
    }
    return !made;
}

bool MatchLifecycle::launch(const MatchLock& match, std::unique_ptr<HostedMatch> made,
                            Shard::Need need) {
    match->describe(made->match);
    std::vector<int> untried(shard_pool_.shards());
    std::iota(untried.begin(), untried.end(), 0);
    while (!untried.empty()) {
        // Before the shard has it, so that the next request sees its load.
        registry_.assign_emptiest_shard(*match, untried);
        if (offer(*match, match->shard, made, need)) {
            registry_.set_state(*match, HostedState::running);
            return true;
        }
    }
    return false;
}

FrozenMatch MatchLifecycle::freeze_for_move(const MatchLock& match) {
    // A drain moves one match at a time, and should not spend long on one that ticks slowly.
    constexpr Duration longest_wait_for_tick = 100ms;
    shard_pool_.await_tick(match->shard, match->id, longest_wait_for_tick);
    return freeze(match, Checkpoint::move);
}

CloseMessage MatchLifecycle::redirect_within_host(const MatchEntry& entry, int shard) const {
    // With one port for all shards, the player keeps the address that they have.
    const Route route = self_.route_to(shard);
    return {DisconnectReason::moved,
            self_.has_port_per_shard ? route : Route{.steering = route.steering}, entry.epoch};
}

bool MatchLifecycle::replace_with_copy(const MatchLock& match, std::unique_ptr<HostedMatch> copy,
                                       int shard) {
    if (!offer(*match, shard, copy, Shard::Need::ordinary)) {
        return false;
    }
    const int from = match->shard;
    registry_.assign_shard(*match, shard);
    const CloseMessage redirect = redirect_within_host(*match, shard);
    shard_pool_.retry_until_done(from, [&](Shard& old) { old.forward(match->id, redirect); });
    return true;
}

void MatchLifecycle::stop_and_redirect(const MatchLock& match, const CloseMessage& close_message) {
    // Or a reader who found it missing from its shard would take it to have ended.
    match->is_unlisted = true;
    shard_pool_.retry_until_done(match->shard,
                                 [&](Shard& shard) { shard.forward(match->id, close_message); });
    checkpointer_.forget(match);
    registry_.set_state(*match, HostedState::gone);
}

void MatchLifecycle::point_to(const MatchEntry& entry, int shards) {
    const CloseMessage redirect = redirect_within_host(entry, entry.shard);
    for (int other = 0; other < shards; ++other) {
        if (other != entry.shard) {
            shard_pool_.call(other, [&](Shard& shard) { shard.forward(entry.id, redirect); });
        }
    }
}

void MatchLifecycle::announce_crash(MatchId id) {
    for (int index = 0; index < shard_pool_.shards(); ++index) {
        shard_pool_.call(
            index, [&](Shard& shard) { shard.forward(id, {DisconnectReason::match_crashed}); });
    }
}

void MatchLifecycle::announce_wait(const MatchRecord& world) {
    for (int index = 0; index < shard_pool_.shards(); ++index) {
        shard_pool_.call(index, [&](Shard& shard) {
            if (shard.find(world.id) == nullptr) {
                shard.forward(world.id, keep_trying(index, world.epoch));
            }
        });
    }
}

void MatchLifecycle::end_all_but_worlds(DisconnectReason reason) {
    for (int index = 0; index < shard_pool_.shards(); ++index) {
        shard_pool_.call(index, [&](Shard& shard) {
            shard.each_match([&](Match& match) {
                if (!match.plan().hosted.settings.is_persistent()) {
                    match.end(reason, shard.now());
                }
            });
        });
    }
    checkpointer_.capture_everything();
}

void MatchLifecycle::collect_retired() {
    while (const std::unique_ptr<HostedMatch> hosted = shard_pool_.queues().next_retired()) {
        if (hosted->match.status() != Match::Status::handed_over) {
            checkpointer_.commit_last(hosted->match);
            log_match(LogLevel::info, hosted->match.plan().id, "ended");
            registry_.retire(hosted->match);
        }
    }
}

CloseMessage keep_trying(int shard, std::uint32_t epoch) {
    return {DisconnectReason::moved, {.steering = static_cast<std::uint8_t>(shard)}, epoch};
}

CloseMessage close_message_for(const MatchRecord& match, int shard) {
    if (is_final(match.state)) {
        return {match.state == MatchState::ended ? DisconnectReason::match_ended
                                                 : DisconnectReason::match_crashed};
    }
    const std::optional<Address> owner = address_in_host_id(match.host);
    return owner ? CloseMessage{DisconnectReason::moved, {*owner, 0}, match.epoch}
                 : keep_trying(shard, match.epoch);
}

}  // namespace tactus::detail
