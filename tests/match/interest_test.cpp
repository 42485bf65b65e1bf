// Who is sent what, and what it costs.
#include <set>

#include "support/trial_match.hpp"

namespace trial {
namespace {

bool sees(TrialMatch& match, const Person& viewer, const Person& other) {
    return static_cast<bool>(viewer.scene().find<Runner>(match.avatar(other)));
}

TEST(Interest, AnEntityEntersAtTheRadiusAndLeavesOnlyPastTheHysteresis) {
    TrialMatch match("[interest]\nradius_m = 20\nhysteresis_m = 5");
    const Person& viewer = match.join(20ms);
    const Person& other = match.join(20ms);
    viewer.order(Verb::warp, 0);
    for (const auto& [east_m, seen] :
         {std::pair{26, false}, {22, false}, {19, true}, {24, true}, {26, false}}) {
        other.order(Verb::warp, east_m);
        match.rig.run_for(500ms);
        EXPECT_EQ(sees(match, viewer, other), seen) << east_m;
        EXPECT_EQ(viewer.scene().has_left_view(match.avatar(other)), !seen);
        EXPECT_TRUE(viewer.scene().only<SeatHandshakes>());
    }
    const EntityId destroyed = match.avatar(other);
    other.order(Verb::warp, 5);
    match.rig.run_for(500ms);
    other.order(Verb::give_up);
    match.rig.run_for(500ms);
    EXPECT_FALSE(viewer.scene().find<Runner>(destroyed) || viewer.scene().has_left_view(destroyed));
}

TEST(Interest, TeammatesAreSentFromAnyDistanceAndTheGamesFilterHasTheLastWord) {
    TrialMatch match("[interest]\nradius_m = 15");
    const Person& first = match.join(20ms, {}, 1);
    const Person& blind = match.join(20ms, {}, 9);
    const Person& enemy = match.join(20ms, {}, 2);
    const Person& mate = match.join(20ms, {}, 1);
    blind.order(Verb::drop);
    match.rig.run_for(500ms);
    EXPECT_TRUE(sees(match, first, mate));
    EXPECT_FALSE(sees(match, first, enemy));
    EXPECT_EQ(count(first.scene().all<Crate>()), 1);
    EXPECT_EQ(count(blind.scene().all<Crate>()), 0);
}

TEST(Interest, CrossingTheBoundaryAHundredTimesUnderReorderingLeavesOneCopy) {
    TrialMatch match("[interest]\nradius_m = 20");
    const Person& viewer = match.join();
    const Person& other = match.join(10ms);
    match.link(viewer) = {
        .round_trip = 100ms, .jitter = 45ms, .loss = 0.05, .duplicate = 0.2, .reorder = 0.3};
    viewer.order(Verb::warp, 0);
    int appearances = 0;
    bool was_seen = true;
    viewer.process.after_update = [&] {
        ASSERT_LE(count(viewer.scene().all<Runner>()), 2);
        appearances += !std::exchange(was_seen, sees(match, viewer, other)) && was_seen ? 1 : 0;
    };
    for (int crossing = 0; crossing < 100; ++crossing) {
        other.order(Verb::warp, crossing % 2 == 0 ? 40 : 5 + crossing % 10);
        match.rig.run_for(130ms);
    }
    match.rig.run_for(3s);
    EXPECT_GT(appearances, 30);
    EXPECT_EQ(count(viewer.scene().all<Runner>()), 2);
    EXPECT_EQ(viewer.scene().find<Runner>(match.avatar(other))->position.x, 14);
    EXPECT_EQ(viewer.client().stats().desyncs + viewer.client().stats().decode_errors, 0);
}

TEST(Priority, TwoThousandChangingPickupsNeverPushThePlayerOutAndTheFarthestStillUpdates) {
    TrialMatch match("[capacity]\ncrate = 2000");
    Person& ann = match.join();
    ann.order(Verb::scatter, 2000);
    ann.input.north = -0.125;
    match.rig.run_for(3s);
    ASSERT_EQ(count(ann.scene().all<Crate>()), 2000);
    const ReceivedWorld& received = *ann.client().received();
    const int nearest = ann.scene().only<Crate>().id().slot;
    std::array<std::set<Step>, 2> updates;
    for (int tick = 0; tick < 400; ++tick) {
        ann.order(Verb::stir);
        match.rig.run_for(50ms);
        const Step newest = received.latest().step();
        ASSERT_EQ(received.state_at(match.avatar(ann).slot, newest).sent_at, newest);
        updates[0].insert(received.state_at(nearest, newest).sent_at);
        updates[1].insert(received.state_at(nearest + 1999, newest).sent_at);
    }
    EXPECT_GE(updates[1].size(), 10);
    EXPECT_GT(updates[0].size(), 3 * updates[1].size());
    EXPECT_EQ(ann.client().stats().corrections + ann.client().stats().desyncs, 0);
}

TEST(Bandwidth, ASnapshotInWhichNothingChangedIsAtMostFiftyBytes) {
    TrialMatch match("[capacity]\ncrate = 2000");
    match.join().order(Verb::scatter, 2000);
    match.join();
    match.rig.run_for(3s);
    std::size_t largest = 0;
    match.rig.network().tap = [&](const Packet& packet) {
        largest = std::max(largest, packet.to_server ? 0 : packet.bytes.size());
        return true;
    };
    match.rig.run_for(5s);
    EXPECT_GT(largest, 0);
    EXPECT_LE(largest, 50);
}

TEST(Elimination, ASpectatorHasNoAvatarAndSeesFromAPlayerWhoIsLeft) {
    TrialMatch match("[interest]\nradius_m = 15");
    const Person& survivor = match.join();
    const Person& loser = match.join();
    survivor.order(Verb::warp, 500);
    match.rig.run_for(1s);
    ASSERT_FALSE(sees(match, loser, survivor));
    loser.order(Verb::give_up);
    match.rig.run_for(5s);
    EXPECT_TRUE(loser.is_playing());
    EXPECT_FALSE(loser.scene().avatar<Runner>());
    EXPECT_TRUE(sees(match, loser, survivor));
    EXPECT_EQ(count(match.server().all<Runner>()), 1);
}

TEST(Elimination, AMapCanSendTheEliminatedAwayForGood) {
    TrialMatch match("[interest]\neliminated = 'leave'");
    const Person& loser = match.join();
    loser.order(Verb::give_up);
    match.rig.run_for(3s);
    EXPECT_EQ(loser.client().reason(), DisconnectReason::eliminated);
    EXPECT_EQ(match.rig.match().roster().taken(), 0);
}

}  // namespace
}  // namespace trial
