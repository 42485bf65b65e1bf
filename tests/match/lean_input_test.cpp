// Lean inputs: one packet a tick, with nothing later and nothing lost.
#include "support/trial_match.hpp"

namespace trial {
namespace {

const std::string lean = "[connection]\nlean_inputs = true\n";

/// Over ten seconds, once the client has had time to judge its link.
struct Traffic {
    Traffic(TrialMatch& match, const Person& person) {
        match.rig.run_for(4s);
        const std::uint64_t sent = person.client().stats().packets_sent;
        const std::uint64_t missed_before = match.counters().inputs_missed.value();
        match.rig.run_for(10s);
        per_second = (person.client().stats().packets_sent - sent) / 10.0;
        missed = match.counters().inputs_missed.value() - missed_before;
    }

    double per_second = 0;
    std::uint64_t missed = 0;
};

TEST(LeanInputs, GoOncePerTickAtAnyIntervalAndNoneIsMissed) {
    for (const int tick_ms : {25, 33, 50, 70, 100}) {
        TrialMatch match(lean + "[tick]\ninterval_ms = " + std::to_string(tick_ms));
        const Traffic traffic(match, match.join(120ms));
        EXPECT_NEAR(traffic.per_second, 1000.0 / tick_ms, 0.3) << tick_ms;
        EXPECT_EQ(traffic.missed, 0U) << tick_ms;
    }
}

TEST(LeanInputs, AreOffUnlessTheMapAsks) {
    TrialMatch match;
    EXPECT_NEAR(Traffic(match, match.join()).per_second, 60, 1);
}

TEST(LeanInputs, AShotReachesTheServersWorldNoLater) {
    const auto delays_with = [](const std::string& config) {
        TrialMatch match(config);
        Person& ann = match.join();
        match.rig.run_for(5s);
        std::vector<Duration> delays;
        for (int shot = 1; shot <= 12; ++shot) {
            const Instant pressed = match.rig.now();
            ann.input.shoot = true;
            EXPECT_TRUE(match.rig.run_until([&] { return match.runner(ann).shots == shot; }, 1s));
            delays.push_back(match.rig.now() - pressed);
            match.rig.run_for(pressed + 507ms - match.rig.now());
        }
        return delays;
    };
    EXPECT_EQ(delays_with(lean), delays_with(""));
}

TEST(LeanInputs, AShotSurvivesTheLossOfItsPacketAndIsNotLate) {
    for (const Duration offset : {0ms, 17ms, 34ms}) {
        TrialMatch match(lean);
        Person& ann = match.join();
        match.rig.run_for(5s + offset);
        ASSERT_TRUE(ann.client().lean_ticks());
        ann.input.shoot = true;
        match.rig.network().tap = [lost = 0](const Packet& packet) mutable {
            return !packet.to_server || lost++ > 0;
        };
        match.rig.run_for(1s);
        EXPECT_EQ(match.runner(ann).shots, 1);
        EXPECT_EQ(match.counters().late_presses.value(), 0U);
    }
}

TEST(LeanInputs, GiveWayToLossAndJitterAndComeBack) {
    TrialMatch match(lean);
    Person& ann = match.join();
    match.link(ann).loss = 0.05;
    EXPECT_GT(Traffic(match, ann).per_second, 55);
    match.link(ann) = {.round_trip = 100ms, .jitter = 25ms};
    match.rig.run_for(10s);
    EXPECT_GT(Traffic(match, ann).per_second, 55);
    match.link(ann) = {.round_trip = 100ms};
    match.rig.run_for(20s);
    EXPECT_LT(Traffic(match, ann).per_second, 21);
}

TEST(LeanInputs, ALateTickLeavesTheStepsThatHaveNotBeenSent) {
    TrialMatch match(lean);
    match.join();
    match.rig.run_for(5s);
    const std::uint64_t missed = match.counters().inputs_missed.value();
    for (int count = 0; count < 5; ++count) {
        match.rig.stalled_until = match.rig.match().scheduler().next_tick() + 20ms;
        match.rig.run_for(400ms);
    }
    EXPECT_EQ(match.counters().inputs_missed.value(), missed);
}

TEST(LeanInputs, AreNotUsedWhileTheTickMayQuicken) {
    TrialMatch match(lean + "[tick]\ninterval_ms = 100\nmin_ms = 50\nmax_ms = 200");
    const Traffic traffic(match, match.join());
    EXPECT_GT(traffic.per_second, 55);
    EXPECT_EQ(traffic.missed, 0U);
}

}  // namespace
}  // namespace trial
