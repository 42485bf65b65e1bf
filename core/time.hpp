// Time as the engine sees it: durations, instants on a monotonic clock, and steps of game time.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>

namespace tactus {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;

/// The number of a fixed slice of game time. It never wraps.
struct Step {
    std::int64_t number = 0;

    friend constexpr auto operator<=>(Step, Step) = default;
    friend constexpr Step operator+(Step step, std::int64_t count) { return {step.number + count}; }
    friend constexpr Step operator-(Step step, std::int64_t count) { return {step.number - count}; }
    friend constexpr std::int64_t operator-(Step a, Step b) { return a.number - b.number; }
    constexpr Step& operator++() {
        ++number;
        return *this;
    }
};

}  // namespace tactus

namespace tactus::detail {

/// A reading of a monotonic clock, real or simulated. Only differences mean anything.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

constexpr double to_milliseconds(Duration duration) {
    return std::chrono::duration<double, std::milli>(duration).count();
}

constexpr double to_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

constexpr Duration from_seconds(double seconds) {
    return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

constexpr Duration from_milliseconds(double milliseconds) {
    return from_seconds(milliseconds / 1000);
}

/// Converts between steps and match time, which is zero at step 0. No error builds up.
struct StepRate {
    int per_second = 60;

    constexpr Duration length(std::int64_t steps = 1) const {
        // Divide in 32 bits while the number fits, as it does for a match's first days: older cores
        // take four times as long over a 64-bit division.
        const auto rate = static_cast<std::uint32_t>(per_second);
        const std::int64_t rest = steps * (second % rate);
        const auto low = static_cast<std::uint32_t>(rest);
        return Duration{steps * (second / rate) + (low == rest ? low / rate : rest / per_second)};
    }

    constexpr Duration time_of(Step step) const { return length(step.number); }

    /// The last step whose time is at or before `time`, which must not be negative.
    constexpr Step step_at(Duration time) const {
        const std::int64_t rest = (time.count() % second + 1) * per_second - 1;
        return {(time.count() / second) * per_second + rest / second};
    }

private:
    static constexpr std::int32_t second = 1'000'000'000;
};

/// Where a loop reads the time: the machine's clock, or the simulator's.
class Clock {
public:
    virtual ~Clock() = default;
    virtual Instant now() const = 0;
};

/// A clock that moves only when told to.
class VirtualClock final : public Clock {
public:
    explicit VirtualClock(Instant start = {}) : now_(start) {}
    Instant now() const override { return now_; }
    void advance(Duration duration) { now_ += duration; }

private:
    Instant now_;
};

}  // namespace tactus::detail
