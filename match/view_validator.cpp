#include <utility>

#include <tactus/match/view_validator.hpp>

namespace tactus::detail {
namespace {

constexpr Duration peak_window = 2s;

/// A suspect input adds this much and an honest one takes 1 away.
constexpr int score_per_suspect_input = 4;
constexpr int seconds_to_flag = 5;

/// Two snapshots further apart than this were not both on a working connection. A cheat could use
/// such a pair to blend a target to where it never was.
constexpr int max_span_ticks = 6;

View view_at(Duration time, StepRate rate) {
    time = std::max(time, Duration{});
    const Step from = rate.step_at(time);
    const auto fraction = (time - rate.time_of(from)) * fraction_parts / rate.length();
    return {from, from + 1, static_cast<std::uint16_t>(fraction)};
}

}  // namespace

void ViewValidator::observe(Duration round_trip, Instant now) {
    if (now >= window_ends_) {
        earlier_peak_ = std::exchange(peak_, Duration{});
        window_ends_ = now + peak_window;
    }
    peak_ = std::max(peak_, round_trip);
}

ViewValidator::Verdict ViewValidator::judge(const RewindContext& context, Step step, Duration sent,
                                            bool is_press, View& view) {
    const RewindSettings& settings = context.settings;
    const Duration round_trip = std::max(peak_, earlier_peak_);
    const Duration on_top =
        2 * context.interval + settings.max_extra_delay + settings.jitter_allowance;
    const Duration claimed = view.time(context.rate);
    const bool unseen = view.to > context.last_snapshot;
    // Extrapolation shows a time past `to`, but it is the world of `to` that is hit.
    const Duration basis = std::min(claimed, context.rate.time_of(view.to));
    weigh(unseen || sent - basis > round_trip + on_top, is_press, context.rate);

    // Sending inputs early must not buy a longer rewind.
    const Duration arrival = std::max(sent, context.rate.time_of(step) - settings.max_input_margin);
    const Duration oldest = arrival - std::min(round_trip, settings.max_round_trip) - on_top;
    if (claimed < oldest) {
        view = view_at(oldest, context.rate);
        view.rejected = settings.beyond == BeyondRewind::reject;
        view.clamped_steps = static_cast<std::uint8_t>(
            std::min<std::int64_t>((oldest - claimed) / context.rate.length() + 1, UINT8_MAX));
        return view.rejected ? Verdict::rejected : Verdict::clamped;
    }
    if (unseen || basis < oldest || claimed > arrival ||
        context.rate.length(view.to - view.from) > max_span_ticks * context.interval) {
        view =
            view_at(std::min(claimed, context.rate.time_of(context.last_snapshot)), context.rate);
        return Verdict::clamped;
    }
    return Verdict::fair;
}

void ViewValidator::weigh(bool suspect, bool is_press, StepRate rate) {
    const int weight = score_per_suspect_input * (is_press ? rate.per_second : 1);
    const int limit = score_per_suspect_input * rate.per_second * seconds_to_flag;
    suspect_score_ = std::clamp(suspect_score_ + (suspect ? weight : -1), 0, limit);
    flagged_ = flagged_ || suspect_score_ == limit;
}

}  // namespace tactus::detail
