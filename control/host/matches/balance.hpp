// Choosing the one move between shards that best evens out their load.
#pragma once

#include <optional>
#include <span>

#include <tactus/core/ids.hpp>

namespace tactus::detail {

struct MatchLoad {
    MatchId id;
    int shard = 0;
    int players = 0;
};

struct ShardMove {
    MatchId match;
    int to = 0;
};

/// `loads` are shares of a core. A match's part in its shard's is taken to follow its players. None
/// if the busiest shard is near the idlest, or no move would bring them much nearer.
std::optional<ShardMove> evening_move(std::span<const double> loads,
                                      std::span<const MatchLoad> matches);

}  // namespace tactus::detail
