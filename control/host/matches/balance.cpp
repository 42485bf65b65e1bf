#include <algorithm>
#include <cmath>

#include <tactus/control/host/matches/balance.hpp>

namespace tactus::detail {
namespace {

/// A move costs each player a handshake, so a smaller difference is left alone.
constexpr double tolerated_gap = 0.2;

}  // namespace

std::optional<ShardMove> evening_move(std::span<const double> loads,
                                      std::span<const MatchLoad> matches) {
    const auto [idlest, busiest] = std::ranges::minmax_element(loads);
    const double gap = *busiest - *idlest;
    const auto from = static_cast<int>(busiest - loads.begin());
    const auto weight = [&](const MatchLoad& match) {
        return match.shard == from ? match.players + 1 : 0;
    };
    double total = 0;
    for (const MatchLoad& match : matches) {
        total += weight(match);
    }

    std::optional<ShardMove> best;
    double least_gap = gap;
    for (const MatchLoad& match : matches) {
        const double share = match.shard == from ? *busiest * weight(match) / total : 0;
        // One that would leave the other shard nearly as far ahead would only be sent back.
        const double left = std::abs(gap - 2 * share);
        if (gap > tolerated_gap && share < 0.75 * gap && left < least_gap) {
            best = {match.id, static_cast<int>(idlest - loads.begin())};
            least_gap = left;
        }
    }
    return best;
}

}  // namespace tactus::detail
