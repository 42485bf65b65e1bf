// Steps and time, and what is built on them: rate limits and histograms.
#include <gtest/gtest.h>

#include <tactus/core/counter.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/core/rate_limiter.hpp>

namespace tactus::detail {
namespace {

TEST(StepRate, AStepBeginsAtItsOwnTimeToTheNanosecond) {
    for (int per_second = min_steps_per_second; per_second <= max_steps_per_second; ++per_second) {
        const StepRate rate{per_second};
        for (const Step first : {Step{1}, Step{std::int64_t{1} << 36}}) {
            for (Step step = first; step <= first + per_second; ++step) {
                ASSERT_EQ(rate.step_at(rate.time_of(step)), step);
                ASSERT_EQ(rate.step_at(rate.time_of(step) - 1ns), step - 1);
            }
        }
    }
}

TEST(StepRate, ALengthIsExactOnBothSidesOfThirtyTwoBits) {
    for (int per_second = min_steps_per_second; per_second <= max_steps_per_second; ++per_second) {
        for (std::int64_t steps = 1; steps < 9'000'000'000; steps += steps / 8 + 1) {
            ASSERT_EQ(StepRate{per_second}.length(steps), steps * Duration{1s} / per_second);
        }
    }
}

TEST(StepRate, NoErrorBuildsUpInAYear) {
    EXPECT_EQ(StepRate{60}.length(std::int64_t{60} * 3600 * 24 * 365), 365 * 24h);
}

TEST(StepRate, ALengthBackwardsIsTheSameSize) {
    EXPECT_EQ(StepRate{60}.length(-61), -StepRate{60}.length(61));
}

int tokens_in(RateLimiter& limiter, Instant now) {
    int count = 0;
    while (count < 100 && limiter.allow(Rate::per_second(10, 3), now)) {
        ++count;
    }
    return count;
}

TEST(RateLimiter, AllowsABurstAndThenOneEachInterval) {
    RateLimiter limiter;
    EXPECT_EQ(tokens_in(limiter, Instant{}), 3);
    EXPECT_EQ(tokens_in(limiter, Instant{99ms}), 0);
    EXPECT_EQ(tokens_in(limiter, Instant{100ms}), 1);
    EXPECT_EQ(tokens_in(limiter, Instant{300ms}), 2);
}

TEST(RateLimiter, SavesUpNoMoreThanABurst) {
    RateLimiter limiter;
    EXPECT_EQ(tokens_in(limiter, Instant{-1h}), 3);
    EXPECT_EQ(tokens_in(limiter, Instant{1h}), 3);
}

TEST(Histogram, ABucketIncludesItsUpperBound) {
    Histogram histogram;
    histogram.record(5us);
    histogram.record(5us + 1ns);
    histogram.record(1h);
    EXPECT_EQ(histogram.in_bucket(0), 1U);
    EXPECT_EQ(histogram.in_bucket(1), 1U);
    EXPECT_EQ(histogram.in_bucket(Histogram::bounds.size()), 1U);
    EXPECT_EQ(histogram.count(), 3U);
    EXPECT_EQ(histogram.sum(), 1h + 10us + 1ns);
}

TEST(Histogram, ANegativeDurationCountsAsZero) {
    Histogram histogram;
    histogram.record(-1s);
    EXPECT_EQ(histogram.in_bucket(0), 1U);
    EXPECT_EQ(histogram.sum(), Duration{});
}

}  // namespace
}  // namespace tactus::detail
