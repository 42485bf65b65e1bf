// Stops a match on its shard for as long as this exists, so that a capture can stand for it.
#pragma once

#include <tactus/control/host/matches/checkpointer.hpp>

namespace tactus::detail {

/// The caller keeps the match's lock throughout.
class FrozenMatch {
public:
    /// Freezes the match and captures it. Throws ShardUnresponsive, and then it is not frozen.
    FrozenMatch(ShardPool& shard_pool, MatchRegistry& registry, Checkpointer& checkpointer,
                const MatchLock& match, Checkpoint kind);
    FrozenMatch(const FrozenMatch&) = delete;

    /// Thaws the match if this host still has it, and then commits the capture if nobody has.
    ~FrozenMatch();

    /// It is not taken if the match had ended.
    const MatchCapture& capture() const { return capture_; }

    /// Stores the capture now. At most once.
    StoreResult commit();
    /// The same for a persistent world that its host is about to stop.
    SaveResult commit_for_stop();

    /// From here on, another shard or host may start a copy.
    void begin_move() { registry_.set_state(*match_, HostedState::moving); }

private:
    ShardPool& shard_pool_;
    MatchRegistry& registry_;
    Checkpointer& checkpointer_;
    const MatchLock& match_;
    int shard_;
    MatchCapture capture_;
    bool is_committed_ = false;
};

}  // namespace tactus::detail
