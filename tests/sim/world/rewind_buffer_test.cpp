// Lag compensation: the server's history, and the world as a player saw it.
#include <gtest/gtest.h>

#include <tactus/sim/world/rewind_buffer.hpp>

#include "sim/replication/snapshot_link.hpp"
#include "sim/sampler.hpp"

namespace tactus::detail {
namespace {

/// Seat 1's hero stands 10 m north of seat 0, who is looking.
class Rewind : public testing::Test {
protected:
    Rewind() {
        body().position = {0, 1, 10};
        rewind_buffer.record(world);
    }

    sampler::Body& body() { return sampler::body_at(world, target.slot); }

    /// The target runs east at a metre a step.
    void run(int steps) {
        for (; steps > 0; --steps) {
            body().position.x += 1;
            ++world.header().step;
            rewind_buffer.record(world);
        }
    }

    Impact shot_at(Fixed x, const View& view, Seat shooter = {0}) const {
        return RewoundWorld(world, rewind_buffer, shooter, view)
            .raycast({{x, 1, 0}, {0, 0, 1}, 100});
    }

    sampler::Body seen_in(const RewindSource& rewind_source, const View& view) const {
        std::optional<sampler::Body> seen;
        RewoundWorld(world, rewind_source, {0}, view)
            .find(target,
                  [&](EntityId, const std::uint8_t* stored) { seen = sampler::body_in(stored); });
        return seen.value();
    }

    World world{*sampler::map()};
    RewindBuffer rewind_buffer{world.map()};
    EntityId target = world.id_of(*world.spawn(world.map().pools()[sampler::heroes], {1}));
};

TEST_F(Rewind, AShotIsJudgedWhereTheTargetWasSeen) {
    run(12);
    const View view{{0}, {6}, fraction_parts / 2};
    const Impact impact = shot_at(3, view);
    EXPECT_EQ(impact.entity, target);
    EXPECT_EQ(impact.part, 7);
    EXPECT_EQ(impact.point, (Vec3{3, 1, 9}));
    EXPECT_FALSE(shot_at(12, view).entity);
}

TEST_F(Rewind, AWallShieldsWhatIsBehindIt) {
    body().position.z = 25;
    run(1);
    const Impact impact = shot_at(1, View::of({1}));
    EXPECT_FALSE(impact.entity);
    EXPECT_EQ(impact.distance, Fixed{20});
}

TEST_F(Rewind, NothingIsHitByItsOwnerOrThroughARejectedView) {
    EXPECT_EQ(shot_at(0, {}).entity, target);
    EXPECT_FALSE(shot_at(0, {}, {1}).entity);
    EXPECT_FALSE(shot_at(0, {.rejected = true}).entity);
}

TEST_F(Rewind, ATeleportedTargetStopsTheShotUnhurtAndNeverSlides) {
    ++world.header_of(target.slot).teleports;
    run(10);
    const View between{{0}, {10}, fraction_parts / 2};
    EXPECT_FALSE(shot_at(0, between).entity);
    EXPECT_EQ(shot_at(0, between).distance, Fixed{9});
    EXPECT_EQ(shot_at(5, between).distance, Fixed{20});
    EXPECT_EQ(shot_at(10, {{0}, {10}, fraction_parts}).entity, target);
}

TEST_F(Rewind, ANewcomerInTheSlotIsNotHurtWhereItsForerunnerStood) {
    run(2);
    world.destroy(target.slot);
    ASSERT_EQ(world.spawn(world.map().pools()[sampler::heroes], {1}), target.slot);
    run(1);
    EXPECT_FALSE(shot_at(0, {}).entity);
    EXPECT_EQ(shot_at(0, {}).distance, Fixed{9});
}

TEST_F(Rewind, AViewOlderThanTheHistorySeesItsOldestStep) {
    run(rewind_seconds * 60 + 4);
    EXPECT_EQ(seen_in(rewind_buffer, {}).position.x, Fixed{5});
}

TEST_F(Rewind, AnglesBlendTheShortWayRound) {
    body().yaw = Angle::degrees(135);
    run(1);
    body().yaw = Angle::degrees(-135);
    run(1);
    EXPECT_EQ(seen_in(rewind_buffer, {{1}, {2}, fraction_parts * 3 / 4}).yaw,
              Angle::degrees(-157.5));
}

TEST_F(Rewind, TheServerBlendsAndExtrapolatesToTheSameBitsAsTheClient) {
    SnapshotLink link(world.map());
    Viewer viewer(world, {0});
    Random random{1};
    link.deliver(world, viewer);
    for (int tick = 0; tick < 100; ++tick) {
        body().position.x = random.between(Fixed{-70}, Fixed{70});
        body().yaw = random.angle();
        run(3);
        link.deliver(world, viewer);
        const View view{world.step() - 3, world.step(),
                        static_cast<std::uint16_t>(random.below(4 * fraction_parts))};
        ASSERT_EQ(seen_in(rewind_buffer, view).position, seen_in(viewer.received, view).position);
        ASSERT_EQ(seen_in(rewind_buffer, view).yaw, seen_in(viewer.received, view).yaw);
    }
}

}  // namespace
}  // namespace tactus::detail
