// Presses that come late, stalls that recur, and clients that try to gain by either.
#include "support/raw_client.hpp"

namespace trial {
namespace {

/// Sends a shot for the step that was due that long ago, seen 130 ms before that.
void shoot_late(RawClient& raw, Duration lateness) {
    const Step step = raw.coming_step() - 3 - StepRate{60}.step_at(lateness).number;
    raw.send_input(step, raw.encode(step, {.shoot = true}, 130ms));
}

/// Plays honestly, but for the age of its views.
void play(RawClient& raw, Duration length, Duration view_age,
          Duration between_acknowledgements = {}) {
    for (Duration played{}, waited{}; played < length; played += 17ms) {
        waited = waited >= between_acknowledgements ? Duration{} : waited + 17ms;
        raw.acknowledges = waited < 60ms;
        raw.send_input(raw.coming_step(), raw.encode(raw.coming_step(), {}, view_age));
        raw.run_for(17ms);
    }
}

TEST(LatePress, CountsOnceIfItIsALittleLateAndNotAtAllIfItIsLater) {
    TrialMatch match;
    RawClient raw(match.rig);
    play(raw, 100ms, 150ms);
    raw.run_for(1s);
    shoot_late(raw, 100ms);
    shoot_late(raw, 100ms);
    raw.run_for(1s);
    EXPECT_EQ(raw.runner().shots, 1);
    EXPECT_EQ(match.counters().late_presses.value(), 1U);
    shoot_late(raw, 200ms);
    raw.run_for(1s);
    EXPECT_EQ(raw.runner().shots, 1);
}

TEST(LatePress, TwoThatOneStallHeldBackBothCount) {
    TrialMatch match;
    RawClient raw(match.rig);
    play(raw, 100ms, 150ms);
    raw.run_for(1s);
    shoot_late(raw, 100ms);
    shoot_late(raw, 34ms);
    raw.run_for(1s);
    EXPECT_EQ(raw.runner().shots, 2);
}

TEST(LatePress, WithheldAcknowledgementsBuyItNoLongerARewind) {
    const RewindSettings settings;
    RewindContext context{settings, {60}, 50ms, {999}};
    context.last_acknowledged = {800};
    const Duration arrival = StepRate{60}.time_of({1000});
    ViewValidator judge;
    judge.observe(20ms, 1s, {});
    View on_time = View::of({900});
    View held = on_time;
    judge.judge(context, {1001}, arrival, true, on_time);
    judge.judge_late(context, {999}, arrival, held);
    EXPECT_EQ(held.time({60}), on_time.time({60}));
}

TEST(LatePress, NeverMakesASecondPressInAStep) {
    TrialMatch match;
    RawClient raw(match.rig);
    play(raw, 100ms, 150ms);
    raw.run_for(1s);
    const Step first = match.server().now();
    for (int round = 0; round < 30; ++round) {
        shoot_late(raw, 100ms);
        raw.send_input(raw.coming_step(), raw.encode(raw.coming_step(), {.shoot = true}, 150ms));
        raw.run_for(17ms);
    }
    EXPECT_GT(raw.runner().shots, 20);
    EXPECT_LE(raw.runner().shots, match.server().now() - first);
}

TEST(LatePress, HeldOnPurposeItRewindsNoFurtherFromItsArrivalThanOneOnTime) {
    const RewindSettings settings;
    const RewindContext context{settings, {60}, 50ms, {999}};
    const Duration arrival = StepRate{60}.time_of({1000});
    ViewValidator judge;
    judge.observe(20ms, {}, {});
    View on_time = View::of({900});
    View held = on_time;
    judge.judge(context, {1001}, arrival, true, on_time);
    judge.judge_late(context, {992}, arrival, held);
    EXPECT_EQ(held.time({60}), on_time.time({60}));
}

TEST(LatePress, AMapCanTurnItOff) {
    TrialMatch match("[rewind]\nmax_late_press_ms = 0");
    RawClient raw(match.rig);
    play(raw, 100ms, 150ms);
    raw.run_for(1s);
    shoot_late(raw, 100ms);
    raw.run_for(1s);
    EXPECT_EQ(raw.runner().shots, 0);
}

TEST(Stalls, OnlyThoseThatRecurWidenTheMarginAndItNarrowsAgainWhenTheyStop) {
    TrialMatch match;
    const Person& ann = match.join(40ms);
    const auto stall = [&] {
        match.link(ann).hold_uplink_until = match.rig.now() + 120ms;
        match.rig.run_for(2s);
        return ann.client().stats().input_margin;
    };
    match.rig.run_for(4s);
    const Duration usual = ann.client().stats().input_margin;
    EXPECT_LT(stall(), usual + 10ms);
    EXPECT_GT(stall(), usual + 40ms);
    match.rig.run_for(20s);
    EXPECT_LT(ann.client().stats().input_margin, usual + 2ms);
}

TEST(Cheating, WithholdingAcknowledgementsDoesNotEscapeTheFlag) {
    for (const Duration view_age : {450ms, 1300ms}) {
        TrialMatch match;
        RawClient raw(match.rig);
        play(raw, 10s, 150ms);
        ASSERT_EQ(match.counters().players_flagged.value(), 0U);
        play(raw, 20s, view_age, 1500ms);
        EXPECT_EQ(match.counters().players_flagged.value(), 1U) << view_age / 1ms;
    }
}

TEST(Suspension, AnAcceptThatWaitedThroughItDoesNotDelayTheJoin) {
    TrialMatch match;
    Person& ann = match.steer(match.rig.join({.round_trip = 100ms}));
    match.rig.run_for(180ms);
    ASSERT_EQ(ann.client().state(), ClientState::connecting);
    ann.process.frozen_until = match.rig.now() + 7s;
    match.rig.run_for(7s);
    EXPECT_TRUE(match.rig.run_until([&] { return ann.is_playing(); }, 1s));
}

TEST(Suspension, AClientThatRunsOnlyEveryTwoSecondsStillJoins) {
    TrialMatch match;
    Person& ann = match.steer(match.rig.join({.round_trip = 200ms}));
    for (int round = 0; round < 8; ++round) {
        match.rig.run_for(40ms);
        ann.process.frozen_until = match.rig.now() + 2s;
        match.rig.run_for(2s);
    }
    EXPECT_EQ(match.counters().connections.value(), 1U);
}

}  // namespace
}  // namespace trial
