// Boxes on one-way platforms and slopes.
#include <gtest/gtest.h>

#include <tactus/sim/geometry/level.hpp>

namespace tactus::detail {
namespace {

constexpr Box flat_ground{{-50, -1, -1}, {50, 0, 1}};
constexpr Surface platform{{0, 3, -1}, {4, 3, 1}};
constexpr Surface ramp{{0, 0, -1}, {4, 2, 1}};

Box hiker_at(Vec3 feet) {
    return Box::standing_at(feet, 0.5, 2);
}

/// Where the feet end up, having been on the ground after every step.
Vec3 hike(const Level& level, Vec3 feet, Fixed stride, int steps) {
    for (int step = 0; step < steps; ++step) {
        const Movement movement = level.move(hiker_at(feet), {stride, -0.01, 0});
        feet += movement.travelled;
        EXPECT_TRUE(movement.landed) << "at x = " << feet.x.to_double();
    }
    return feet;
}

TEST(Surface, APlatformHoldsFromAboveOnly) {
    const Level level({.surfaces = {platform}});
    const Movement fall = level.move(hiker_at({2, 30, 0}), {0, -60, 0});
    EXPECT_EQ(fall.travelled.y, Fixed{-27});
    EXPECT_TRUE(fall.landed);
    EXPECT_EQ(level.move(hiker_at({2, 0, 0}), {0, 5, 0}).travelled.y, Fixed{5});
    EXPECT_EQ(level.move(hiker_at({-2, 2, 0}), {4, -1, 0}).travelled, (Vec3{4, -1, 0}));
    EXPECT_FALSE(level.move(hiker_at({2, 2.97, 0}), {0, 0.01, 0}).landed);
    EXPECT_FALSE(level.move(hiker_at({4.5, 4, 0}), {0, -2, 0}).landed);
    EXPECT_FALSE(level.move(hiker_at({2, 4, 1.5}), {0, -2, 0}).landed);
    EXPECT_TRUE(level.line_of_sight({2, 5, 0}, {2, 0, 0}));
}

TEST(Surface, ABoxLandsOnTheHighestPointUnderItWhicheverEndComesFirst) {
    for (const Surface& slope : {ramp, Surface{ramp.to, ramp.from}}) {
        const Level level({.surfaces = {slope}});
        EXPECT_EQ(level.move(hiker_at({1.5, 5, 0}), {0, -9, 0}).travelled.y, Fixed{-4});
    }
}

TEST(Surface, FeetRoundedToJustBelowASlopeStillStandOnIt) {
    EXPECT_EQ(hike(Level({.surfaces = {ramp}}), {1.5, 0.99, 0}, 1, 1), (Vec3{2.5, 1.5, 0}));
}

TEST(Surface, ABoxWalksUpJoinedSlopesOntoASolidAndBackAtAnySpeed) {
    for (const int side : {1, -1}) {
        const Box plateau = Box::around({16 * side, 2, 0}, {10, 2, 1});
        const Level level(
            {.solids = {flat_ground, plateau},
             .surfaces = {{{0, 0, -1}, {3 * side, 2, 1}}, {{3 * side, 2, -1}, {6 * side, 4, 1}}}});
        for (const int steps : {1, 7, 31, 200}) {
            const Fixed stride = Fixed{12 * side} / steps;
            const Vec3 start{-2 * side, 0, 0};
            const Vec3 top = hike(level, start, stride, steps);
            EXPECT_EQ(top, (Vec3{start.x + stride * steps, 4, 0}));
            if (steps > 1) {
                EXPECT_EQ(hike(level, top, -stride, steps), start);
            }
        }
    }
}

TEST(Surface, AWallOrACeilingStopsAClimb) {
    const Level walled({.solids = {{{3, 0, -1}, {4, 9, 1}}}, .surfaces = {ramp}});
    EXPECT_EQ(hike(walled, {0, 0.25, 0}, 0.3, 20), (Vec3{2.5, 1.5, 0}));
    const Level roofed({.solids = {{{-9, 3, -1}, {9, 4, 1}}}, .surfaces = {ramp}});
    EXPECT_EQ(hike(roofed, {0, 0.25, 0}, 0.25, 20), (Vec3{1.5, 1, 0}));
}

TEST(Surface, ABoxWalksUnderASlopeFromItsHighSide) {
    const Level level({.solids = {flat_ground}, .surfaces = {ramp}});
    EXPECT_EQ(hike(level, {6, 0, 0}, -0.5, 8), (Vec3{2, 0, 0}));
}

}  // namespace
}  // namespace tactus::detail
