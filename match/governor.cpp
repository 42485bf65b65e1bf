#include <tactus/match/governor.hpp>
#include <tactus/sim/replication/snapshot/format.hpp>

namespace tactus::detail {
namespace {

/// Time for an announcement to reach a slow client, through some loss.
constexpr Duration announcement_time = 500ms;

/// A match with fewer of its players active than one in this many is quiet.
constexpr int quiet_share = 10;

/// No match may take more than half of its shard, if its bounds allow that.
constexpr int interval_per_cost = 2;

/// A render delay is two intervals, and a client moves it by a share of the time that passes.
Duration time_to_ease(Duration change) {
    return 2 * change * 100 / render_delay_slew_percent;
}

/// A step raises the match's load by half at most, so a shard that was under half full stays below
/// full.
Duration stepped_back(Duration interval, int steps) {
    for (; steps > 0; --steps) {
        interval = interval * 2 / 3;
    }
    return std::chrono::ceil<std::chrono::milliseconds>(interval);
}

}  // namespace

std::string_view name_of(TickReason reason) {
    constexpr std::array<std::string_view, 8> names{"fixed", "empty",          "combat", "normal",
                                                    "quiet", "spare_capacity", "cost",   "load"};
    return names[static_cast<int>(reason)];
}

Governor::Governor(const TickSettings& settings)
    : interval_(settings.interval),
      reason_(settings.min == settings.max ? TickReason::fixed : TickReason::normal),
      announced_(interval_),
      eased_(interval_) {}

Governor::Choice Governor::choose(const TickSettings& settings, const Signals& signals) {
    if (settings.min == settings.max) {
        return {settings.interval, TickReason::fixed};
    }
    if (signals.players == 0) {
        return {settings.max, TickReason::empty};
    }
    Choice choice{settings.interval, TickReason::normal};
    if (signals.in_combat) {
        choice = {settings.min, TickReason::combat};
    } else if (signals.active_players * quiet_share < signals.players) {
        choice = {std::min(2 * settings.interval, settings.max), TickReason::quiet};
    } else if (settings.tightens && signals.pressure.has_spare_capacity) {
        choice = {
            std::chrono::floor<std::chrono::milliseconds>((settings.min + settings.interval) / 2),
            TickReason::spare_capacity};
    }

    const auto at_least = [&](Duration interval, TickReason reason) {
        interval = std::min(interval, settings.max);
        choice = interval > choice.interval ? Choice{interval, reason} : choice;
    };
    // In steps of 10 ms, so that noise in the measurement does not keep changing the rate.
    at_least((interval_per_cost * signals.cost + 10ms - 1ns) / 10ms * 10ms, TickReason::cost);
    const int stretch = signals.pressure.level - 2 * settings.priority;
    if (stretch > 2) {
        at_least(settings.max, TickReason::load);
    } else if (stretch > 0) {
        const Duration doubled = std::min(2 * choice.interval, settings.max);
        const Duration at_level = stretch == 1 ? doubled : settings.max;
        const Duration at_level_below = stretch == 1 ? choice.interval : doubled;
        const int steps = signals.pressure.steps_back;
        at_least(std::max(stepped_back(at_level, steps), at_level_below), TickReason::load);
        choice.has_steps_left = stepped_back(at_level, steps + 1) > at_level_below;
    }
    return choice;
}

void Governor::update(const TickSettings& settings, const Signals& signals, Instant now) {
    const Choice wanted = choose(settings, signals);
    has_steps_left_ = wanted.has_steps_left;
    if (wanted.interval <= interval_ || signals.players == 0) {
        announced_at_ = wanted.interval != announced_ ? now : announced_at_;
        interval_ = announced_ = wanted.interval;
        reason_ = wanted.reason;
        slower_since_.reset();
    } else {
        slow_down(settings, wanted, now);
    }
    ease(now);
    eased_ = signals.players == 0 ? Duration{} : eased_;
}

void Governor::slow_down(const TickSettings& settings, const Choice& wanted, Instant now) {
    slower_since_ = slower_since_.value_or(now);
    const bool is_urgent = wanted.reason == TickReason::load || wanted.reason == TickReason::fixed;
    if (!is_urgent && now - *slower_since_ < settings.slow_down_after) {
        return;
    }
    if (wanted.interval > announced_) {
        announced_at_ = now;
    }
    announced_ = wanted.interval;
    if (now - announced_at_ >= announcement_time + time_to_ease(announced_ - interval_)) {
        interval_ = wanted.interval;
        reason_ = wanted.reason;
        slower_since_.reset();
    }
}

void Governor::ease(Instant now) {
    if (now - announced_at_ > announcement_time) {
        eased_ -= (now - updated_at_) * render_delay_slew_percent / 200;
    }
    eased_ = std::max(eased_, announced_);
    updated_at_ = now;
}

}  // namespace tactus::detail
