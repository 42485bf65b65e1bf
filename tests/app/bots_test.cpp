// The load generator's bots, thin and full, against a real shard.
#include <gtest/gtest.h>

#include "app/bot_group_rig.hpp"

namespace tactus::detail {
namespace {

class Bots : public testing::Test {
protected:
    static constexpr int players = 6;

    Bots() {
        match.add_squad(players);
        match.run_for(2s);
    }

    std::uint64_t drops(DropReason reason) {
        return match.server().drops[static_cast<int>(reason)].value();
    }

    BotGroupRig match{bundled_map("arena")};
};

TEST_F(Bots, SendAnInputForEveryStepAndOnlyTheScoutDecodes) {
    const BotTotals before = match.totals();
    const std::uint64_t missed = match.server().inputs_missed.value();
    match.run_for(5s);
    const BotTotals& after = match.totals();
    EXPECT_EQ(after.playing, players);
    EXPECT_NEAR(after.inputs - before.inputs, players * 300, 2 * players);
    EXPECT_EQ(after.snapshots - before.snapshots, players * 100U);
    EXPECT_EQ(after.snapshots_decoded - before.snapshots_decoded, 100U);
    EXPECT_EQ(match.server().inputs_missed.value(), missed);
    EXPECT_EQ(after.arrived_up, after.due_up);
    EXPECT_EQ(after.arrived_down, after.due_down);
}

TEST_F(Bots, AcknowledgeEventsSoThatNoneStayQueued) {
    match.run_for(10s);
    ASSERT_GT(match.server().events.value(), 50U);
    for (int seat = 0; seat < players; ++seat) {
        const StreamSender& events = match.rig.match().seats().session(seat_at(seat)).events();
        for (int tries = 0; tries < 100 && !events.empty(); ++tries) {
            match.run_for(10ms);
        }
        EXPECT_TRUE(events.empty()) << seat;
    }
}

TEST_F(Bots, CountLossInEachDirection) {
    match.socket_indices.set_link({.round_trip = 20ms, .loss = 0.1});
    match.run_for(30s);
    const BotTotals& totals = match.totals();
    EXPECT_NEAR(1.0 * totals.arrived_up / totals.due_up, 0.9, 0.02);
    EXPECT_NEAR(1.0 * totals.arrived_down / totals.due_down, 0.9, 0.02);
    EXPECT_EQ(totals.playing, players);
}

TEST_F(Bots, ComeBackToTheirSeatsAfterARestart) {
    match.bot_group.statistics().join_times.clear();
    match.bot_group.restart_all();
    EXPECT_EQ(match.totals().rejoining, players);
    match.run_for(2s);
    EXPECT_EQ(match.totals().playing, players);
    EXPECT_EQ(match.totals().reconnects, players);
    EXPECT_EQ(match.server().reconnections.value(), players);
    EXPECT_EQ(match.bot_group.statistics().join_times.size(), players);

    const std::uint64_t inputs = match.server().inputs.value();
    match.run_for(1s);
    EXPECT_NEAR(match.server().inputs.value() - inputs, players * 60, players);
}

TEST_F(Bots, ComeBackAfterABlackout) {
    match.socket_indices.set_link({.blackout = true});
    match.run_for(8s);
    EXPECT_EQ(match.totals().playing, 0);
    match.socket_indices.set_link({.round_trip = 2ms});
    match.run_for(3s);
    EXPECT_EQ(match.totals().playing, players);
    EXPECT_EQ(match.totals().seats_lost, 0);
}

TEST_F(Bots, ALeaverFreesItsSeatForANewcomer) {
    match.bot_group.dismiss({0, 3});
    match.run_for(500ms);
    EXPECT_EQ(match.rig.match().roster().taken(), players - 1);
    match.queue_join({0, 3});
    match.run_for(1s);
    EXPECT_EQ(match.totals().playing, players);
    EXPECT_EQ(match.totals().joined, players + 1);
    EXPECT_EQ(match.totals().seats_lost, 0);
}

TEST_F(Bots, ReportWhyTheyLostTheirSeats) {
    match.rig.match().end(DisconnectReason::match_ended, match.rig.now());
    match.run_for(1s);
    EXPECT_EQ(match.totals().playing, 0);
    EXPECT_EQ(match.totals().seats_lost, players);
    EXPECT_EQ(match.totals().reasons[static_cast<int>(DisconnectReason::match_ended)], players);
}

TEST_F(Bots, ABadTicketIsAFailureToJoin) {
    match.bot_group.add_squad(7, 2);
    match.bot_group.queue_join({7, 0}, "not a ticket");
    match.bot_group.queue_join({7, 1}, "nor this");
    match.run_for(100ms);
    EXPECT_EQ(match.totals().never_joined, 2);
    EXPECT_EQ(match.totals().joining, 0);
}

TEST_F(Bots, WaitWhileTheyAreHeld) {
    match.bot_group.set_join_pace(JoinPace::paused);
    match.add_squad(8);
    match.run_for(1s);
    EXPECT_EQ(match.totals().waiting, 8);
    match.bot_group.set_join_pace(JoinPace::at_once);
    match.run_for(1ms);
    EXPECT_EQ(match.totals().joining, 8);
}

TEST_F(Bots, JunkIsOfEverySortAndHarmsNobody) {
    match.bot_group.set_junk_rate(2000);
    match.run_for(2s);
    EXPECT_NEAR(match.totals().junk, 4000, 4);
    for (const DropReason reason : {DropReason::malformed, DropReason::replayed, DropReason::forged,
                                    DropReason::bad_cookie}) {
        EXPECT_GT(drops(reason), 100U) << name_of(reason);
    }
    EXPECT_EQ(match.totals().playing, players);
    EXPECT_EQ(match.totals().reconnects, 0U);
}

TEST(ThinBots, SayWhenFogHidesThemFromTheirScout) {
    BotGroupRig match(bundled_map("arena-fog"));
    match.add_squad(8);
    match.run_for(5s);
    EXPECT_EQ(match.totals().playing, 8);
    EXPECT_GT(match.totals().blind_thoughts, match.totals().thoughts / 20);
}

}  // namespace
}  // namespace tactus::detail
