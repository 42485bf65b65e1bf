// Rays against shapes, and boxes and rays in a level.
#include <gtest/gtest.h>

#include <tactus/core/random.hpp>
#include <tactus/sim/geometry/level.hpp>

namespace tactus::detail {
namespace {

constexpr Ray northward{{0, 1, 0}, {0, 0, 1}, 100};
constexpr Box walker = Box::standing_at({}, 0.5, 2);

Level walled_floor() {
    return Level({.solids = {{{-50, -1, -50}, {50, 0, 50}}, {{-50, 0, 10}, {50, 3, 10.0625}}}});
}

TEST(Geometry, BoxesThatOnlyTouchDoNotOverlap) {
    EXPECT_FALSE(walker.overlaps(walker.moved_by({1, 0, 0})));
    EXPECT_TRUE(walker.overlaps(walker.moved_by({0.999, 0, 0})));
}

TEST(Geometry, ARayMeetsABoxOnlyAheadAndWithinItsRange) {
    EXPECT_EQ(distance_to_box(northward, walker.moved_by({0, 0, 8})), Fixed{7.5});
    EXPECT_EQ(distance_to_box(northward, walker), Fixed{});
    EXPECT_FALSE(distance_to_box(northward, walker.moved_by({0, 0, -8})));
    EXPECT_FALSE(distance_to_box(northward, walker.moved_by({1, 0, 8})));
    EXPECT_FALSE(distance_to_box(northward, walker.moved_by({0, 0, 101})));
}

TEST(Geometry, ASmallSphereFarAwayIsHitToTheCentimetre) {
    const Ray far{{}, {0, 0, 1}, 1000};
    EXPECT_NEAR(distance_to_sphere(far, {0, 0, 900}, 0.18).value().to_double(), 899.82, 0.001);
    EXPECT_TRUE(distance_to_sphere(far, {0.17, 0, 900}, 0.18));
    EXPECT_FALSE(distance_to_sphere(far, {0.19, 0, 900}, 0.18));
    EXPECT_FALSE(distance_to_sphere(far, {0, 0, -1}, 0.18));
}

TEST(Geometry, ASphereIsNotHitInTheCornerOfItsBounds) {
    Hitboxes boxes;
    boxes.add_sphere({0.9, 1.9, 5}, 1);
    EXPECT_TRUE(distance_to_box(northward, boxes.begin()->bounds));
    EXPECT_FALSE(distance_to_shape(northward, *boxes.begin()));
}

TEST(Level, AFastBoxSlidesAlongAThinWallAndLands) {
    const Movement movement = walled_floor().move(walker.moved_by({0, 1, 0}), {3, -5, 40});
    EXPECT_EQ(movement.travelled, (Vec3{3, -1, 9.5}));
    EXPECT_EQ(movement.blocked, (std::array{false, true, true}));
    EXPECT_TRUE(movement.landed);
}

TEST(Level, ASolidThatABoxStartsInsideDoesNotHoldIt) {
    EXPECT_EQ(walled_floor().move(walker.moved_by({0, 0, 10}), {0, 0, 2}).travelled.z, Fixed{2});
}

TEST(Level, AWallBlocksSightButNotOverItsTop) {
    const Level level = walled_floor();
    EXPECT_EQ(level.clear_distance(northward), Fixed{10});
    EXPECT_FALSE(level.line_of_sight({0, 1, 0}, {5, 1, 20}));
    EXPECT_TRUE(level.line_of_sight({0, 1, 0}, {5, 9, 20}));
    EXPECT_TRUE(level.line_of_sight({0, 1, 0}, {0, 1, 0}));
}

TEST(Level, AnEmptyOneStopsNothing) {
    const Level level({});
    EXPECT_EQ(level.clear_distance(northward), northward.range);
    EXPECT_EQ(level.move(walker, {1, -2, 3}).travelled, (Vec3{1, -2, 3}));
}

TEST(Level, TheGridMissesNoSolidThatTryingThemAllWouldFind) {
    Random random{1};
    const auto point = [&](Fixed low, Fixed high) {
        return Vec3{random.between(low, high), random.between(low, high),
                    random.between(low, high)};
    };
    LevelSource source;
    while (source.solids.size() < 200) {
        source.solids.push_back(Box::around(point(-30, 30), point(0.1, 3)));
    }
    const Level level(source);
    for (int trial = 0; trial < 1000; ++trial) {
        const Ray ray{point(-40, 40), direction(random.angle(), random.angle()), 90};
        const Box box = walker.moved_by(ray.origin);
        const Box moved = box.moved_by(level.move(box, point(-25, 25)).travelled);
        Fixed nearest = ray.range;
        for (const Box& solid : source.solids) {
            nearest = std::min(nearest, distance_to_box(ray, solid).value_or(nearest));
            ASSERT_TRUE(box.overlaps(solid) || !moved.overlaps(solid)) << trial;
        }
        ASSERT_EQ(level.clear_distance(ray), nearest) << trial;
    }
}

TEST(Level, MarkersOfATypeKeepTheirOrder) {
    const Level level({.markers = {{"spawn", {2, 0, 0}}, {"ammo"}, {"spawn", {1, 0, 0}}}});
    ASSERT_EQ(level.markers("spawn").size(), 2U);
    EXPECT_EQ(level.markers("spawn")[0].position.x, Fixed{2});
    EXPECT_TRUE(level.markers("flag").empty());
}

}  // namespace
}  // namespace tactus::detail
