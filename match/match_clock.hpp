// Ties a match's steps and ticks to the host's clock.
#pragma once

#include <tactus/match/settings.hpp>

namespace tactus::detail {

class MatchClock {
public:
    MatchClock(StepRate rate, Duration max_catch_up) : rate_(rate), max_catch_up_(max_catch_up) {}

    /// Makes `first_tick` the nominal time of `step`, which has been run.
    void start(Step step, Instant first_tick);

    /// Makes match time this much later, and leaves the ticks where they are.
    void skip_ahead(Duration time) {
        origin_ -= time;
        slipped_at_ = next_tick_;
    }

    /// `time_at` is right only for instants after this one, when match time last slipped.
    Instant slipped_at() const { return slipped_at_; }

    /// Match time. It stands still once a tick is so late that catching up will be cut short.
    Duration time_at(Instant now) const {
        return std::min(now, next_tick_ + max_catch_up_) - origin_;
    }

    Instant instant_of(Step step) const { return origin_ + rate_.time_of(step); }
    Instant next_tick() const { return next_tick_; }
    Duration time_of_next_tick() const { return next_tick_ - origin_; }

    struct Tick {
        Step due;          ///< Run up to and including this step.
        Duration skipped;  ///< Lost to a stall: match time has slipped by this much.
    };

    /// Takes the tick that is due, and schedules the next. Ticks that a stall passed over are not
    /// made up, and the match keeps its phase, so staggered matches stay staggered.
    Tick take_tick(Instant now, Duration interval);

    /// Moves the next tick to where it would be at another interval, but not into the past.
    void change_interval(Duration from, Duration to, Instant now) {
        next_tick_ = std::max(next_tick_ + to - from, std::min(next_tick_, now));
    }

    void set_max_catch_up(Duration limit) { max_catch_up_ = limit; }

private:
    StepRate rate_;
    Duration max_catch_up_;
    Instant origin_;  ///< The nominal time of step 0.
    Instant next_tick_;
    Instant slipped_at_;
};

}  // namespace tactus::detail
