// A token bucket, kept as the single instant at which it will be full again.
#pragma once

#include <algorithm>

#include <tactus/core/time.hpp>

namespace tactus::detail {

struct Rate {
    Duration interval;  ///< One token comes back each interval.
    int burst = 1;      ///< The most that can be spent at once.

    static constexpr Rate per_second(int count, int burst) { return {Duration{1s} / count, burst}; }
};

class RateLimiter {
public:
    /// Spends a token if there is one.
    bool allow(Rate rate, Instant now) {
        const Instant full_at = std::max(full_at_, now) + rate.interval;
        if (full_at - now > rate.interval * rate.burst) {
            return false;
        }
        full_at_ = full_at;
        return true;
    }

private:
    Instant full_at_ = Instant::min();
};

}  // namespace tactus::detail
