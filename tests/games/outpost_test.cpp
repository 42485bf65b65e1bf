// What outpost shows of the engine: riding, driving, blocking, and bots on the server.
#include <gtest/gtest.h>

#include "support/bundled_maps.hpp"
#include "support/recorded.hpp"

namespace tactus::detail::outpost_test {
namespace {

using namespace outpost;
using outpost::Input;

/// Flat ground with a truck beside the west spawn, and a lift beside the east one.
HostedMap yard(const std::string& more = "") {
    return read_map_config(ConfigTable::parse(R"(
        game = "outpost"
        max_players = 6
        rules = { raiders = 0, body_damage = 1, head_damage = 1 }
        level.solids = [{ min = [-900, -1, -900], max = [900, 0, 900] }, { min = [21, 9, -3], max = [27, 10, 3] }]
        level.markers = [
            { type = "west", at = [0, 0.1, 0] }, { type = "truck", at = [3, 0.1, 0] },
            { type = "east", at = [40, 0.1, 0] }, { type = "lift", at = [44, 0.1, 0] },
            { type = "lift_top", at = [44, 30, 0] }]
        )" + more,
                                              "yard.toml"),
                           bundled_games());
}

struct Hands {
    Rig::Player& process;
    Input input{};

    Scene<Outpost> scene() const { return Scene<Outpost>(process.client()); }
    EntityId self() const { return process.client().avatar(); }
    Vec3 drawn(EntityId id) const { return scene().pose_of(id).position; }
};

class Yard : public testing::Test {
protected:
    explicit Yard(const std::string& more = "") : played(yard(more)) {}

    Hands& join(Team team) {
        Hands& hands = people.emplace_back(Hands{rig.join({.round_trip = 200ms}, {}, team)});
        hands.process.control = [&hands](Client& client) {
            client.set_input(&hands.input);
            hands.input.use = hands.input.fire = hands.input.jump = false;
        };
        played.play(2);
        return hands;
    }

    Hands& board() {
        Hands& hands = join(1);
        hands.input.use = true;
        played.play(1);
        return hands;
    }

    WorldReader<Outpost> server() { return WorldReader<Outpost>(rig.match().world()); }
    Entity<const Truck> truck() { return *server().all<Truck>(); }
    const Soldier& soldier(const Hands& hands) { return *server().find<Soldier>(hands.self()); }

    /// The furthest that an entity moves on a screen from one update to the next.
    double longest_jump(Hands& viewer, EntityId id, int seconds) {
        double longest = 0;
        viewer.process.after_update = [&, last = viewer.drawn(id)]() mutable {
            longest = std::max(
                longest,
                length(viewer.drawn(id) - std::exchange(last, viewer.drawn(id))).to_double());
        };
        played.play(seconds);
        viewer.process.after_update = {};
        return longest;
    }

    RecordedRig played;
    Rig& rig = played.rig;
    std::deque<Hands> people;
};

TEST_F(Yard, DriverAndPassengerSeeEachOtherInTheirSeatsAtFullSpeed) {
    Hands& driver = board();
    Hands& passenger = board();
    driver.input = {.forward = 1, .right = 0.25};
    played.play(3);
    const std::uint64_t corrections = driver.process.client().stats().corrections +
                                      passenger.process.client().stats().corrections;
    for (int count = 0; count < 400; ++count) {
        rig.run_for(25ms);
        for (const Hands* viewer : {&driver, &passenger}) {
            const Pose drawn = viewer->scene().pose_of(truck().id());
            ASSERT_TRUE(
                is_within(drawn.to_local(viewer->drawn(driver.self())), Truck::seats[0], 0.02));
            ASSERT_TRUE(
                is_within(drawn.to_local(viewer->drawn(passenger.self())), Truck::seats[1], 0.02));
        }
    }
    EXPECT_EQ(truck()->speed, 20);
    EXPECT_GT(length(driver.drawn(truck().id()) - passenger.drawn(truck().id())), 5);
    EXPECT_EQ(driver.process.client().stats().corrections +
                  passenger.process.client().stats().corrections,
              corrections);
}

TEST_F(Yard, ATruckThatTurnsThroughTheSouthIsDrawnWholeOnEveryScreen) {
    Hands& driver = board();
    Hands& watcher = join(2);
    driver.input = {.forward = 0.5, .right = 1};
    played.play(1);
    for (Hands* viewer : {&driver, &watcher}) {
        Angle last = viewer->scene().pose_of(truck().id()).rotation.yaw();
        for (int count = 0; count < 500; ++count) {
            rig.run_for(20ms);
            const Quat rotation = viewer->scene().find<Truck>(truck().id())->rotation;
            ASSERT_NEAR(length(rotation * Vec3{1, 0, 0}).to_double(), 1, 0.002);
            ASSERT_NEAR(
                (rotation.yaw() - std::exchange(last, rotation.yaw())).to_degrees().to_double(), 2,
                2.1);
        }
    }
}

TEST_F(Yard, NothingJumpsOnScreenWhenTheDriverGetsOutAtSpeed) {
    Hands& driver = board();
    driver.input.forward = 1;
    played.play(4);
    driver.input = {.use = true};
    // The truck is 6 m further on while it is predicted, and goes a third of a metre in a step.
    EXPECT_LT(longest_jump(driver, truck().id(), 2), 1.3);
    EXPECT_FALSE(truck().owner());
    EXPECT_FALSE(soldier(driver).rides);
}

TEST_F(Yard, ASoldierStepsOntoALiftRidesItAndJumpsOnItWithNoCorrection) {
    Hands& ann = join(2);
    const Entity<const Lift> lift = *server().all<Lift>();
    ASSERT_TRUE(rig.run_until([&] { return lift->position.y > 5; }, 30s));
    ASSERT_TRUE(rig.run_until([&] { return lift->position.y < 0.2; }, 30s));
    const std::uint64_t corrections = ann.process.client().stats().corrections;
    ann.input = {.forward = 1, .yaw = Angle::degrees(90)};
    ASSERT_TRUE(rig.run_until([&] { return ann.drawn(ann.self()).x > 43.3; }, 2s));
    ann.input.forward = 0;
    for (int count = 0; count < 100; ++count) {
        rig.run_for(50ms);
        ASSERT_NEAR((ann.drawn(ann.self()).y - ann.drawn(lift.id()).y).to_double(), 0, 0.03);
    }
    ann.input.jump = true;
    rig.run_for(1500ms);
    EXPECT_EQ(soldier(ann).rides, lift.id());
    EXPECT_GT(server().pose_of(ann.self()).position.y, 10);
    EXPECT_EQ(ann.process.client().stats().corrections, corrections);
}

TEST_F(Yard, SoldiersBlockEachOther) {
    Hands& ann = join(2);
    Hands& bob = join(2);
    ann.process.after_update = [&] {
        const Vec3 way = ann.drawn(bob.self()) - ann.drawn(ann.self());
        ann.input = {.forward = 1, .yaw = atan2(way.x, way.z)};
    };
    played.play(1);
    for (int count = 0; count < 60; ++count) {
        rig.run_for(50ms);
        ASSERT_NEAR(length(soldier(ann).position - soldier(bob).position).to_double(), 0.8, 0.1);
    }
}

class NearSightedYard : public Yard {
protected:
    NearSightedYard() : Yard("interest.radius_m = 5") {}
};

TEST_F(NearSightedYard, AParentIsSentWithItsRiderAndItsEndLeavesTheRiderWhereItWas) {
    Hands& driver = board();
    Hands& teammate = join(1);
    driver.input.forward = 1;
    played.play(3);
    World copy = rig.match().world();
    const Vec3 place = *copy.position_of(driver.self());
    copy.destroy(truck().id().slot);
    EXPECT_EQ(copy.position_of(driver.self()), place);
    EXPECT_TRUE(teammate.scene().find<Truck>(truck().id()));
    EXPECT_GT(teammate.drawn(driver.self()).z, 20);
}

class FilledMatch : public testing::Test {
protected:
    void start(const HostedMap& hosted) {
        rig.emplace(MatchPlan{.id = {1}, .hosted = hosted, .endless = true, .fill_to = 4});
        play(1);
    }

    void play(int seconds) { rig->run_for(seconds * 1s); }

    int bots() { return rig->match().roster().bots(); }
    const World& world() { return rig->match().world(); }

    std::optional<Rig> rig;
};

TEST_F(FilledMatch, BotsPlayGiveWayToPeopleAndTakeOverFromThem) {
    for (const HostedMap& hosted : {bundled_map("arena", "max_players = 5"), yard()}) {
        start(hosted);
        play(3);
        EXPECT_EQ(bots(), 4);
        EXPECT_EQ(rig->match().roster().taken(), 0);
        EXPECT_GT(rig->metrics().play.shots.value(), 0U);
        EXPECT_EQ(rig->metrics().play.inputs_missed.value(), 0U);

        const EntityId bots_avatar = world().seat({0}).avatar;
        Rig::Player& first = rig->join({});
        play(2);
        EXPECT_EQ(bots(), 3);
        ASSERT_TRUE(first.client().avatar());
        EXPECT_EQ(first.client().avatar() == bots_avatar, hosted.map->game().hands_seats_over);

        for (int count = 0; count < 4; ++count) {
            rig->join({});
        }
        play(2);
        EXPECT_EQ(bots(), 0);
        EXPECT_EQ(world().header().occupied_seats, 5);

        for (int index = 0; index < 3; ++index) {
            rig->match().seats().release(seat_at(index), DisconnectReason::left, rig->now());
        }
        play(1);
        EXPECT_EQ(bots(), 2);
        EXPECT_EQ(world().header().occupied_seats, 4);
    }
}

TEST_F(FilledMatch, APersonWhoTakesAnEliminatedBotsSeatJoinsAfresh) {
    start(yard());
    auto& edited = const_cast<World&>(world());  // NOLINT: outpost itself eliminates nobody.
    edited.seat({0}).eliminated = true;
    edited.header().eliminated_seats = 1;
    Rig::Player& person = rig->join({});
    play(2);
    EXPECT_TRUE(person.client().avatar());
    EXPECT_EQ(world().header().eliminated_seats, 0);
    EXPECT_EQ(bots(), 3);
}

TEST_F(FilledMatch, APersonStepsTheSameWorldAsTheServersBotsInRollback) {
    rig.emplace(MatchPlan{.id = {1}, .hosted = bundled_map("duel"), .endless = true, .fill_to = 2});
    Rig::Player& person = rig->join({});
    play(5);
    EXPECT_TRUE(person.client().avatar());
    EXPECT_EQ(bots(), 1);
    EXPECT_EQ(person.client().stats().desyncs, 0U);
}

TEST_F(FilledMatch, BotsGoOnAfterACheckpoint) {
    start(yard());
    std::vector<std::uint8_t> room(rig->match().checkpoint_room(Checkpoint::recovery));
    room.resize(rig->match().save(Checkpoint::recovery, room, rig->now()));
    Match restored({.hosted = rig->match().plan().hosted});
    ASSERT_FALSE(restored.restore(room));
    EXPECT_EQ(restored.roster().bots(), 4);
    EXPECT_EQ(restored.world().header().fill_to, 4);
    EXPECT_EQ(restored.world().hash(), world().hash());
}

}  // namespace
}  // namespace tactus::detail::outpost_test
