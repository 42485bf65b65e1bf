// Inputs, commands, events and snapshots, when the network reorders, holds and loses them.
#include "support/trial_match.hpp"

namespace trial {
namespace {

TEST(Delivery, CommandsAndEventsArriveOnceEachAndInOrderOverABadLink) {
    TrialMatch match;
    const Person& ann = match.join();
    match.link(ann) = {
        .round_trip = 100ms, .jitter = 30ms, .loss = 0.2, .duplicate = 0.2, .reorder = 0.1};
    std::vector<std::string> lines;
    for (int number = 0; number < 100; ++number) {
        lines.push_back(std::to_string(number) + std::string(number % 25 == 0 ? 1400 : 3, '.'));
        ASSERT_TRUE(ann.scene().send(Say{std::string_view(lines.back())}));
        match.rig.run_for(120ms);
    }
    match.rig.run_for(5s);
    std::vector<std::string> heard;
    for (const Say& say : ann.heard<Say>()) {
        heard.emplace_back(say.text.view());
    }
    EXPECT_EQ(heard, lines);
}

TEST(Delivery, LateAcknowledgementsDoNotMakeSnapshotsLarge) {
    const auto snapshot_bytes = [](const std::string& config, Duration round_trip) {
        TrialMatch match(config);
        match.join(round_trip).order(Verb::scatter, 16);
        match.rig.run_for(6s);
        const std::uint64_t before = match.counters().bytes_sent.value();
        const std::uint64_t count = match.counters().snapshots.value();
        match.rig.run_for(1s);
        return (match.counters().bytes_sent.value() - before) /
               (match.counters().snapshots.value() - count);
    };
    for (const char* config : {"", "[tick]\ninterval_ms = 25"}) {
        EXPECT_LT(snapshot_bytes(config, 680ms), 50U);
        EXPECT_LT(snapshot_bytes(config, 900ms), 200U);
    }
    EXPECT_LT(snapshot_bytes("", 1200ms), 50U);
}

TEST(Delivery, AReloadCannotOutrunTheBaselinesThatAMatchKeeps) {
    TrialMatch match;
    match.join();
    match.rig.match().retune(trial_map("[tick]\ninterval_ms = 10").settings);
    match.rig.run_for(1s);
    EXPECT_EQ(match.rig.match().scheduler().interval(), 25ms);
}

TEST(Delivery, ACrowdThatComesAtOnceReachesTheGameWithinFourSteps) {
    MapSource source(game_type<Trial>());
    StepInput step_input(**Map::compile(game_type<Trial>(), source));
    Roster roster(source.seats);
    for (int index = 0; index < source.seats; ++index) {
        const Seat seat = roster.reserve({std::to_string(index).c_str()}, index + 1, {});
        roster.connect(seat, {1});
        roster.start_playing(seat, {1});
    }
    std::vector<std::size_t> joins;
    for (Step step{1}; step <= Step{5}; ++step) {
        step_input.begin(step);
        roster.tell(step_input);
        joins.push_back(step_input.seat_changes().size());
    }
    EXPECT_EQ(joins, (std::vector<std::size_t>{16, 16, 16, 16, 0}));
}

TEST(Delivery, WhenSnapshotTenArrivesBeforeSevenLaterDeltasStillDecodeExactly) {
    TrialMatch match;
    const Person& viewer = match.join(20ms);
    Person& mover = match.join(20ms);
    mover.input.north = 1;
    int number = 0;
    std::vector<std::uint8_t> seventh;
    match.rig.network().tap = [&](const Packet& packet) {
        if (packet.to_server || packet.client != viewer.index) {
            return true;
        }
        if (++number == 7) {
            seventh.assign(packet.bytes.begin(), packet.bytes.end());
        } else if (number == 11) {
            match.rig.network().inject_to(viewer.index, seventh);
        }
        return number != 7;
    };
    match.rig.run_for(1s);
    mover.input.north = 0;
    match.rig.run_for(2s);
    EXPECT_NEAR(viewer.scene().find<Runner>(match.avatar(mover))->position.z.to_double(),
                match.runner(mover).position.z.to_double(), 0.01);
    EXPECT_EQ(viewer.client().stats().decode_errors + viewer.client().stats().desyncs, 0);
}

TEST(Delivery, ACommandThatArrivesAfterItsTargetsSlotWasReusedLeavesTheNewcomerAlone) {
    TrialMatch match;
    const Person& slow = match.join(600ms);
    const Person& quick = match.join(10ms);
    quick.order(Verb::drop);
    match.rig.run_for(1s);
    const EntityId old = slow.scene().only<Crate>().id();
    slow.order(Verb::dent, 0, old);
    quick.order(Verb::smash, 0, old);
    quick.order(Verb::drop);
    match.rig.run_for(1s);
    const Entity<const Crate> newcomer = *match.server().all<Crate>();
    ASSERT_EQ(newcomer.id().slot, old.slot);
    EXPECT_EQ(match.counters().commands.value(), 4);
    EXPECT_EQ(newcomer->dents, 0);
}

TEST(Delivery, TwoSecondsOfInputsReleasedTogetherGiveNoBurst) {
    TrialMatch match;
    Person& ann = match.join();
    match.rig.run_for(3s);
    const Duration margin = ann.client().stats().input_margin;
    ann.input.north = 1;
    match.rig.run_for(500ms);
    match.link(ann).hold_uplink_until = match.rig.now() + 2s;
    Fixed last = match.runner(ann).position.z;
    for (int tick = 0; tick < 80; ++tick) {
        ann.input.shoot = tick < 35;
        match.rig.run_for(50ms);
        ASSERT_LE(match.runner(ann).position.z - last, Fixed{0.301});
        last = match.runner(ann).position.z;
    }
    EXPECT_EQ(match.runner(ann).shots, 0);
    EXPECT_NEAR(to_milliseconds(ann.client().stats().input_margin), to_milliseconds(margin), 20);
    EXPECT_LT(ann.client().stats().render_delay, 130ms);

    const std::uint64_t missed = match.counters().inputs_missed.value();
    match.rig.run_for(2s);
    EXPECT_EQ(match.counters().inputs_missed.value(), missed);
}

TEST(Delivery, AMissingInputRepeatsHeldControlsButNeverAPress) {
    TrialMatch match;
    Person& ann = match.join();
    ann.input = {.north = 1, .shoot = true};
    match.rig.run_until([&] { return !ann.heard<Bang>().empty(); }, 1s);
    ann.process.frozen_until = match.rig.now() + 2s;
    match.rig.run_for(2s);
    EXPECT_EQ(match.runner(ann).shots, 1);
    EXPECT_GT(match.runner(ann).position.z, 10);
}

TEST(Delivery, AfterAStallCatchUpIsBoundedAndClientsFollow) {
    TrialMatch match;
    Person& ann = match.join();
    const Step before = match.server().now();
    match.rig.stalled_until = match.rig.now() + 3s;
    match.rig.run_for(3s);
    EXPECT_LE(match.server().now() - before, 18);
    EXPECT_GE(match.counters().steps_skipped.value(), 160);
    match.rig.run_for(1s);
    ann.input.shoot = true;
    match.rig.run_for(300ms);
    EXPECT_EQ(match.runner(ann).shots, 1);
    EXPECT_FALSE(ann.client().stats().lagging);
    EXPECT_EQ(match.counters().reconnections.value(), 0);
}

TEST(Desync, IsFoundHealedAndLoggedWithItsEntityAndField) {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        TrialMatch match;
        const Person& ann = match.join();
        match.join();
        World before = ann.client().newest();
        Random random{seed};
        ASSERT_TRUE(ann.client().corrupt(random));
        const World after = ann.client().newest();
        match.rig.run_for(4s);

        ASSERT_EQ(match.counters().desyncs.value(), 1) << seed;
        const Desync& found = match.notices.back().desync;
        const Layout& layout = before.map().pool_of_slot(found.entity.slot).kind->layout();
        EXPECT_EQ(found.kind, layout.name);
        EXPECT_TRUE(before.contains(found.entity));
        for (const LeafField& leaf : layout.leaves) {
            const double original = leaf.get(before.stored(found.entity.slot));
            EXPECT_TRUE(leaf.get(after.stored(found.entity.slot)) == original ||
                        layout.fields[leaf.field] == found.field);
            EXPECT_EQ(leaf.get(ann.client().newest().stored(found.entity.slot)), original);
        }
        EXPECT_EQ(std::ranges::count(layout.fields, found.field), 1);
    }
}

}  // namespace
}  // namespace trial
