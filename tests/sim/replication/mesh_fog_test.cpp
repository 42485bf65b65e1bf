#include <gtest/gtest.h>

#include <tactus/core/random.hpp>
#include <tactus/sim/replication/fog.hpp>

#include "support/built_level.hpp"

namespace tactus::detail {
namespace {

bool is_sent(const BuiltLevel& built, Vec3 viewer = {-30, 0, 0}, Vec3 target = {30, 0, 0}) {
    const Fog fog(built.level(), {});
    return fog.can_see(fog.cell_of(viewer), fog.cell_of(target));
}

BuiltLevel plain() {
    return BuiltLevel().floor(1000).box({900, 0, 900}, {901, 50, 901});
}

TEST(MeshFog, AWallHidesOnATwoKilometreLevelAtAnyAngle) {
    EXPECT_TRUE(is_sent(plain()));
    for (const int degrees : {0, 17, 45, -60}) {
        EXPECT_FALSE(is_sent(plain().box({0, 0, -40}, {0.3, 6, 40}, Angle::degrees(degrees))))
            << degrees;
    }
}

TEST(MeshFog, OccludersThatHideNothingAloneHideTogether) {
    BuiltLevel planks = plain();
    for (int z = -12; z < 12; ++z) {
        for (int y = 0; y < 6; y += 2) {
            planks.quad({0, y, z}, {0, y + 2, z}, {0, y + 2, z + 1}, {0, y, z + 1});
        }
    }
    EXPECT_FALSE(is_sent(planks));
    EXPECT_FALSE(is_sent(plain().box({-2, 0, -20}, {-1, 6, 2}).box({1, 0, -2}, {2, 6, 20})));
    EXPECT_FALSE(is_sent(BuiltLevel()
                             .slope(-99, 0, -10, 0)
                             .slope(-10, 0, 0, 9)
                             .slope(0, 9, 10, 0)
                             .slope(10, 0, 99, 0)));
}

TEST(MeshFog, NothingIsHiddenThatASlitAWindowOrAGapUnderAWallShows) {
    EXPECT_TRUE(is_sent(plain().box({0, 0, -40}, {1, 6, 0}).box({0, 0, 0.05}, {1, 6, 40})));
    EXPECT_TRUE(is_sent(plain().box({0, 0, -40}, {1, 1.5, 40}).box({0, 1.7, -40}, {1, 9, 40})));
    EXPECT_TRUE(is_sent(plain().box({0, 0.3, -40}, {1, 9, 40})));
    EXPECT_TRUE(is_sent(plain().box({0, 0, -40}, {1, 3, 40})));
    // A tunnel runs under the hill.
    EXPECT_TRUE(is_sent(BuiltLevel().floor().slope(-10, 3, 0, 12).slope(0, 12, 10, 3)));
}

TEST(MeshFog, NobodyPopsInAmongRandomBuildings) {
    Random random{5};
    BuiltLevel built = BuiltLevel().floor(120);
    for (int count = 0; count < 40; ++count) {
        const Vec3 corner{random.between(-70, 60), 0, random.between(-70, 60)};
        built.box(corner,
                  corner + Vec3{random.between(1, 25), random.between(3, 12), random.between(1, 4)},
                  random.angle());
    }
    const Level level = built.level();
    const FogSettings settings;
    const Fog fog(level, settings);
    const auto anywhere = [&] {
        return Vec3{random.between(Fixed{-90}, Fixed{90}), 0,
                    random.between(Fixed{-90}, Fixed{90})};
    };
    const auto near = [&](Vec3 feet, Fixed reach) {
        return feet + direction(random.angle()) * reach +
               Vec3{0, random.between(Fixed{0.1}, settings.height + 0.7), 0};
    };
    int hidden = 0;
    for (int pair = 0; pair < 3000; ++pair) {
        const Vec3 viewer = anywhere();
        const Vec3 target = anywhere();
        if (!fog.can_see(fog.cell_of(viewer), fog.cell_of(target))) {
            ++hidden;
            for (int glance = 0; glance < 30; ++glance) {
                ASSERT_FALSE(level.line_of_sight(near(viewer, settings.look_ahead),
                                                 near(target, settings.body)));
            }
        }
    }
    EXPECT_GT(hidden, 600);
}

}  // namespace
}  // namespace tactus::detail
