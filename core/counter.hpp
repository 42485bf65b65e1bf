// Figures that one thread writes and any thread reads, at the cost of a plain store.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include <tactus/core/time.hpp>

namespace tactus::detail {

class Counter {
public:
    void add(std::uint64_t amount = 1) { set(value() + amount); }
    void set(std::uint64_t amount) { value_.store(amount, std::memory_order_relaxed); }
    std::uint64_t value() const { return value_.load(std::memory_order_relaxed); }

private:
    std::atomic<std::uint64_t> value_{0};
};

/// Counts durations in fixed buckets.
class Histogram {
public:
    /// The upper bound of each bucket. One more bucket takes all that is longer.
    static constexpr std::array<Duration, 14> bounds{5us, 10us, 25us, 50us, 100us, 250us, 500us,
                                                     1ms, 2ms,  5ms,  10ms, 16ms,  50ms,  250ms};

    void record(Duration duration) {
        buckets_[std::ranges::lower_bound(bounds, duration) - bounds.begin()].add();
        nanoseconds_.add(static_cast<std::uint64_t>(std::max(duration, Duration{}).count()));
    }

    std::uint64_t in_bucket(std::size_t index) const { return buckets_[index].value(); }
    Duration sum() const { return Duration{static_cast<std::int64_t>(nanoseconds_.value())}; }

    std::uint64_t count() const {
        std::uint64_t total = 0;
        for (const Counter& bucket : buckets_) {
            total += bucket.value();
        }
        return total;
    }

private:
    std::array<Counter, bounds.size() + 1> buckets_;
    Counter nanoseconds_;
};

}  // namespace tactus::detail
