// Fixed-point maths: as accurate as it claims, and the same bits everywhere.
#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include <tactus/core/random.hpp>

namespace tactus::detail {
namespace {

constexpr double radians_per_step = std::numbers::pi / 32768;

TEST(Fixed, ProductsAndQuotientsRoundTowardZeroFromBothSides) {
    EXPECT_EQ((Fixed::from_raw(3) * 0.5).raw(), 1);
    EXPECT_EQ((Fixed::from_raw(-3) * 0.5).raw(), -1);
    EXPECT_EQ((Fixed{2} / 3).raw(), 43690);
    EXPECT_EQ((Fixed{-2} / 3).raw(), -43690);
}

TEST(Fixed, LiteralsRoundToTheNearestStep) {
    EXPECT_EQ(Fixed{0.1}.raw(), 6554);
    EXPECT_EQ(Fixed{-0.1}.raw(), -6554);
}

TEST(Fixed, OverflowWrapsAndDivisionNeverTraps) {
    EXPECT_EQ(Fixed{32767} + 1, Fixed{-32768});
    EXPECT_EQ(Fixed{256} * 256, Fixed{});
    EXPECT_EQ(Fixed{5} / 0, Fixed{});
    EXPECT_EQ(Fixed{-32768} / -1, Fixed{-32768});
}

TEST(Fixed, SineAndCosineAreWithinATenThousandthAtEveryAngle) {
    for (int raw = INT16_MIN; raw <= INT16_MAX; ++raw) {
        const Angle angle = Angle::from_raw(raw);
        ASSERT_NEAR(sin(angle).to_double(), std::sin(raw * radians_per_step), 0.0001) << raw;
        ASSERT_NEAR(cos(angle).to_double(), std::cos(raw * radians_per_step), 0.0001) << raw;
    }
}

TEST(Fixed, ArctangentIsWithinAFiftiethOfADegreeAtEveryScale) {
    Random random{1};
    for (int trial = 0; trial < 50'000; ++trial) {
        const int scale = random.below(24);
        const Fixed y = Fixed::from_raw(static_cast<std::int32_t>(random.next()) >> scale);
        const Fixed x = Fixed::from_raw(static_cast<std::int32_t>(random.next()) >> scale);
        const double truth = std::atan2(y.to_double(), x.to_double()) * 180 / std::numbers::pi;
        ASSERT_NEAR(std::remainder(atan2(y, x).to_degrees().to_double() - truth, 360), 0, 0.02);
    }
    EXPECT_EQ(atan2(Fixed{}, Fixed{}), Angle{});
}

TEST(Fixed, IntegerRootIsExactOnBothSidesOfASquare) {
    for (const std::uint64_t root : {1U, 2U, 65535U, 94906266U, 3037000500U, UINT32_MAX}) {
        EXPECT_EQ(integer_sqrt(root * root), root);
        EXPECT_EQ(integer_sqrt(root * root - 1), root - 1);
    }
    EXPECT_EQ(integer_sqrt(UINT64_MAX), UINT32_MAX);
    EXPECT_EQ(sqrt(Fixed{6.25}), Fixed{2.5});
    EXPECT_EQ(sqrt(Fixed{-4}), Fixed{});
}

TEST(Fixed, AnglesDifferByTheShortWayRound) {
    EXPECT_EQ(Angle::degrees(-135) - Angle::degrees(135), Angle::degrees(90));
    EXPECT_EQ(Angle::degrees(270).to_degrees(), Fixed{-90});
}

TEST(Fixed, LengthIsRightWhereItsSquareWouldOverflow) {
    EXPECT_EQ(length({12000, 0, -16000}), Fixed{20000});
}

TEST(Fixed, ClampingShortensOnlyWhatIsTooLong) {
    EXPECT_EQ(clamp_length({3, 0, 4}, 5), (Vec3{3, 0, 4}));
    EXPECT_EQ(clamp_length({6, 0, -8}, 5), (Vec3{3, 0, -4}));
}

TEST(Fixed, DirectionsFollowTheAxes) {
    EXPECT_EQ(direction({}), (Vec3{0, 0, 1}));
    EXPECT_EQ(direction(Angle::degrees(90)), (Vec3{1, 0, 0}));
    EXPECT_EQ(direction({}, Angle::degrees(90)), (Vec3{0, 1, 0}));
}

TEST(Fixed, GivesThePinnedBits) {
    Random random{7};
    Hasher hasher;
    for (int trial = 0; trial < 10'000; ++trial) {
        const Fixed a = Fixed::from_raw(static_cast<std::int32_t>(random.next()));
        const Fixed b = random.between(Fixed{-100}, Fixed{100});
        for (const Fixed value : {a * b, a / b, sqrt(a), sin(random.angle()), length({b, a, b}),
                                  atan2(a, b).to_degrees()}) {
            hasher.add(value.raw());
        }
    }
    EXPECT_EQ(hasher.value(), 0xe71b4e2ac62a695fU);
}

TEST(Random, FollowsTheSplitMix64Sequence) {
    Random random;
    EXPECT_EQ(random.next(), 0xe220a8397b1dcdafU);
    EXPECT_EQ(random.next(), 0x6e789e6aa1b965f4U);
}

TEST(Random, BetweenReachesBothEndsAndNoFurther) {
    Random random;
    int lowest = 0;
    int highest = 0;
    for (int trial = 0; trial < 1000; ++trial) {
        const int value = random.between(-3, 4);
        lowest = std::min(lowest, value);
        highest = std::max(highest, value);
    }
    EXPECT_EQ(lowest, -3);
    EXPECT_EQ(highest, 4);
}

}  // namespace
}  // namespace tactus::detail
