// The game API, as the trial game uses it over a simulated network.
#include "support/trial_match.hpp"

namespace trial {
namespace {

TEST(TrialGame, ARocketAppearsAtOnceAndKeepsItsIdWhenTheServerConfirmsIt) {
    TrialMatch match;
    Person& ann = match.join(200ms);
    ann.input = {.aim = east, .launch = true};
    match.rig.run_for(40ms);
    ASSERT_EQ(count(match.server().all<Rocket>()), 0);
    const EntityId predicted = ann.scene().only<Rocket>().id();

    Fixed flown = 0;
    for (int frame = 0; frame < 40; ++frame) {
        match.rig.run_for(20ms);
        ASSERT_EQ(count(ann.scene().all<Rocket>()), 1);
        ASSERT_GT(ann.scene().find<Rocket>(predicted)->position.x, flown);
        flown = ann.scene().find<Rocket>(predicted)->position.x;
    }
    EXPECT_TRUE(match.server().find<Rocket>(predicted));
    EXPECT_EQ(ann.client().stats().corrections, 0);

    ASSERT_TRUE(match.rig.run_until([&] { return !ann.scene().find<Rocket>(predicted); }, 300ms));
    EXPECT_FALSE(match.rig.run_until([&] { return count(ann.scene().all<Rocket>()) > 0; }, 1s));
}

TEST(TrialGame, ARocketThatTheServerNeverHeardOfIsTakenBack) {
    TrialMatch match;
    Person& ann = match.join();
    match.link(ann).blackout = true;
    ann.input.launch = true;
    match.rig.run_for(300ms);
    ASSERT_EQ(count(ann.scene().all<Rocket>()), 1);
    match.link(ann).blackout = false;
    match.rig.run_for(200ms);
    EXPECT_EQ(count(ann.scene().all<Rocket>()), 0);
}

TEST(TrialGame, ABallThatNobodyOwnsMovesAsSoonAsItIsKickedAndEndsUpTheSameForAll) {
    TrialMatch match;
    Person& ann = match.join(200ms);
    const Person& ben = match.join(60ms);
    ann.input.north = -1;
    ASSERT_TRUE(match.rig.run_until([&] { return ann.scene().only<Ball>()->position.z < -3; }, 1s));
    EXPECT_EQ((*match.server().all<Ball>())->position.z, -3);

    ann.input.north = 0;
    match.rig.run_for(15s);
    const Vec3 rest = (*match.server().all<Ball>())->position;
    EXPECT_LT(rest.z, -10);
    EXPECT_EQ(ann.scene().only<Ball>()->position, rest);
    EXPECT_EQ(ben.scene().only<Ball>()->position, rest);
    EXPECT_EQ(ann.client().stats().corrections, 0);
    EXPECT_GT(ben.client().stats().corrections, 0);
}

TEST(TrialGame, AnInventoryReachesItsOwnerAlone) {
    TrialMatch match;
    const Person& ann = match.join();
    const Person& ben = match.join();
    ann.order(Verb::take, 3);
    ann.order(Verb::take, 500);
    match.rig.run_for(1s);
    const auto& inventory = ann.scene().avatar<Runner>()->inventory;
    ASSERT_EQ(inventory.size(), 2);
    EXPECT_EQ(inventory[0].count, 3);
    EXPECT_EQ(inventory[1].count, 500);
    EXPECT_TRUE(ben.scene().find<Runner>(match.avatar(ann))->inventory.empty());
}

TEST(TrialGame, TeamFieldsReachTeammatesAlone) {
    TrialMatch match;
    Person& enemy = match.join(100ms, {}, 2);
    const Person& victim = match.join(100ms, {}, 1);
    const Person& mate = match.join(100ms, {}, 1);
    enemy.input = {.aim = east, .shoot = true};
    match.rig.run_for(1s);
    EXPECT_EQ(mate.scene().find<Runner>(match.avatar(victim))->wounds, 1);
    EXPECT_EQ(enemy.scene().find<Runner>(match.avatar(victim))->wounds, 0);
}

TEST(TrialGame, ADoorBlocksAShotIfItWasShutOnTheShootersScreen) {
    TrialMatch match;
    Person& shooter = match.join(180ms);
    const Person& target = match.join(10ms);
    const auto shoot_once_the_server_has = [&](bool shut) {
        target.order(Verb::toggle_door);
        match.rig.run_until([&] { return (*match.server().all<SeatHandshakes>())->shut == shut; },
                            1s);
        EXPECT_NE(shooter.scene().only<SeatHandshakes>()->shut, shut);
        shooter.input = {.aim = east, .shoot = true};
        match.rig.run_for(1s);
    };
    shoot_once_the_server_has(true);
    EXPECT_EQ(match.runner(target).wounds, 1);
    shoot_once_the_server_has(false);
    EXPECT_EQ(match.runner(shooter).shots, 2);
    EXPECT_EQ(match.runner(target).wounds, 1);
}

TEST(TrialGame, TheMapsRulesReachThePredictingClient) {
    TrialMatch match("[rules]\nspeed = 12.5\ngreeting = 'grüß dich'");
    Person& ann = match.join();
    EXPECT_EQ(ann.scene().rules().greeting.view(), "grüß dich");
    ann.input.north = 1;
    match.rig.run_for(2s);
    EXPECT_NEAR(ann.scene().avatar<Runner>()->position.z.to_double(), 25, 0.5);
    EXPECT_EQ(ann.client().stats().corrections, 0);
}

TEST(TrialGame, AFinishedMatchDeliversItsLastEventsAndThenSaysThatItIsOver) {
    TrialMatch match("", false);
    const Person& ann = match.join();
    ann.order(Verb::finish);
    ann.scene().send(Say{"good game"});
    match.rig.run_for(3s);
    EXPECT_EQ(ann.heard<Say>().size(), 1);
    EXPECT_EQ(ann.client().reason(), DisconnectReason::match_ended);
    EXPECT_TRUE(match.rig.shard().is_empty());
}

}  // namespace
}  // namespace trial
