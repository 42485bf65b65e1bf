// Lag compensation, and its cap.
#include "support/trial_match.hpp"

namespace trial {
namespace {

/// Shoots at the target where the shooter's screen has it, and says whether the server agreed.
bool hits_what_is_on_screen(TrialMatch& match, Person& shooter, const Person& target) {
    const int wounds = match.runner(target).wounds;
    const Vec3 offset = shooter.scene().find<Runner>(match.avatar(target))->position -
                        match.runner(shooter).position;
    shooter.input = {.aim = atan2(offset.x, offset.z), .shoot = true};
    match.rig.run_for(1s);
    return match.runner(target).wounds > wounds;
}

struct Duel {
    Duel(Duration round_trip, const std::string& config, Fixed target_pace)
        : match(config), shooter(match.join(round_trip)), target(match.join(20ms)) {
        target.input.north = target_pace;
        match.rig.run_for(1s);
    }

    bool hits() { return hits_what_is_on_screen(match, shooter, target); }

    TrialMatch match;
    Person& shooter;
    Person& target;
};

TEST(Rewind, AShotAtARunningTargetCountsUpToTheCap) {
    EXPECT_TRUE(Duel(20ms, "", 1).hits());
    EXPECT_TRUE(Duel(200ms, "", 1).hits());
}

TEST(Rewind, BeyondTheCapAShotIsClampedSoItMissesARunnerAndHitsAStander) {
    Duel running(500ms, "", 1);
    EXPECT_FALSE(running.hits());
    EXPECT_EQ(running.match.counters().rewinds_clamped.value(), 1);
    EXPECT_TRUE(Duel(500ms, "", 0).hits());
}

TEST(Rewind, AMapCanRejectSuchShotsOrRaiseTheCap) {
    Duel rejected(500ms, "[rewind]\nbeyond = 'reject'", 0);
    EXPECT_FALSE(rejected.hits());
    EXPECT_EQ(rejected.match.counters().rewinds_rejected.value(), 1);
    EXPECT_TRUE(Duel(100ms, "[rewind]\nbeyond = 'reject'", 1).hits());
    EXPECT_TRUE(Duel(500ms, "[rewind]\nmax_round_trip_ms = 520", 1).hits());
}

TEST(Rewind, ALaggedShotAtWhereAPlayerWasDoesNotHurtThemAfterARespawn) {
    Duel duel(180ms, "", 0);
    duel.target.order(Verb::warp, 30);
    duel.match.rig.run_until([&] { return duel.match.runner(duel.target).position.z == 50; }, 1s);
    ASSERT_EQ(duel.shooter.scene().find<Runner>(duel.match.avatar(duel.target))->position.z, 0);
    EXPECT_FALSE(duel.hits());
    EXPECT_TRUE(duel.hits());
}

TEST(Rewind, AnHonestPingSpikeIsNotFlagged) {
    Duel duel(20ms, "", 0);
    for (const Duration round_trip : {400ms, 20ms, 900ms, 20ms, 400ms, 20ms}) {
        duel.match.link(duel.shooter).round_trip = round_trip;
        for (int shot = 0; shot < 40; ++shot) {
            duel.shooter.input.shoot = true;
            duel.match.rig.run_for(100ms);
        }
    }
    EXPECT_GT(duel.match.counters().rewinds_clamped.value(), 0);
    EXPECT_EQ(duel.match.counters().players_flagged.value(), 0);
}

}  // namespace
}  // namespace trial
