// The sync models: one game under each, and what lockstep and rollback must survive.
#include <map>

#include "match/fleet.hpp"

namespace trial {

using namespace tactus::detail;

namespace {

std::string model_config(const std::string& model) {
    const std::string window = model == "rollback" ? "rollback_steps = 20\n" : "";
    return "[sync]\nmodel = '" + model + "'\n" + window + "[tick]\ninterval_ms = 16\n";
}

/// The hash of each step's world, as one side had it.
struct Hashes final : ClientObserver, MatchObserver {
    void confirmed(const World& world) override { at[world.step().number] = world.hash(); }
    void after_step(const World& world) override { confirmed(world); }
    void shot(Step, const Ray&) override {}
    void shot(const World&, Seat, const Impact&) override {}

    int disagreements_with(const Hashes& server) const {
        return std::ranges::count_if(
            at, [&](const auto& own) { return server.at.at(own.first) != own.second; });
    }

    std::map<std::int64_t, std::uint64_t> at;
};

class EverySyncModel : public testing::TestWithParam<std::string> {};

TEST_P(EverySyncModel, PlaysTheSameGameWithItsInputsCommandsAndEvents) {
    TrialMatch match(model_config(GetParam()));
    Person& ann = match.join();
    Person& bob = match.join();
    match.link(ann).loss = match.link(bob).loss = 0.05;

    ann.input = {.aim = east, .shoot = true};
    ann.order(Verb::drop);
    match.rig.run_for(1s);
    ann.input.north = 1;
    match.rig.run_for(1s);
    ann.input.north = 0;
    match.rig.run_for(2s);

    EXPECT_EQ(match.runner(bob).wounds, 1);
    EXPECT_NEAR(match.runner(ann).position.z.to_double(), 6, 0.3);
    ASSERT_EQ(bob.heard<Dropped>().size(), 1U);
    EXPECT_TRUE(bob.scene().find<Crate>(bob.heard<Dropped>()[0].crate));
    EXPECT_NEAR(bob.scene().find<Runner>(match.avatar(ann))->position.z.to_double(),
                match.runner(ann).position.z.to_double(), 0.02);
    EXPECT_EQ(ann.heard<Bang>().size(), 1U);
    EXPECT_EQ(match.counters().desyncs.value(), 0U);
    EXPECT_EQ(ann.client().stats().decode_errors + bob.client().stats().decode_errors, 0U);
}

TEST_P(EverySyncModel, GoesOnThroughAMoveToAnotherHost) {
    Fleet fleet(model_config(GetParam()));
    Fleet::Guest& ann = fleet.join("ann");
    Fleet::Guest& bob = fleet.join("bob");
    ann.input.east = 1;
    fleet.run_for(500ms);
    fleet.move(fleet.machines[0], fleet.machines[1]);
    fleet.run_for(1s);
    ann.input.east = 0;
    ASSERT_TRUE(ann.scene().send(Say{"here"}));
    fleet.run_for(2s);

    const World& world = fleet.machines[1].match().world();
    const EntityId runner = world.seat(ann.client.seat()).avatar;
    const double east_of = WorldReader<Trial>(world).find<Runner>(runner)->position.x.to_double();
    EXPECT_NEAR(east_of, 9, 0.6);
    EXPECT_NEAR(bob.scene().find<Runner>(runner)->position.x.to_double(), east_of, 0.02);
    EXPECT_EQ(bob.heard, std::vector<std::string>{"here"});
    EXPECT_EQ(fleet.machines[1].metrics.play.desyncs.value(), 0U);
}

INSTANTIATE_TEST_SUITE_P(Under, EverySyncModel,
                         testing::Values("delta", "snapshot", "lockstep", "rollback"),
                         [](const auto& test) { return test.param; });

TEST(SnapshotModel, SendsAStillWorldWholeEveryTime) {
    const auto bytes_of_a_second = [](const std::string& model) {
        TrialMatch match("[sync]\nmodel = '" + model + "'");
        Person& ann = match.join();
        ann.order(Verb::scatter, 16);
        match.rig.run_for(1s);
        const std::uint64_t before = ann.client().stats().snapshot_bytes_received;
        match.rig.run_for(1s);
        EXPECT_EQ(count(ann.scene().all<Crate>()), 16);
        return ann.client().stats().snapshot_bytes_received - before;
    };
    EXPECT_GT(bytes_of_a_second("snapshot"), bytes_of_a_second("delta") + 20 * 16 * 2);
}

class InputOnly : public testing::TestWithParam<std::string> {
protected:
    InputOnly() { match.rig.match().observe(&server); }

    Hashes server;
    Hashes seen;
    TrialMatch match{model_config(GetParam()) + "[capacity]\ncrate = 2000\n"};
};

TEST_P(InputOnly, CostsTheSameBytesHoweverMuchOfTheWorldChanges) {
    Person& ann = match.join();
    ann.order(Verb::scatter, 2000);
    match.rig.run_for(500ms);
    const ClientStats before = ann.client().stats();
    for (int stir = 0; stir < 5; ++stir) {
        ann.order(Verb::stir);
        match.rig.run_for(200ms);
    }
    match.rig.run_for(300ms);
    const ClientStats& after = ann.client().stats();
    EXPECT_LT((after.snapshot_bytes_received - before.snapshot_bytes_received) /
                  (after.snapshots_received - before.snapshots_received),
              70U);
    EXPECT_EQ((*ann.scene().all<Crate>())->dents, 5);
}

TEST_P(InputOnly, ALatecomerOnALossyLinkGetsAStateOfManyPacketsAndAgreesFromThen) {
    Person& ann = match.join();
    ann.order(Verb::scatter, 2000);
    ann.input.north = 1;
    match.rig.run_for(1s);
    Person& bob = match.steer(match.rig.join({.round_trip = 150ms, .loss = 0.2}, {{}, &seen}));
    ASSERT_TRUE(match.rig.run_until([&] { return bob.is_playing(); }, 10s));
    match.rig.run_for(2s);

    EXPECT_EQ(count(bob.scene().all<Crate>()), 2000);
    EXPECT_GT(seen.at.size(), 100U);
    EXPECT_EQ(seen.disagreements_with(server), 0);
}

TEST_P(InputOnly, APlayerWhoStopsHoldsUpNobodyAndCatchesUp) {
    Person& ann = match.join();
    Person& bob = match.join(100ms, {{}, &seen});
    ann.input.north = 1;
    bob.process.frozen_until = match.rig.now() + 3s;
    const Step before = ann.client().drawn().step();
    EXPECT_FALSE(match.rig.run_until([&] { return ann.client().stats().lagging; }, 3s));
    EXPECT_NEAR(ann.client().drawn().step() - before, 180, 3);

    match.rig.run_for(2s);
    EXPECT_NEAR(bob.client().drawn().step() - ann.client().drawn().step(), 0, 6);
    EXPECT_EQ(seen.disagreements_with(server), 0);
}

TEST_P(InputOnly, AClientThatLostEverythingComesBackByAStateTransfer) {
    Person& ann = match.join(100ms, {{}, &seen});
    ann.order(Verb::take, 3);
    match.rig.run_for(1s);
    ann.process.restart();
    ASSERT_TRUE(match.rig.run_until([&] { return ann.is_playing(); }, 5s));
    match.rig.run_for(1s);
    EXPECT_EQ(ann.scene().avatar<Runner>()->inventory[0].count, 3);
    EXPECT_EQ(match.counters().state_transfers.value(), 2U);
    EXPECT_EQ(seen.disagreements_with(server), 0);
}

TEST_P(InputOnly, ADamagedWorldIsFoundByItsChecksumAndReplaced) {
    Person& ann = match.join(150ms, {{}, &seen});
    Random random(1);
    ASSERT_TRUE(ann.client().corrupt(random));
    match.rig.run_for(1500ms);
    EXPECT_EQ(match.counters().desyncs.value(), 1U);
    EXPECT_EQ(ann.client().stats().states_received, 2U);

    seen.at.clear();
    match.rig.run_for(1s);
    EXPECT_GT(seen.at.size(), 50U);
    EXPECT_EQ(seen.disagreements_with(server), 0);
    EXPECT_EQ(match.counters().desyncs.value(), 1U);
}

INSTANTIATE_TEST_SUITE_P(Under, InputOnly, testing::Values("lockstep", "rollback"),
                         [](const auto& test) { return test.param; });

TEST(Lockstep, ShowsAnInputAfterTheMapsDelayAndNeverGuesses) {
    TrialMatch match(
        "[sync]\nmodel = 'lockstep'\ninput_delay_steps = 18\n[tick]\ninterval_ms = 16");
    Person& ann = match.join(20ms);
    ann.input.north = 1;
    const Instant pressed_at = match.rig.now();
    match.rig.run_until([&] { return ann.scene().avatar<Runner>()->position.z > 0; }, 1s);
    EXPECT_NEAR(to_milliseconds(match.rig.now() - pressed_at), 300, 50);
    EXPECT_EQ(ann.client().stats().steps_replayed, 0U);
}

TEST(Rollback, ShowsAnInputAtOnce) {
    TrialMatch match("[sync]\nmodel = 'rollback'\ninput_delay_steps = 0\nrollback_steps = 30");
    Person& ann = match.join(200ms);
    ann.input.north = 1;
    EXPECT_TRUE(
        match.rig.run_until([&] { return ann.scene().avatar<Runner>()->position.z > 0; }, 50ms));
}

// The oldest guess is about to be overwritten, and it is the wrong one. Each length of silence puts
// the contradiction at another place, from the window's oldest step to well inside it.
TEST(Rollback, AnInputThatContradictsTheGuessArrivesJustAsTheWindowIsFull) {
    for (int changes_after = 0; changes_after < 8; ++changes_after) {
        SCOPED_TRACE(changes_after);
        Hashes server;
        Hashes seen;
        TrialMatch match(model_config("rollback"));
        match.rig.match().observe(&server);
        Person& ann = match.join(40ms, {{}, &seen});
        Person& bob = match.join(40ms);
        const ClientStats& stats = ann.client().stats();
        const std::uint64_t rollbacks = stats.rollbacks;
        const std::uint64_t replayed = stats.steps_replayed;

        // Ann hears nothing from the moment that the server is to run Bob's turn.
        bob.input.north = 1;
        bool is_deaf = false;
        match.rig.network().tap = [&](const Packet& packet) {
            return packet.to_server || packet.client != ann.index || !is_deaf;
        };
        const Step turn = bob.client().input_step() + 1;
        match.rig.run_until([&] { return match.server().now() >= turn - 1 - changes_after; }, 1s);
        is_deaf = true;
        ASSERT_TRUE(match.rig.run_until([&] { return stats.guessed_steps == 20; }, 1s));
        ASSERT_GT(match.runner(bob).position.z, 0);
        ASSERT_EQ(ann.scene().find<Runner>(match.avatar(bob))->position.z, 0);
        ASSERT_EQ(stats.rollbacks, rollbacks);
        is_deaf = false;

        EXPECT_FALSE(match.rig.run_until([&] { return stats.guessed_steps > 20; }, 2s));
        EXPECT_GT(stats.rollbacks, rollbacks);
        EXPECT_GE(stats.steps_replayed, replayed);
        EXPECT_GT(ann.scene().find<Runner>(match.avatar(bob))->position.z, 10);
        EXPECT_TRUE(seen.at.contains(turn.number + 60));
        EXPECT_EQ(seen.disagreements_with(server), 0);
        EXPECT_EQ(match.counters().desyncs.value(), 0U);
        EXPECT_EQ(stats.states_received, 1U);
    }
}

}  // namespace
}  // namespace trial
