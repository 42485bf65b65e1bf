// Spectators: what they see and when, and what they cost.
#include "match/fleet.hpp"

namespace trial {

using namespace tactus::detail;

namespace {

Person& spectate(TrialMatch& match, const Link& link = {.round_trip = 60ms}) {
    return match.steer(match.rig.start_client(match.rig.spectator_ticket().to_text(), link));
}

double north_of(const Person& viewer, EntityId runner) {
    return viewer.scene().find<Runner>(runner)->position.z.to_double();
}

TEST(Spectators, TakeNoSeatAndChangeNothing) {
    const auto hash_with = [](int spectators) {
        TrialMatch match;
        for (int seat = 0; seat < 4; ++seat) {
            match.join();
        }
        for (int index = 0; index < spectators; ++index) {
            spectate(match).input = {.east = 1, .shoot = true};
        }
        match.rig.run_for(2s);
        for (const Person& watcher : match.people | std::views::drop(4)) {
            EXPECT_TRUE(watcher.is_playing());
            EXPECT_EQ(count(watcher.scene().all<Runner>()), 4);
            EXPECT_FALSE(watcher.scene().send(Order{Verb::finish}));
        }
        EXPECT_EQ(match.rig.match().seats().connected(), 4);
        return match.rig.match().world().hash();
    };
    EXPECT_EQ(hash_with(2), hash_with(0));
}

TEST(Spectators, HearEventsForEveryoneAndSeeNoPrivateField) {
    TrialMatch match;
    Person& ann = match.join();
    Person& watcher = spectate(match, {.round_trip = 60ms, .loss = 0.2});
    ASSERT_TRUE(match.rig.run_until([&] { return watcher.is_playing(); }, 10s));
    ann.order(Verb::take, 5);
    ann.order(Verb::drop);
    ASSERT_TRUE(ann.scene().send(Say{"hello"}));
    match.rig.run_for(2s);

    EXPECT_EQ(watcher.heard<Say>().size(), 1U);
    EXPECT_EQ(match.runner(ann).inventory.size(), 1U);
    EXPECT_EQ(watcher.scene().find<Runner>(match.avatar(ann))->inventory.size(), 0U);
    EXPECT_EQ(count(watcher.scene().all<Crate>()), 0);
}

TEST(Spectators, ScrubTenSecondsAndSwitchPlayersWithoutTheServer) {
    TrialMatch match;
    Person& ann = match.join();
    Person& bob = match.join();
    Person& watcher = spectate(match);
    ann.input.north = 1;
    match.rig.run_for(14s);
    match.link(watcher).blackout = true;
    match.rig.run_for(1s);
    const EntityId runner = match.avatar(ann);
    const double live = north_of(watcher, runner);
    const auto controls = [&] { return watcher.client().spectator(); };
    EXPECT_EQ(controls()->kept(), 10s);

    controls()->seek(1h);
    controls()->watch(bob.seat());
    match.rig.run_for(20ms);
    EXPECT_NEAR(live - north_of(watcher, runner), 60, 0.2);
    EXPECT_EQ(watcher.client().avatar(), match.avatar(bob));

    controls()->seek(2500ms);
    controls()->watch(ann.seat());
    match.rig.run_for(20ms);
    EXPECT_NEAR(live - north_of(watcher, runner), 15, 0.2);
    EXPECT_EQ(watcher.client().avatar(), runner);
}

TEST(Spectators, PauseAndCatchUp) {
    TrialMatch match;
    Person& ann = match.join();
    Person& watcher = spectate(match);
    ann.input.north = 1;
    match.rig.run_for(3s);
    watcher.client().spectator()->set_speed(0);
    const double paused_at = north_of(watcher, match.avatar(ann));
    match.rig.run_for(2s);
    EXPECT_NEAR(north_of(watcher, match.avatar(ann)), paused_at, 0.01);
    watcher.client().spectator()->set_speed(2);
    match.rig.run_for(2200ms);
    EXPECT_EQ(watcher.client().spectator()->behind(), 0s);
}

TEST(Spectators, StayPausedForLongerThanIsKeptAndThenGoOnFromTheOldest) {
    TrialMatch match;
    Person& ann = match.join();
    Person& watcher = spectate(match);
    ann.input.north = 1;
    match.rig.run_for(1s);
    Spectator& controls = *watcher.client().spectator();
    controls.set_speed(0);
    match.rig.run_for(20ms);
    const Step paused_at = watcher.client().drawn().header().step;
    const double north = north_of(watcher, match.avatar(ann));
    match.rig.run_for(14s);
    EXPECT_EQ(watcher.client().drawn().header().step, paused_at);
    EXPECT_EQ(north_of(watcher, match.avatar(ann)), north);
    EXPECT_NEAR(to_seconds(controls.behind()), 14, 0.2);

    controls.seek(controls.kept());
    match.rig.run_for(1s);
    EXPECT_NEAR(north_of(watcher, match.avatar(ann)) - north, 4 * 6, 1);

    controls.set_speed(1);
    match.rig.run_for(20ms);
    EXPECT_EQ(controls.behind(), controls.kept());
}

TEST(Spectators, AreSentNothingUntilTheMapsDelayHasPassedAndThenAllOfIt) {
    TrialMatch match("[spectators]\ndelay_s = 4", false);
    Person& ann = match.join();
    Person& watcher = spectate(match);
    const auto is_too_new = [&] {
        return watcher.client().has_scene() &&
               match.server().now() - watcher.client().newest().step() < 4 * 60;
    };
    EXPECT_FALSE(match.rig.run_until(is_too_new, 7s));
    ASSERT_TRUE(watcher.is_playing());

    ASSERT_TRUE(ann.scene().send(Say{"last words"}));
    ann.order(Verb::finish);
    match.rig.run_for(3500ms);
    EXPECT_TRUE(watcher.heard<Say>().empty());
    match.rig.run_until([&] { return watcher.client().state() == ClientState::closed; }, 20s);
    EXPECT_EQ(watcher.heard<Say>().size(), 1U);
    EXPECT_EQ(watcher.client().reason(), DisconnectReason::match_ended);
}

TEST(Spectators, AHundredAddNoEncodingToTheFirst) {
    const auto encoded_for = [](int spectators) {
        TrialMatch match;
        match.join().input = {.east = 1, .north = 0.5};
        for (int index = 0; index < spectators; ++index) {
            spectate(match, {.round_trip = 20ms + 2ms * index, .loss = 0.05});
        }
        match.rig.run_for(4s);
        EXPECT_EQ(std::ranges::count_if(match.people, &Person::is_playing), 1 + spectators);
        return match.counters().spectator_bytes_encoded.value();
    };
    EXPECT_EQ(encoded_for(0), 0U);
    EXPECT_GT(encoded_for(1), 0U);
    EXPECT_EQ(encoded_for(100), encoded_for(1));
}

TEST(Spectators, WatchAMatchOfInputsOnlyToo) {
    TrialMatch match("[sync]\nmodel = 'rollback'");
    Person& ann = match.join();
    Person& watcher = spectate(match);
    ann.order(Verb::warp, 7);
    match.rig.run_for(2s);
    EXPECT_NEAR(north_of(watcher, match.avatar(ann)), 50, 0.02);
}

TEST(Spectators, FollowAMatchToAnotherHost) {
    Fleet fleet;
    Fleet::Guest& ann = fleet.join("ann");
    auto spectators = std::make_unique<Spectators>(fleet.hosted);
    fleet.machines[0].match().admit_spectators(spectators);
    Fleet::Guest& watcher = fleet.invite(
        fleet.machines[0].match().connections().reserve_spectator(99, fleet.now()).value());
    fleet.run_for(1s);
    fleet.move(fleet.machines[0], fleet.machines[1]);
    fleet.run_for(1s);
    ASSERT_TRUE(ann.scene().send(Say{"moved"}));
    fleet.run_for(1s);
    EXPECT_EQ(watcher.heard, std::vector<std::string>{"moved"});
}

TEST(Spectators, PastTheMapsNumberGetNoPlaceUntilOneLeaves) {
    TrialMatch match("[spectators]\nmax = 1");
    match.join();
    Person& first = spectate(match);
    match.rig.run_for(1s);
    EXPECT_FALSE(match.rig.match().connections().reserve_spectator(50, match.rig.now()));
    first.client().leave(first.process, first.process.local_time());
    match.rig.run_for(1s);
    EXPECT_TRUE(match.rig.match().connections().reserve_spectator(51, match.rig.now()));
}

}  // namespace
}  // namespace trial
