// A shard's way back from overload, in virtual time, with a load that follows the tick rate.
#include <gtest/gtest.h>

#include <tactus/shard/load_meter.hpp>

namespace tactus::detail {
namespace {

/// Twenty matches, whose ticks all cost the same.
class Overload : public testing::Test {
protected:
    struct Seen {
        double highest_load = 0;
        double largest_speed_up = 1;
        int changes = 0;
    };

    /// `demand` is the share of a core that the matches would take at their shortest interval.
    Seen run(double demand, Duration length) {
        Seen seen;
        const Duration cost = from_seconds(demand * to_seconds(settings.min) / 20);
        for (const Instant end = now_ + length; now_ < end; now_ += 1ms) {
            const Duration before = interval();
            for (std::size_t index = 0; index < governors_.size(); ++index) {
                if (Governor& governor = governors_[index]; now_ >= due_[index]) {
                    governor.update(settings, {8, 8, in_combat, cost, meter.pressure()}, now_);
                    due_[index] = now_ + governor.interval() + index * 50us;
                    backlog_ = std::min<Duration>(backlog_ + cost, 100ms);
                }
            }
            const Duration busy = std::min<Duration>(backlog_, 1ms);
            backlog_ -= busy;
            if (meter.record(busy, now_)) {
                meter.adjust(1U << settings.priority,
                             std::ranges::any_of(governors_, &Governor::has_steps_left));
                seen.highest_load = std::max(seen.highest_load, meter.load());
            }
            seen.changes += interval() != before ? 1 : 0;
            seen.largest_speed_up =
                std::max(seen.largest_speed_up, to_seconds(before) / to_seconds(interval()));
        }
        return seen;
    }

    Duration interval() const { return governors_.front().interval(); }

    TickSettings settings{50ms, 10ms, 200ms};
    bool in_combat = true;
    LoadMeter meter;

private:
    Instant now_;
    Duration backlog_{};
    std::vector<Governor> governors_ = std::vector<Governor>(20, Governor(settings));
    std::array<Instant, 20> due_{};
};

TEST_F(Overload, ALastingOverloadSettlesAtARateThatTheShardCanKeep) {
    for (const double demand : {1.1, 2.0, 3.0, 5.0, 8.0}) {
        run(demand, 40s);
        const Seen settled = run(demand, 60s);
        EXPECT_EQ(settled.changes, 0) << demand;
        EXPECT_LT(settled.highest_load, LoadMeter::full) << demand;
        EXPECT_GT(settled.highest_load, 0.45) << demand;
    }
}

TEST_F(Overload, TicksComeBackInStepsAndNeverFillTheShard) {
    run(15, 20s);
    ASSERT_EQ(interval(), 200ms);
    const Seen easing = run(2, 30s);
    EXPECT_LE(easing.largest_speed_up, 1.55);
    EXPECT_LT(easing.highest_load, LoadMeter::full);

    EXPECT_LE(run(0.3, 15s).largest_speed_up, 1.55);
    EXPECT_EQ(interval(), 10ms);
    EXPECT_EQ(meter.pressure().level, 0);
}

TEST_F(Overload, OnceItIsOverCombatSpeedsAMatchUpAtOnce) {
    run(15, 20s);
    in_combat = false;
    run(0.3, 30s);
    ASSERT_EQ(interval(), 50ms);
    in_combat = true;
    run(0.3, 52ms);
    EXPECT_EQ(interval(), 10ms);
}

}  // namespace
}  // namespace tactus::detail
