// What the bots of one thread have done, kept up to date as they do it.
#pragma once

#include <tactus/client/client.hpp>

namespace tactus::detail {

struct BotTotals {
    // Players.
    int waiting = 0;    ///< Have a ticket, and have not started to connect.
    int joining = 0;    ///< Connecting, for the first time or again.
    int rejoining = 0;  ///< Those of them that have played before.
    int playing = 0;
    int joined = 0;        ///< Have played at some time.
    int never_joined = 0;  ///< Gave up without playing.
    int seats_lost = 0;
    /// Why bots never joined or lost their seats.
    std::array<int, disconnect_reason_count> reasons{};
    std::uint64_t reconnects = 0;

    // Traffic.
    std::uint64_t inputs = 0;
    std::uint64_t input_bytes = 0;
    std::uint64_t snapshots = 0;
    std::uint64_t snapshot_bytes = 0;
    std::uint64_t decode_errors = 0;
    std::uint64_t junk = 0;
    Duration longest_gap{};

    // Of thin bots, by packet number: those that should have arrived, and those that did.
    std::uint64_t due_up = 0;
    std::uint64_t arrived_up = 0;
    std::uint64_t due_down = 0;
    std::uint64_t arrived_down = 0;
    std::uint64_t thoughts = 0;
    std::uint64_t blind_thoughts = 0;  ///< The scout could not see the bot's avatar.

    // Of full bots.
    std::uint64_t snapshots_decoded = 0;
    std::uint64_t events = 0;
    std::uint64_t desyncs = 0;
    std::uint64_t corrections = 0;
    Duration round_trips{};  ///< Summed over the snapshots decoded.
    double losses = 0;       ///< Likewise, each client's estimate of its own loss.

    // The generator itself.
    std::uint64_t updates = 0;
    std::uint64_t late_updates = 0;
    Duration busy{};  ///< Time spent working, by the busiest thread.

    void add(const BotTotals& other);
};

struct BotStatistics {
    BotTotals totals;

    /// How long each connection took to its first snapshot, until someone takes them away.
    std::vector<Duration> join_times;
};

/// Counts one bot's state, and its changes, in a BotStatistics for as long as the bot exists.
class BotStateTracker {
public:
    BotStateTracker(BotStatistics& statistics, Instant now);
    BotStateTracker(const BotStateTracker&) = delete;
    ~BotStateTracker() { count(-1); }

    void note(ClientState state, DisconnectReason reason, Instant now) {
        if (state != state_) [[unlikely]] {
            change(state, reason, now);
        }
    }

private:
    void change(ClientState state, DisconnectReason reason, Instant now);
    void count(int bots);

    BotStatistics& statistics_;
    ClientState state_ = ClientState::connecting;
    bool has_played_ = false;
    Instant away_since_;
};

}  // namespace tactus::detail
