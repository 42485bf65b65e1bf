#include <tactus/match/match_clock.hpp>

namespace tactus::detail {

void MatchClock::start(Step step, Instant first_tick) {
    origin_ = first_tick - rate_.time_of(step);
    next_tick_ = first_tick;
}

MatchClock::Tick MatchClock::take_tick(Instant now, Duration interval) {
    const Duration late = now - next_tick_;
    Duration skipped{};
    if (late > max_catch_up_) {
        // Whole intervals, so that ticks keep falling on the same point between two steps.
        skipped = std::min((late - max_catch_up_ + interval - 1ns) / interval, late / interval) *
                  interval;
        slipped_at_ = now;
    }
    origin_ += skipped;
    next_tick_ += (late / interval + 1) * interval;
    return {rate_.step_at(now - origin_), skipped};
}

}  // namespace tactus::detail
