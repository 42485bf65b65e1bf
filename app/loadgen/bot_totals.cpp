#include <tactus/app/loadgen/bot_totals.hpp>

namespace tactus::detail {

void BotTotals::add(const BotTotals& other) {
    using T = BotTotals;
    for (int T::* const count : {&T::waiting, &T::joining, &T::rejoining, &T::playing, &T::joined,
                                 &T::never_joined, &T::seats_lost}) {
        this->*count += other.*count;
    }
    for (std::uint64_t T::* const count :
         {&T::reconnects, &T::inputs, &T::input_bytes, &T::snapshots, &T::snapshot_bytes,
          &T::decode_errors, &T::junk, &T::due_up, &T::arrived_up, &T::due_down, &T::arrived_down,
          &T::thoughts, &T::blind_thoughts, &T::snapshots_decoded, &T::events, &T::desyncs,
          &T::corrections, &T::updates, &T::late_updates}) {
        this->*count += other.*count;
    }
    std::ranges::transform(reasons, other.reasons, reasons.begin(), std::plus{});
    round_trips += other.round_trips;
    losses += other.losses;
    longest_gap = std::max(longest_gap, other.longest_gap);
    busy = std::max(busy, other.busy);
}

BotStateTracker::BotStateTracker(BotStatistics& statistics, Instant now)
    : statistics_(statistics), away_since_(now) {
    count(1);
}

void BotStateTracker::count(int bots) {
    if (state_ == ClientState::playing) {
        statistics_.totals.playing += bots;
    } else if (state_ != ClientState::closed) {
        statistics_.totals.joining += bots;
        statistics_.totals.rejoining += has_played_ ? bots : 0;
    }
}

void BotStateTracker::change(ClientState state, DisconnectReason reason, Instant now) {
    BotTotals& totals = statistics_.totals;
    if (state_ == ClientState::playing) {
        away_since_ = now;
    }
    count(-1);
    state_ = state;
    count(1);
    if (state == ClientState::playing) {
        totals.joined += has_played_ ? 0 : 1;
        has_played_ = true;
        statistics_.join_times.push_back(now - away_since_);
    } else if (state == ClientState::closed) {
        ++(has_played_ ? totals.seats_lost : totals.never_joined);
        ++totals.reasons[static_cast<int>(reason)];
    }
}

}  // namespace tactus::detail
