// Deciding how far back a player may claim to have been looking.
//
// An honest view is as old as the round trip plus the render delay. The cap applies to the round
// trip alone: a cap on the total would fail every player above about 80 ms.
#pragma once

#include <tactus/match/settings.hpp>
#include <tactus/sim/world/step_input.hpp>

namespace tactus::detail {

/// The match as it stands when a packet arrives.
struct RewindContext {
    const RewindSettings& settings;
    StepRate rate;
    Duration interval;  ///< The tick interval that clients' render delays may still follow.
    Step last_snapshot;
    /// What the client's render delay has on top, because its link gets fewer snapshots.
    Duration extra_delay{};
    /// No snapshot that the client admits to having is newer.
    Step last_acknowledged = last_snapshot;
};

class ViewValidator {
public:
    enum class Verdict : std::uint8_t { fair, clamped, rejected };

    /// Adds a sample of the round trip. The highest of the last few seconds counts, so that the way
    /// down from a spike is not mistaken for a lie. `stale` is how long the client has had nothing
    /// new to acknowledge. That explains an old view only while it lasts.
    void observe(Duration round_trip, Duration stale, Instant now);

    /// Makes `view` one that the step may use. `sent` is the match time at which the input would
    /// have arrived had it not been lost before. A press weighs as much as a second of held input.
    Verdict judge(const RewindContext& context, Step step, Duration sent, bool is_press,
                  View& view);

    /// The same for a press that arrives after its step has run.
    Verdict judge_late(const RewindContext& context, Step step, Duration arrival, View& view);

    /// The player's views have been older than their round trip explains, for seconds on end.
    bool is_flagged() const { return flagged_; }

private:
    static Verdict limit(const RewindContext& context, Duration arrival, Duration round_trip,
                         View& view);
    Duration explained_round_trip(const RewindContext& context, const View& view) const;
    bool is_suspect(const RewindContext& context, Duration sent, const View& view) const;
    void weigh(bool suspect, bool is_press, StepRate rate);

    Instant window_ends_;
    Duration peak_{};
    Duration earlier_peak_{};
    Instant stale_until_;  ///< It has a moment to catch up, in which this still counts.
    Duration stale_{};
    int suspect_score_ = 0;
    bool flagged_ = false;
};

}  // namespace tactus::detail
