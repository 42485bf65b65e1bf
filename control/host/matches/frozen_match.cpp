#include <tactus/control/host/matches/frozen_match.hpp>
#include <tactus/control/host/matches/match_log.hpp>

namespace tactus::detail {

FrozenMatch::FrozenMatch(ShardPool& shard_pool, MatchRegistry& registry, Checkpointer& checkpointer,
                         const MatchLock& match, Checkpoint kind)
    : shard_pool_(shard_pool),
      registry_(registry),
      checkpointer_(checkpointer),
      match_(match),
      shard_(match->shard) {
    capture_.prepare(*match, kind);
    shard_pool.call(shard_, [&](Shard& shard) {
        Match* running = shard.find(match->id);
        if (running != nullptr && running->status() != Match::Status::ended) {
            running->scheduler().freeze();
            capture_.take(*running, *match, shard.now());
        }
    });
    registry.set_state(*match, HostedState::frozen);
}

FrozenMatch::~FrozenMatch() {
    if (!match_) {
        return;
    }
    try {
        shard_pool_.retry_until_done(shard_, [&](Shard& shard) {
            if (Match* frozen = shard.find(match_->id)) {
                frozen->scheduler().thaw();
            }
        });
        registry_.set_state(*match_, HostedState::running);
        if (!is_committed_) {
            commit();
        }
    } catch (const std::exception& error) {
        log_match(LogLevel::error, match_->id, error.what());
    }
}

StoreResult FrozenMatch::commit() {
    is_committed_ = true;
    return checkpointer_.commit(match_, capture_);
}

SaveResult FrozenMatch::commit_for_stop() {
    is_committed_ = true;
    return checkpointer_.commit_for_stop(match_, capture_);
}

}  // namespace tactus::detail
