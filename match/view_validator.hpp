// Deciding how far back a player may claim to have been looking.
//
// An honest view is as old as the round trip plus the render delay. The cap applies to the round
// trip alone: a cap on the total would fail every player above about 80 ms.
#pragma once

#include <tactus/match/settings.hpp>
#include <tactus/sim/world/step_input.hpp>

namespace tactus::detail {

/// The match as it stands when packets arrive. It is worked out once for a batch of them.
struct RewindContext {
    /// `interval` is the tick interval that clients' render delays may still follow.
    RewindContext(const RewindSettings& limits, StepRate steps, Duration interval, Step snapshot);

    RewindSettings settings;
    StepRate rate;
    Duration delay_on_top;  ///< What an honest view's age has, beyond the round trip.
    Duration widest_span;   ///< From one of a view's snapshots to the other.
    std::int64_t widest_span_steps;
    Duration part_of_step;  ///< One of its `fraction_parts`, rounded down.
    Step last_snapshot;

    // These two differ from player to player.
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

    /// Judges a view that is well within all bounds, as nearly all are, with little work. `lead` is
    /// the step's time less `sent`. If it returns false it has changed nothing: call `judge`.
    bool pass_if_plainly_fair(const RewindContext& context, Step step, Duration lead,
                              const View& view) {
        const std::int64_t span = view.to - view.from;
        const std::int64_t claimed_age = (step - view.from) * fraction_parts - span * view.fraction;
        const std::int64_t basis_age = std::max(claimed_age, (step - view.to) * fraction_parts);
        const Duration allowed =
            std::min(std::max(peak_, earlier_peak_), context.settings.max_round_trip) +
            context.delay_on_top + std::min(lead, context.settings.max_input_margin);
        if (view.to > std::min(context.last_snapshot, context.last_acknowledged) ||
            span > context.widest_span_steps ||
            basis_age * (context.part_of_step + 1ns) > allowed ||
            claimed_age * context.part_of_step <= std::max(lead, Duration{})) {
            return false;
        }
        suspect_score_ = std::max(suspect_score_ - 1, 0);
        return true;
    }

    /// As `judge`, for a press that arrives after its step has run.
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
