// Rigid bodies: how they move, and that a step depends on the world alone.
#include <gtest/gtest.h>

#include <tactus/bullet.hpp>
#include <tactus/sim/world/saved_world.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail::bodies {
namespace {

enum Form : std::uint8_t { crate, ball, pill, lift };

struct Thing {
    static constexpr EntityKind kind{.name = "thing", .capacity = 64};
    Vec3 position;
    Quat rotation;
    Vec3 velocity;
    Vec3 angular_velocity;
    Form form = crate;
    EntityId struck;  ///< The last entity that it touched.
    Fixed support;    ///< The level's upward impulse in the last step.

    static void describe(Fields<Thing>& fields) {
        fields.add("position", &Thing::position).rewound().locates();
        fields.add("rotation", &Thing::rotation).orients();
        fields.add("velocity", &Thing::velocity);
        fields.add("angular_velocity", &Thing::angular_velocity);
        fields.add("form", &Thing::form);
        fields.add("struck", &Thing::struck);
        fields.add("support", &Thing::support);
    }

    Body body() const {
        const std::array<Body, 4> bodies{
            Body{.shape = Body::box({0.5, 0.5, 0.5}), .mass = 10},
            Body{.shape = Body::sphere(0.5), .mass = 2, .restitution = 0.5},
            Body{.shape = Body::capsule(0.25, 2), .mass = 5},
            Body{.shape = Body::box({2, 0.25, 2}), .mass = 0}};
        return bodies[form];
    }
};

struct Idle {};

struct Yard {
    static constexpr std::string_view name = "yard";
    static constexpr int version = 1;
    using Input = Idle;
    using Entities = Types<Thing>;
    using Assets = LevelShape;
    struct Scratch {
        RigidBodies bodies{{.max_bodies = 32}};
    };

    static std::optional<Problem> load(const Level& level, const auto&, LevelShape& shape) {
        shape = LevelShape(level);
        return {};
    }

    static void join(const Referee<Yard>&, Seat, const PlayerInfo&) {}

    static void simulate(const Play<Yard>& play) {
        play.scratch().bodies.step<Thing>(play, play.assets(), {0, -10, 0});
        for (const Entity<Thing> thing : play.each<Thing>()) {
            thing->support = 0;
            for (const BodyContact& contact : play.scratch().bodies.contacts()) {
                if (contact.involves(thing.id()) && contact.second) {
                    thing->struck = contact.other_than(thing.id());
                } else if (contact.involves(thing.id())) {
                    thing->support += contact.impulse * contact.normal.y;
                }
            }
        }
    }
};

/// A floor of 2 m tiles west of x = 0 and of solids east of it, and a wall with no thickness.
const Map& yard() {
    static const std::shared_ptr<const Map> map = [] {
        MapSource source(game_type<Yard>());
        std::vector<Triangle>& triangles = source.level.triangles;
        for (int x = -40; x < 0; x += 2) {
            for (int z = -20; z < 20; z += 2) {
                triangles.push_back({{x, 0, z}, {x + 2, 0, z}, {x + 2, 0, z + 2}});
                triangles.push_back({{x, 0, z}, {x + 2, 0, z + 2}, {x, 0, z + 2}});
            }
            source.level.solids.push_back({{x + 40, -1, -20}, {x + 42, 0, 20}});
        }
        triangles.push_back({{-80, -5, 15}, {80, -5, 15}, {0, 80, 15}});
        return *Map::compile(game_type<Yard>(), source);
    }();
    return *map;
}

struct Rig {
    Simulation simulation{yard(), {}};
    StepInput input{yard()};
    StepOutput output;
    StepContext context{simulation.editable_world(), input, simulation.rewind_buffer(), output};
    Referee<Yard> referee{context};

    Entity<Thing> spawn(const Thing& thing) const { return referee.spawn(thing); }

    void step() {
        input.begin(simulation.world().step() + 1);
        simulation.advance(input, output);
    }

    void run(Fixed seconds) {
        for (const Step end = referee.after(seconds); referee.now() < end;) {
            step();
        }
    }

    /// Bodies of each shape that fall into each other.
    void spawn_heap(int count) const {
        for (int index = 0; index < count; ++index) {
            const Angle turn = Angle::degrees(index * 37);
            spawn({.position = direction(turn) + Vec3{0, 1 + Fixed{index} * 0.7, 0},
                   .rotation = Quat::from_angles(turn, turn),
                   .velocity = direction(turn) * -2,
                   .form = static_cast<Form>(index % 3)});
        }
    }

    std::vector<std::uint8_t> checkpoint() const {
        std::vector<std::uint8_t> bytes(simulation.saved_room(0));
        ByteWriter out(bytes);
        simulation.save(0, out);
        return bytes;
    }

    /// A hash of the world after each step.
    std::vector<std::size_t> hashes(int steps) {
        std::vector<std::size_t> all;
        std::vector<std::uint8_t> bytes(saved_world_room(yard()));
        while (std::ssize(all) < steps) {
            step();
            ByteWriter out(bytes);
            save_world(simulation.world(), out);
            all.push_back(std::hash<std::string_view>{}(text_of(bytes)));
        }
        return all;
    }
};

TEST(RigidBodies, EachShapeComesToRestOnTrianglesAndOnSolids) {
    for (const int x : {-10, 10}) {
        Rig rig;
        const Quat tilt = Quat::from_angles(Angle::degrees(20), Angle::degrees(30));
        const auto box = rig.spawn({.position = {x, 2, -5}, .rotation = tilt});
        const auto sphere = rig.spawn({.position = {x, 2, 0}, .form = ball});
        const auto capsule = rig.spawn({.position = {x, 2, 5}, .rotation = tilt, .form = pill});
        rig.run(5);
        EXPECT_NEAR(box->position.y.to_double(), 0.5, 0.005);
        EXPECT_NEAR(sphere->position.y.to_double(), 0.5, 0.005);
        EXPECT_NEAR(capsule->position.y.to_double(), 0.25, 0.005);
        EXPECT_NEAR((box->support / rig.referee.dt()).to_double(), 100, 1);

        const Vec3 before = box->position;
        rig.run(1);
        EXPECT_TRUE(box->position == before && box->velocity == Vec3{});
    }
}

TEST(RigidBodies, AStackOfThreeStands) {
    Rig rig;
    rig.spawn({.position = {-5, 0.5, 0}});
    rig.spawn({.position = {-5.1, 1.5, 0}});
    const auto top = rig.spawn({.position = {-5, 2.5, 0.1}});
    rig.run(10);
    EXPECT_LT(length(top->position - Vec3{-5, 2.5, 0.1}).to_double(), 0.05);
}

TEST(RigidBodies, ABounceKeepsItsShareOfSpeedFromAnyHeight) {
    for (int tenths = 20; tenths < 30; ++tenths) {
        Rig rig;
        const auto sphere = rig.spawn({.position = {-5, Fixed{tenths} / 10, 0}, .form = ball});
        Fixed fastest = 0;
        while (sphere->velocity.y <= 0 && rig.referee.now().number < 200) {
            fastest = -sphere->velocity.y;
            rig.step();
        }
        EXPECT_NEAR((sphere->velocity.y / fastest).to_double(), 0.5, 0.05);
    }
}

TEST(RigidBodies, SeamsInAFloorTripNothingUp) {
    for (const int x : {-38, 2}) {
        Rig rig;
        const auto box = rig.spawn({.position = {x, 0.5, -5}, .velocity = {15, 0, 1}});
        const auto sphere =
            rig.spawn({.position = {x, 0.5, 5}, .velocity = {20, 0, 1}, .form = ball});
        while (rig.referee.now().number < rig.referee.steps_per_second() * 2) {
            rig.step();
            ASSERT_NEAR(box->position.y.to_double(), 0.5, 0.01) << x;
            ASSERT_NEAR(sphere->position.y.to_double(), 0.5, 0.01) << x;
        }
        EXPECT_NEAR(box->velocity.x.to_double(), 5, 0.5);  // Friction takes 5 m/s each second.
    }
}

TEST(RigidBodies, NothingFastPassesThroughAThinWall) {
    for (const Form form : {crate, ball, pill}) {
        Rig rig;
        const auto thing =
            rig.spawn({.position = {-5, 5, 0}, .velocity = {0, 0, 300}, .form = form});
        rig.run(0.2);
        EXPECT_LT(thing->position.z.to_double(), 15) << int{form};
    }
}

TEST(RigidBodies, ImpulsesForcesAndTorquesGoByMassAndInertia) {
    Thing thing{.position = {1, 2, 3}, .form = ball};
    apply_impulse(thing, {4, 0, 0}, {1, 2.5, 3});
    apply_force(thing, {0, 8, 0}, 0.5);
    apply_torque(thing, {2, 0, 0}, 0.5);
    EXPECT_TRUE(thing.velocity == (Vec3{2, 2, 0}));
    EXPECT_TRUE(thing.angular_velocity == (Vec3{5, 0, -10}));

    Thing massless{.form = lift};
    apply_impulse(massless, {4, 0, 0});
    EXPECT_TRUE(massless.velocity == Vec3{});
}

TEST(RigidBodies, ABodyWithNoMassCarriesOthersAndIsNotSlowed) {
    Rig rig;
    const auto platform = rig.spawn({.position = {0, 1, 0}, .velocity = {0, 1, 0}, .form = lift});
    const auto box = rig.spawn({.position = {1, 1.75, 0}});
    rig.run(2);
    EXPECT_NEAR(platform->position.y.to_double(), 3, 0.01);
    EXPECT_NEAR(box->position.y.to_double(), 3.75, 0.02);
    EXPECT_TRUE(box->struck == platform.id());
}

TEST(RigidBodies, BodiesFollowSpawnsRemovalsAndTeleports) {
    Rig rig;
    const auto upper = rig.spawn({.position = {-5, 2, 0}});
    rig.step();
    const auto lower = rig.spawn({.position = {-5, 0.5, 0}});
    rig.run(1);
    EXPECT_NEAR(upper->position.y.to_double(), 1.5, 0.01);

    rig.referee.destroy(lower.id());
    rig.run(1);
    EXPECT_NEAR(upper->position.y.to_double(), 0.5, 0.01);

    upper->position = {5, 0.5, 18};  // Beyond the wall.
    rig.referee.teleport(upper.id());
    rig.run(1);
    EXPECT_LT(length(upper->position - Vec3{5, 0.5, 18}).to_double(), 0.01);
}

TEST(RigidBodies, OneThatAClientDoesNotPredictStillCollides) {
    Rig server;
    Rig client;
    const auto set_up = [](const Rig& rig) {
        const auto own = rig.spawn({.position = {-8, 0.5, 0}, .velocity = {8, 0, 0}, .form = ball});
        rig.spawn({.position = {-5, 0.5, 0}});
        return own;
    };
    const auto real = set_up(server);
    const auto predicted = set_up(client);
    Yard::Scratch scratch;
    client.context.scratch = &scratch;
    client.context.world.set_awake(0, bit_at(predicted.id().slot));
    for (int step = 0; step < server.referee.steps_per_second(); ++step) {
        server.step();
        Yard::simulate(client.referee);
    }
    EXPECT_TRUE(predicted->struck);
    EXPECT_TRUE(predicted->position == real->position);
}

TEST(RigidBodies, ACheckpointTakenInACollisionGoesOnWithTheSameHashes) {
    Rig first;
    first.spawn_heap(12);
    first.run(1);
    int struck = 0;
    for (const Entity<const Thing> thing : first.referee.all<Thing>()) {
        struck += thing->struck && length(thing->velocity) > 0.5 ? 1 : 0;
    }
    ASSERT_GE(struck, 4);

    Rig second;
    const std::vector<std::uint8_t> bytes = first.checkpoint();
    ByteReader in(bytes);
    ASSERT_FALSE(second.simulation.restore(in));
    ASSERT_TRUE(in.ok());
    EXPECT_EQ(first.hashes(120), second.hashes(120));
}

TEST(RigidBodies, AReplayFromAnOlderWorldEqualsTheFirstRunWhateverRanBetween) {
    Rig rig;
    rig.spawn_heap(12);
    rig.run(0.7);
    Rig older;
    older.simulation.rewind_to(rig.simulation);
    const std::vector<std::size_t> first_run = rig.hashes(90);

    rig.referee.destroy(rig.referee.only<Thing>().id());
    rig.spawn({.position = {0, 1, 0}, .angular_velocity = {0, 3, 0}, .form = lift});
    rig.spawn_heap(5);
    rig.run(0.3);
    rig.simulation.rewind_to(older.simulation);
    EXPECT_EQ(rig.hashes(90), first_run);
}

int bullet_allocations = 0;

TEST(RigidBodies, BulletAllocatesNothingInAStepEvenPastTheLimits) {
    Rig rig;
    rig.spawn({.position = {0, 0.25, 0}, .form = lift});
    rig.spawn_heap(20);
    for (int index = 0; index < 20; ++index) {
        rig.spawn({.position = {5, 0.5, Fixed{index} / 100}});
    }
    Yard::Scratch scratch{RigidBodies({.max_bodies = 32, .max_contacts = 40})};
    rig.context.scratch = &scratch;
    btAlignedAllocSetCustom(
        [](std::size_t size) {
            ++bullet_allocations;
            return std::malloc(size);
        },
        std::free);
    for (int step = 0; step < 90; ++step) {
        Yard::simulate(rig.referee);
    }
    const int in_steps = bullet_allocations;
    const RigidBodies another;
    btAlignedAllocSetCustom(nullptr, nullptr);
    EXPECT_EQ(in_steps, 0);
    EXPECT_GT(bullet_allocations, 0);
    EXPECT_GT(scratch.bodies.overflows(), 90 * 9);  // Nine bodies each step, and some contacts.
}

}  // namespace
}  // namespace tactus::detail::bodies
