#include <gtest/gtest.h>

#include "support/built_level.hpp"

namespace tactus::detail {
namespace {

struct Stroller {
    Level level;
    Vec3 feet{0, 0.1, 0};
    CharacterState state{};
    int steps_in_the_air = 0;

    Stroller& go(Vec3 velocity, int steps) {
        for (steps_in_the_air = 0; steps > 0; --steps) {
            state.velocity = {velocity.x, state.velocity.y - Fixed{20} / 60, velocity.z};
            level.walk({}, feet, state, Fixed{1} / 60);
            EXPECT_FALSE(level.overlaps(Character{}.at(feet, state.is_crouched)));
            steps_in_the_air += state.is_grounded ? 0 : 1;
        }
        return *this;
    }

    Stroller& settle() { return go({}, 30); }
};

TEST(MeshQueries, ARayGivesTheNormalThatFacesItOnMeshesAndSolids) {
    BuiltLevel built = BuiltLevel().slope(0, 0, 10, 10);
    built.source.solids = {{{-9, 0, -1}, {-8, 9, 1}}};
    const Level level = built.level();
    const Contact above = level.raycast({{2, 5, 0}, {1, 0, 0}, 100}).value();
    EXPECT_EQ(above.distance, 3);
    EXPECT_TRUE(is_within(above.normal, {-0.7071, 0.7071, 0}, 0.001));
    EXPECT_LT(level.raycast({{9, 5, 0}, {-1, 0, 0}, 100})->normal.y, 0);
    EXPECT_EQ(level.raycast({{2, 5, 0}, {-1, 0, 0}, 100})->normal, (Vec3{1, 0, 0}));
    EXPECT_FALSE(level.raycast({{2, 5, 0}, {1, 0, 0}, 2.9}));
    EXPECT_FALSE(level.line_of_sight({2, 5, 0}, {9, 5, 0}));
    EXPECT_TRUE(level.line_of_sight({2, 5, 0}, {5, 5, 0}));
}

TEST(MeshQueries, SweepsStopAtFacesEdgesAndCorners) {
    for (const bool is_mesh : {true, false}) {
        const Box box{{10, 0, 0}, {12, 2, 2}};
        const Level level =
            is_mesh ? BuiltLevel().box(box.min, box.max).level() : Level({.solids = {box}});
        const auto distance = [&](const Capsule& capsule) {
            return level.sweep(capsule, {500, 0, 0}).value_or(Contact{-1}).distance.to_double();
        };
        EXPECT_NEAR(distance(Capsule::sphere({0, 1, 1}, 0.5)), 9.5, 0.001);
        EXPECT_NEAR(distance(Capsule::sphere({0, 2.3, 1}, 0.5)), 9.6, 0.001);
        EXPECT_NEAR(distance(Capsule::sphere({0, 2.2, 2.2}, 0.3)), 9.9, 0.001);
        EXPECT_NEAR(distance({{0, -5, 2.3}, {0, 5, 2.3}, 0.5}), 9.6, 0.001);
        EXPECT_EQ(distance(Capsule::sphere({0, 2.51, 1}, 0.5)), -1);
        EXPECT_TRUE(level.overlaps({{0, 1, 1}, {20, 1, 1}, 0.1}));
        EXPECT_FALSE(level.overlaps(Capsule::sphere({9.5, 1, 1}, 0.5)));
        EXPECT_FALSE(level.sweep(Capsule::sphere({9.6, 1, 1}, 0.5), {-1, 0, 0}));
    }
}

TEST(Characters, KeepToSlopesUpAndDownAndStandStillOnThem) {
    Stroller ann{BuiltLevel().floor().slope(2, 0, 12, 8).level()};
    EXPECT_EQ(ann.settle().go({6, 0, 0}, 100).steps_in_the_air, 0);
    EXPECT_NEAR(ann.feet.x.to_double(), 10, 0.05);
    const Vec3 stopped = ann.feet;
    EXPECT_TRUE(is_within(ann.go({}, 600).feet, stopped, 0.01));
    EXPECT_EQ(ann.go({-6, 0, 0}, 100).steps_in_the_air, 0);
    EXPECT_LT(ann.feet.y, Fixed{0.01});
}

TEST(Characters, CannotClimbASteepFaceAndSlideDownIt) {
    Stroller ann{BuiltLevel().floor().slope(2, 0, 7, 10).level()};
    EXPECT_LT(ann.settle().go({6, 0, 0}, 300).feet.y, Fixed{0.1});
    EXPECT_TRUE(ann.state.is_grounded);
    ann.feet = {6, 9, 0};
    ann.state = {};
    EXPECT_LT(ann.go({1, 0, 0}, 600).feet.y, Fixed{0.1});
}

TEST(Characters, ClimbStairsAtAnySpeedButNoHigherLedge) {
    BuiltLevel built = BuiltLevel().floor();
    for (int step = 0; step < 8; ++step) {
        built.box({2 + Fixed{0.3} * step, 0, -5}, {20, Fixed{0.25} * (step + 1), 5});
    }
    built.box({8, 0, -5}, {20, 2.55, 5});
    for (const Fixed speed : {Fixed{0.7}, Fixed{3}, Fixed{12}}) {
        Stroller ann{built.level()};
        ann.settle().go({speed, 0, 0}, 900);
        EXPECT_NEAR(ann.feet.y.to_double(), 2, 0.01) << speed.to_double();
        EXPECT_NEAR(ann.feet.x.to_double(), 7.6, 0.02) << speed.to_double();
    }
}

TEST(Characters, SlideAlongAWallOfManyPiecesWithoutCatching) {
    BuiltLevel built = BuiltLevel().floor();
    for (int piece = -2; piece < 40; ++piece) {
        built.box({piece, 0, 1}, {piece + 1, 3, 2});
    }
    EXPECT_NEAR(Stroller{built.level()}.settle().go({5, 0, 5}, 360).feet.x.to_double(), 30, 0.2);
}

TEST(Characters, StayCrouchedUntilThereIsRoomToStand) {
    Stroller ann{BuiltLevel().floor().box({2, 1.4, -5}, {6, 2, 5}).level()};
    EXPECT_LT(ann.settle().go({3, 0, 0}, 100).feet.x, 2);
    ann.state.wants_to_crouch = true;
    ann.go({3, 0, 0}, 40).state.wants_to_crouch = false;
    EXPECT_TRUE(ann.go({}, 5).state.is_crouched);
    EXPECT_FALSE(ann.go({3, 0, 0}, 100).state.is_crouched);
}

TEST(Characters, PassThroughNothingAtAnySpeed) {
    Stroller ann{
        BuiltLevel().floor().quad({5, -1, -99}, {5, 99, -99}, {5, 99, 99}, {5, -1, 99}).level()};
    ann.feet.y = 50;
    ann.state.velocity.y = -20'000;
    ann.go({20'000, 0, 0}, 3);
    EXPECT_LT(ann.feet.x, 5);
    EXPECT_GT(ann.feet.y, 0);
}

TEST(Characters, StandInAWedgeSoThatTheyCanJumpOut) {
    Stroller ann{BuiltLevel().slope(0, 0, 1, 5).slope(-1, 5, 0, 0).level(), {0.1, 6, 0}};
    EXPECT_TRUE(ann.go({}, 120).state.is_grounded);
    EXPECT_GT(ann.go({0, 0, 3}, 60).feet.z, Fixed{2.5});
}

TEST(Characters, ABoxThatMovesOnAMeshLandsAndIsBlocked) {
    const Level level = BuiltLevel().floor().box({2, 0, -5}, {3, 5, 5}).level();
    const Movement fall = level.move(Box::standing_at({0, 1, 0}, 0.4, 1.8), {0, -3, 0});
    EXPECT_TRUE(fall.landed);
    const Movement run =
        level.move(Box::standing_at(Vec3{0, 1, 0} + fall.travelled, 0.4, 1.8), {4, -0.01, 1});
    EXPECT_EQ(run.blocked, (std::array{true, true, false}));
    EXPECT_TRUE(is_within(run.travelled, {1.6, 0, 1}, 0.02));
}

TEST(TurnedHitboxes, AreHitWhereTheirPosePutsThem) {
    Hitboxes own;
    own.add_box({{-1, 0, -3}, {1, 1, 3}});
    own.add_capsule({{0, 3, -2}, {0, 3, 2}, 0.5});
    const Hitboxes placed = own.placed_at({{10, 0, 0}, Quat::from_angles(Angle::degrees(90))});
    const auto distance = [&](int shape, Vec3 origin, Vec3 way) {
        return distance_to_turned({origin, way, 100}, placed.exactly(placed.begin()[shape]))
            .value_or(-1)
            .to_double();
    };
    EXPECT_NEAR(distance(0, {0, 0.5, 0}, {1, 0, 0}), 7, 0.002);
    EXPECT_EQ(distance(0, {0, 0.5, 1.1}, {1, 0, 0}), -1);
    EXPECT_NEAR(distance(1, {0, 3, 0}, {1, 0, 0}), 7.5, 0.002);
    EXPECT_NEAR(distance(1, {11, 3.3, -5}, {0, 0, 1}), 4.6, 0.002);
    EXPECT_EQ(distance(1, {11, 3.3, -5}, {0, 0, -1}), -1);
}

}  // namespace
}  // namespace tactus::detail
