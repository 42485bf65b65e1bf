// Packets that are decrypted together and then acted on, and the short cuts on their way.
#include <random>

#include "support/raw_client.hpp"

namespace trial {
namespace {

TEST(Batch, ACopyInTheSameBatchIsAReplay) {
    TrialMatch match;
    RawClient raw(match.rig);
    raw.run_for(100ms);
    match.rig.network().link(0).duplicate = 1;
    const std::uint64_t inputs = match.counters().inputs.value();
    raw.send_input(raw.coming_step(), raw.encode(raw.coming_step(), {.shoot = true}, 130ms));
    match.rig.run_for(200ms);
    EXPECT_EQ(match.dropped(DropReason::replayed), 1U);
    EXPECT_EQ(match.counters().inputs.value(), inputs + 1);
    EXPECT_EQ(raw.runner().shots, 1);
}

TEST(Batch, WhatFollowsALeavingInTheSameBatchDoesNothing) {
    TrialMatch match;
    RawClient raw(match.rig);
    const std::uint64_t inputs = match.counters().inputs.value();
    raw.send_frames({.close = CloseMessage{DisconnectReason::left}});
    raw.send_input(raw.coming_step(), raw.encode(raw.coming_step(), {.shoot = true}, 130ms));
    match.rig.run_for(200ms);
    EXPECT_EQ(match.dropped(DropReason::unknown_connection), 1U);
    EXPECT_EQ(match.counters().inputs.value(), inputs);
}

TEST(Batch, AViewThatPassesAsPlainlyFairIsOneThatTheFullJudgementFindsFair) {
    std::mt19937 random(1);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    int passed = 0;
    for (int trial = 0; trial < 100'000; ++trial) {
        const StepRate rate{20 + below(109)};
        const Step step{100'000 + below(1000)};
        RewindContext context({}, rate, (20 + below(80)) * 1ms, step - below(8));
        context.extra_delay = below(2) * 100ms;
        ViewValidator quick;
        quick.observe(below(300) * 1ms, below(2) * 50ms, {});
        ViewValidator full = quick;
        const Step from = step - below(50);
        const View claimed{from, std::min(from + below(45) / (1 + below(9)), step),
                           static_cast<std::uint16_t>(below(4096) / (1 + below(4)))};
        const Duration lead = (below(300'000) - 100'000) * 1us;
        if (quick.pass_if_plainly_fair(context, step, lead, claimed)) {
            ++passed;
            View view = claimed;
            for (int press = 0; press < 5; ++press) {
                ASSERT_EQ(full.judge(context, step, rate.time_of(step) - lead, true, view),
                          ViewValidator::Verdict::fair)
                    << trial;
            }
            ASSERT_EQ(view, claimed);
            ASSERT_FALSE(full.is_flagged());
        }
    }
    EXPECT_GT(passed, 10'000);
}

TEST(Timeout, AClientThatMissedItsCloseIsToldAgainAndSoonComesBack) {
    for (const bool has_new_address : {false, true}) {
        TrialMatch match;
        const Person& ann = match.join();
        match.rig.network().tap = [&](const Packet& packet) {
            return !packet.to_server && match.rig.match().seats().connected() > 0 &&
                   match.rig.match().seats().session(ann.seat()).is_open();
        };
        ASSERT_TRUE(
            match.rig.run_until([&] { return match.rig.match().seats().connected() == 0; }, 6s));
        match.rig.run_for(300ms);
        ASSERT_TRUE(ann.is_playing());
        match.rig.network().tap = {};
        if (has_new_address) {
            match.rig.network().rebind(ann.index);
        }
        EXPECT_TRUE(match.rig.run_until([&] { return ann.client().stats().reconnects == 1; }, 1s));
    }
}

TEST(Roster, ALargeMatchWithFewPlayersKeepsToItsFirstSeats) {
    Roster roster(1000);
    for (int player = 1; player <= 500; ++player) {
        const Seat seat = roster.reserve({std::string_view(std::to_string(player))}, player, {});
        ASSERT_LT(seat.index, 128);
        roster.release(seat, DisconnectReason::left, {});
    }
    for (int player = 1; player <= 1000; ++player) {
        ASSERT_TRUE(roster.reserve({std::string_view(std::to_string(player))}, player, {}));
    }
}

}  // namespace
}  // namespace trial
