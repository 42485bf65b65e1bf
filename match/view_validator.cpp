#include <utility>

#include <tactus/core/compiler.hpp>
#include <tactus/match/view_validator.hpp>

namespace tactus::detail {
namespace {

constexpr Duration peak_window = 2s;

/// For the inputs that a client made before its snapshots came again.
constexpr Duration time_to_catch_up = 250ms;

/// A suspect input adds this much and an honest one takes 1 away.
constexpr int score_per_suspect_input = 4;
constexpr int seconds_to_flag = 5;

/// Two snapshots further apart than this were not both on a working connection. A cheat could use
/// such a pair to blend a target to where it never was.
constexpr int max_span_ticks = 6;

/// Extrapolation shows a time past `to`, but it is the world of `to` that is hit.
Duration basis_of(const View& view, StepRate rate) {
    return std::min(view.time(rate), rate.time_of(view.to));
}

View view_at(Duration time, StepRate rate) {
    time = std::max(time, Duration{});
    const Step from = rate.step_at(time);
    const auto fraction = (time - rate.time_of(from)) * fraction_parts / rate.length();
    return {from, from + 1, static_cast<std::uint16_t>(fraction)};
}

}  // namespace

RewindContext::RewindContext(const RewindSettings& limits, StepRate steps, Duration interval,
                             Step snapshot)
    : settings(limits),
      rate(steps),
      delay_on_top(2 * interval + limits.max_extra_delay + limits.jitter_allowance),
      widest_span(max_span_ticks * interval),
      widest_span_steps(steps.step_at(widest_span).number),
      part_of_step(steps.length() / fraction_parts),
      last_snapshot(snapshot) {}

void ViewValidator::observe(Duration round_trip, Duration stale, Instant now) {
    if (now >= window_ends_) {
        earlier_peak_ = std::exchange(peak_, Duration{});
        window_ends_ = now + peak_window;
    }
    peak_ = std::max(peak_, round_trip);
    if (stale >= stale_ || now >= stale_until_) {
        stale_ = stale;
        stale_until_ = now + time_to_catch_up;
    }
}

bool ViewValidator::is_suspect(const RewindContext& context, Duration sent,
                               const View& view) const {
    const Duration explained =
        std::max(peak_, earlier_peak_) + stale_ + context.extra_delay + context.delay_on_top;
    return view.to > std::min(context.last_snapshot, context.last_acknowledged) ||
           sent - basis_of(view, context.rate) > explained;
}

Duration ViewValidator::explained_round_trip(const RewindContext& context, const View& view) const {
    // Withholding acknowledgements must not buy a longer rewind.
    return std::max(peak_, earlier_peak_) +
           (view.to > context.last_acknowledged ? Duration{} : stale_);
}

TACTUS_NOINLINE ViewValidator::Verdict ViewValidator::judge(const RewindContext& context, Step step,
                                                            Duration sent, bool is_press,
                                                            View& view) {
    weigh(is_suspect(context, sent, view), is_press, context.rate);
    // Sending inputs early must not buy a longer rewind.
    const Duration arrival =
        std::max(sent, context.rate.time_of(step) - context.settings.max_input_margin);
    return limit(context, arrival, explained_round_trip(context, view), view);
}

ViewValidator::Verdict ViewValidator::judge_late(const RewindContext& context, Step step,
                                                 Duration arrival, View& view) {
    const Duration due = std::min(context.rate.time_of(step), arrival);
    weigh(is_suspect(context, due, view), true, context.rate);
    return limit(context, arrival, explained_round_trip(context, view), view);
}

ViewValidator::Verdict ViewValidator::limit(const RewindContext& context, Duration arrival,
                                            Duration round_trip, View& view) {
    const RewindSettings& settings = context.settings;
    const Duration claimed = view.time(context.rate);
    const Duration oldest = arrival -
                            std::min(round_trip + context.extra_delay, settings.max_round_trip) -
                            context.delay_on_top;
    if (claimed < oldest) {
        view = view_at(oldest, context.rate);
        view.rejected = settings.beyond == BeyondRewind::reject;
        view.clamped_steps = static_cast<std::uint8_t>(
            std::min<std::int64_t>((oldest - claimed) / context.rate.length() + 1, UINT8_MAX));
        return view.rejected ? Verdict::rejected : Verdict::clamped;
    }
    // A throttled client's snapshots are further apart, but checkpoints keep no older steps for it.
    const Duration reach = settings.max_round_trip + context.delay_on_top + context.widest_span;
    if (view.to > context.last_snapshot || basis_of(view, context.rate) < oldest ||
        claimed > arrival || context.rate.time_of(view.from) < arrival - reach ||
        context.rate.length(view.to - view.from) > context.widest_span + context.extra_delay) {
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
