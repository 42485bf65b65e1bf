// What a player sees: interpolation, extrapolation, corrections, effects and events.
#include "support/trial_match.hpp"

namespace trial {
namespace {

/// Runs for a while, and gives what `look` saw after each of the player's frames.
std::vector<double> film(TrialMatch& match, const Person& person, Duration length,
                         const std::function<double()>& look) {
    std::vector<double> frames;
    person.process.after_update = [&] { frames.push_back(look()); };
    match.rig.run_for(length);
    person.process.after_update = {};
    return frames;
}

double largest_move(const std::vector<double>& frames) {
    double largest = 0;
    for (std::size_t index = 1; index < frames.size(); ++index) {
        largest = std::max(largest, std::abs(frames[index] - frames[index - 1]));
    }
    return largest;
}

TEST(Presentation, EveryoneMovesSmoothlyAt144FramesASecondThroughLossAndJitter) {
    TrialMatch match;
    Person& viewer = match.join();
    Person& mover = match.join();
    match.link(viewer).loss = 0.05;
    match.link(viewer).jitter = 10ms;
    viewer.process.update_interval = 7ms;
    viewer.input.north = mover.input.north = 1;
    match.rig.run_for(2s);
    for (const EntityId id : {match.avatar(mover), match.avatar(viewer)}) {
        const auto frames = film(match, viewer, 10s, [&] {
            return viewer.scene().find<Runner>(id)->position.z.to_double();
        });
        EXPECT_TRUE(std::ranges::is_sorted(frames));
        EXPECT_LT(largest_move(frames), 6 * 0.007 * 1.5);
    }
}

TEST(Presentation, AnAngleTurnsTheShortWay) {
    TrialMatch match;
    const Person& viewer = match.join();
    Person& turner = match.join();
    turner.input.aim = Angle::degrees(170);
    match.rig.run_for(1s);
    turner.input.aim = Angle::degrees(-170);
    const auto frames = film(match, viewer, 1s, [&] {
        return abs(viewer.scene().find<Runner>(match.avatar(turner))->facing.to_degrees())
            .to_double();
    });
    EXPECT_GT(std::ranges::min(frames), 169.5);
    EXPECT_GT(std::ranges::max(frames), 173);
}

TEST(Presentation, OthersGoOnForThreeMissedTicksAndThenTheClientReportsLag) {
    TrialMatch match;
    const Person& viewer = match.join();
    Person& mover = match.join();
    mover.input.north = 1;
    match.rig.run_for(1s);
    match.link(viewer).blackout = true;
    const auto north = [&](const auto& world) {
        return world.template find<Runner>(match.avatar(mover))->position.z.to_double();
    };
    const double last_known = north(WorldReader<Trial>(viewer.client().newest()));
    match.rig.run_for(150ms);
    EXPECT_FALSE(viewer.client().stats().lagging);
    match.rig.run_for(1s);
    EXPECT_TRUE(viewer.client().stats().lagging);
    EXPECT_NEAR(north(viewer.scene()) - last_known, 6 * 0.150, 0.06);

    match.link(viewer).blackout = false;
    match.rig.run_for(300ms);
    EXPECT_FALSE(viewer.client().stats().lagging);
}

/// The player runs while the server hears nothing, and so ends up wrong by that run. Gives the
/// largest jump on their screen as that is put right.
double jump_when_corrected(Duration unheard_run, Smoothing smoothing = {}) {
    TrialMatch match;
    Person& ann = match.join(100ms, ClientOptions{.smoothing = smoothing});
    match.link(ann).blackout = true;
    ann.input.north = 1;
    match.rig.run_for(unheard_run);
    ann.input.north = 0;
    match.rig.run_for(300ms);
    match.link(ann).blackout = false;
    const auto frames =
        film(match, ann, 3s, [&] { return ann.scene().avatar<Runner>()->position.z.to_double(); });
    EXPECT_EQ(ann.scene().avatar<Runner>()->position, match.runner(ann).position);
    EXPECT_EQ(ann.client().stats().corrections > 0, smoothing.ignore_below_m < 1);
    return largest_move(frames);
}

TEST(Correction, OneWithinTwoMetresIsBlended) {
    EXPECT_LT(jump_when_corrected(200ms), 0.25);
}

TEST(Correction, OneBeyondTwoMetresSnaps) {
    EXPECT_GT(jump_when_corrected(500ms), 2.8);
}

TEST(Correction, TheThresholdsAreTheGamesToSet) {
    EXPECT_LT(jump_when_corrected(500ms, {.snap_above_m = 5}), 0.6);
    EXPECT_GT(jump_when_corrected(200ms, {.ignore_below_m = 1.5}), 1);
}

TEST(Effects, FireOnceThoughTheirStepIsReplayedManyTimes) {
    TrialMatch match;
    Person& ann = match.join(400ms);
    ann.input.shoot = true;
    match.rig.run_for(40ms);
    EXPECT_EQ(ann.heard<Bang>().size(), 1);
    match.rig.run_for(2s);
    EXPECT_EQ(ann.heard<Bang>().size(), 1);
}

TEST(Presses, FireTappedDuringAFiveStepHitchIsOneShot) {
    TrialMatch match;
    Person& ann = match.join();
    ann.process.frozen_until = match.rig.now() + 5 * 17ms;
    match.rig.run_for(30ms);
    const Input down{.shoot = true};
    const Input up{};
    ann.client().set_input(&down);
    ann.client().set_input(&up);
    match.rig.run_for(1s);
    EXPECT_EQ(match.runner(ann).shots, 1);
    EXPECT_EQ(ann.heard<Bang>().size(), 1);
}

TEST(Presses, EachTapCountsOnceAtAnyFrameRate) {
    for (const Duration frame : {2ms, 7ms, 33ms, 66ms}) {
        TrialMatch match;
        Person& ann = match.join();
        ann.process.update_interval = frame;
        for (int tap = 0; tap < 20; ++tap) {
            match.rig.run_for(137ms);
            ann.input.shoot = true;
        }
        match.rig.run_for(1s);
        EXPECT_EQ(match.runner(ann).shots, 20) << frame / 1ms << " ms frames";
    }
}

TEST(Presentation, NothingSlidesAcrossTheMapWhenATeleportsSnapshotIsLost) {
    TrialMatch match;
    const Person& viewer = match.join(20ms);
    const Person& jumper = match.join(20ms);
    const auto is_at_either_end = [&](const Person& person) {
        const Vec3 at = person.scene().find<Runner>(match.avatar(jumper))->position;
        return at == Vec3{10, 0, 0} || at == Vec3{11, 0, 50};
    };
    jumper.order(Verb::warp, 11);
    match.deafen(viewer, 120ms);
    EXPECT_FALSE(match.rig.run_until(
        [&] { return !is_at_either_end(viewer) || !is_at_either_end(jumper); }, 1s));
    EXPECT_EQ(viewer.scene().find<Runner>(match.avatar(jumper))->position.z, 50);
}

void expect_handler_finds_the_crate(TrialMatch& match, const Person& viewer,
                                    const Person& dropper) {
    int found = 0;
    viewer.process.on_event = [&](const AnyEvent& event) {
        const std::optional<Dropped> dropped = Event<Trial>(event).as<Dropped>();
        found += dropped && viewer.scene().find<Crate>(dropped->crate) ? 1 : 0;
    };
    dropper.order(Verb::drop);
    match.deafen(viewer, 120ms);
    match.rig.run_for(2s);
    EXPECT_EQ(found, 1);
}

TEST(Events, AHandlerFindsTheEntityThoughTheSnapshotThatSpawnedItWasLost) {
    TrialMatch match;
    const Person& viewer = match.join(20ms);
    expect_handler_finds_the_crate(match, viewer, match.join(20ms));
}

TEST(Events, AHandlerFindsTheEntityThoughThousandsOfOthersAreWaitingToBeSent) {
    TrialMatch match("[capacity]\ncrate = 4001");
    const Person& viewer = match.join(20ms);
    const Person& dropper = match.join(20ms);
    dropper.order(Verb::scatter, 4000);
    expect_handler_finds_the_crate(match, viewer, dropper);
    EXPECT_GT(match.counters().entities_withheld.value(), 0);
}

}  // namespace
}  // namespace trial
