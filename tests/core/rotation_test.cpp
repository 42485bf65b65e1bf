#include <gtest/gtest.h>

#include <tactus/core/random.hpp>
#include <tactus/core/rotation.hpp>

namespace tactus::detail {
namespace {

double apart(Vec3 a, Vec3 b) {
    return length(a - b).to_double();
}

TEST(Vectors, ADotProductThatIsTooLargeKeepsItsSign) {
    for (const int metres : {182, 200, 2000, 30'000}) {
        const Vec3 far{metres, 0, metres};
        EXPECT_GT(dot(far, far), 32'767);
        EXPECT_LT(dot(far, -far), -32'767);
    }
    EXPECT_EQ(dot(Vec3{300, 300, 0}, Vec3{300, -299, 0}), 300);
    EXPECT_GT(length(Vec3{30'000, 30'000, 0}), 32'767);
}

TEST(Vectors, ClampingALongOneToLittleKeepsItsLengthAndDirection) {
    for (const Vec3 vector : {Vec3{1500, 0, 700}, Vec3{30'000, 0, 14'000}}) {
        for (const Fixed limit : {Fixed{0.05}, Fixed{0.02}, Fixed{0.1}}) {
            const Vec3 clamped = clamp_length(vector, limit);
            EXPECT_NEAR(length(clamped).to_double(), limit.to_double(), 0.0001);
            EXPECT_NEAR((clamped.z / clamped.x).to_double(), 7.0 / 15, 0.002);
        }
    }
}

TEST(Vectors, ClampingKeepsItsReleasedRoundingWhereThatIsWithinOnePerCent) {
    const Vec3 vector{30, 0, 14};
    for (Fixed limit = 0.02; limit < 1; limit += 0.001) {
        const Vec3 released = vector * (limit / length(vector));
        const Vec3 clamped = clamp_length(vector, limit);
        EXPECT_NEAR(length(clamped).to_double(), limit.to_double(), limit.to_double() * 0.012);
        if (length(released).to_double() > limit.to_double() * 0.992) {
            EXPECT_EQ(clamped, released);
        }
    }
}

TEST(Vectors, AnyButZeroNormalises) {
    const Fixed least = Fixed::from_raw(1);
    for (const Vec3 vector : {Vec3{least, least, 0}, Vec3{1, 1, 0}, Vec3{32'000, 32'000, 0}}) {
        EXPECT_LT(apart(normalize(vector), {0.707107, 0.707107, 0}), 0.00003);
    }
    EXPECT_EQ(normalize(Vec3{}), Vec3{});
    EXPECT_EQ(cross({1, 0, 0}, {0, 1, 0}), (Vec3{0, 0, 1}));
}

TEST(Vectors, DistancesCompareExactlyAtAnyRange) {
    EXPECT_TRUE(is_within({}, {3000, 4000, 0}, 5000));
    EXPECT_FALSE(is_within({}, {3000, 4000, 0.01}, 5000));
    EXPECT_FALSE(is_within({-32'000, 0, 0}, {32'000, 0, 0}, 2000));
}

TEST(Rotations, AgreeWithDirectionsAndUndoThemselves) {
    Random random{1};
    for (int count = 0; count < 500; ++count) {
        const Angle yaw = random.angle();
        const Angle pitch = Angle::degrees(random.between(-80, 80));
        const Pose pose{{100, -20, 900}, Quat::from_angles(yaw, pitch, random.angle())};
        EXPECT_LT(apart(pose.rotation * Vec3{0, 0, 1}, direction(yaw, pitch)), 0.001);
        EXPECT_LT(abs((pose.rotation.yaw() - yaw).to_degrees()), Fixed{0.2});
        EXPECT_LT(apart(pose.to_local(pose.to_world(Vec3{3, 2, 1})), {3, 2, 1}), 0.001);
        for (const Vec3 from : {Vec3{0, 1, 0}, -direction(yaw, pitch)}) {
            EXPECT_LT(
                apart(Quat::between(from, direction(yaw, pitch)) * from, direction(yaw, pitch)),
                0.002);
        }
    }
}

TEST(Rotations, BlendTheShortWayThroughTheSignFlip) {
    const Quat halfway =
        blend(Quat::from_angles(Angle::degrees(178)), Quat::from_angles(Angle::degrees(-178)), 0.5);
    EXPECT_LT(apart(halfway * Vec3{0, 0, 1}, {0, 0, -1}), 0.001);
}

TEST(Rotations, DoNotDriftWhenTurnedAtEveryStep) {
    Quat rotation;
    for (int step = 0; step < 100'000; ++step) {
        rotation = Quat::about({1, 2, 3}, Angle::degrees(1)) * rotation;
    }
    EXPECT_NEAR(length(rotation * Vec3{10, 0, 0}).to_double(), 10, 0.002);
}

}  // namespace
}  // namespace tactus::detail
