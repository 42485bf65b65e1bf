// Picks a match's tick interval, within its map's bounds. It speeds up at once. It slows down only
// after the reason has lasted, and after clients have been told and have eased their delay.
#pragma once

#include <string_view>

#include <tactus/match/settings.hpp>

namespace tactus::detail {

enum class TickReason : std::uint8_t {
    fixed,
    empty,
    combat,
    normal,
    quiet,
    spare_capacity,
    cost,
    load
};

std::string_view name_of(TickReason reason);

/// What a shard's load asks of its matches.
struct Pressure {
    /// A match of priority p doubles its interval from level 2p + 1, and goes to its longest from
    /// level 2p + 2.
    int level = 0;
    bool has_spare_capacity = false;

    /// How far the level has been undone. Each step takes a third off the intervals that it
    /// stretched, until they are those of the level below.
    int steps_back = 0;
};

class Governor {
public:
    /// The match's state after a tick.
    struct Signals {
        int players = 0;
        int active_players = 0;  ///< Players whose controls moved in the last few seconds.
        bool in_combat = false;  ///< As the game reports it.
        Duration cost{};         ///< The time that a tick takes, smoothed.
        Pressure pressure;
    };

    explicit Governor(const TickSettings& settings);

    void update(const TickSettings& settings, const Signals& signals, Instant now);

    Duration interval() const { return interval_; }
    TickReason reason() const { return reason_; }

    /// Whether the match is more than one step from its interval at the next lower stretch level.
    bool has_steps_left() const { return has_steps_left_; }

    /// What snapshots tell clients to allow for: the interval, or a longer one that is coming.
    Duration announced() const { return announced_; }

    /// The longest interval that a client's render delay may still be easing down from.
    Duration eased() const { return eased_; }

private:
    struct Choice {
        Duration interval;
        TickReason reason;
        bool has_steps_left = false;
    };

    static Choice choose(const TickSettings& settings, const Signals& signals);
    void slow_down(const TickSettings& settings, const Choice& wanted, Instant now);
    void ease(Instant now);

    Duration interval_;
    TickReason reason_;
    Duration announced_;
    Duration eased_;
    std::optional<Instant> slower_since_;
    Instant announced_at_;
    Instant updated_at_;
    bool has_steps_left_ = false;
};

}  // namespace tactus::detail
