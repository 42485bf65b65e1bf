// Entity ids, slots, and copies of a world.
#include <gtest/gtest.h>

#include "sim/sampler.hpp"

namespace tactus::detail {
namespace {

class EmptyWorld : public testing::Test {
protected:
    EntityId spawn(sampler::KindIndex kind, Seat owner = {}) {
        const std::optional<int> slot = world.spawn(world.map().pools()[kind], owner);
        return slot ? world.id_of(*slot) : EntityId{};
    }

    World world{*sampler::map()};
};

TEST_F(EmptyWorld, AStaleIdDoesNotFindTheNewcomerInItsSlot) {
    const EntityId old = spawn(sampler::crates);
    sampler::body_at(world, old.slot).plan = 5;
    world.destroy(old.slot);
    const EntityId newcomer = spawn(sampler::crates);
    EXPECT_EQ(newcomer.slot, old.slot);
    EXPECT_TRUE(world.contains(newcomer));
    EXPECT_FALSE(world.contains(old));
    EXPECT_EQ(sampler::body_at(world, newcomer.slot).plan, 0);
}

TEST_F(EmptyWorld, AMadeUpIdFindsNothing) {
    spawn(sampler::heroes, {0});
    for (const EntityId id : {EntityId{}, EntityId{63, 1}, EntityId{65535, 1}}) {
        EXPECT_FALSE(world.contains(id));
    }
}

TEST_F(EmptyWorld, AGenerationThatWrapsSkipsTheValueThatMeansNoEntity) {
    const int slot = spawn(sampler::crates).slot;
    world.header_of(slot).generation = UINT16_MAX;
    world.destroy(slot);
    EXPECT_EQ(spawn(sampler::crates).generation, 1);
}

TEST_F(EmptyWorld, AFullKindOrSeatSpawnsNothing) {
    for (int count = 0; count < sampler::Crate::kind.capacity; ++count) {
        EXPECT_TRUE(spawn(sampler::crates));
    }
    EXPECT_FALSE(spawn(sampler::crates));
    EXPECT_TRUE(spawn(sampler::heroes, {1}));
    EXPECT_TRUE(spawn(sampler::heroes, {1}));
    EXPECT_FALSE(spawn(sampler::heroes, {1}));
    EXPECT_FALSE(spawn(sampler::heroes, {3}));
    EXPECT_FALSE(spawn(sampler::heroes));
}

TEST_F(EmptyWorld, AClientPredictsAnIdWithoutKnowingTheSlotsPast) {
    World client = world;
    world.destroy(spawn(sampler::heroes, {1}).slot);
    client.header().step = world.header().step = {100};
    const int slot = client.spawn(client.map().pools()[sampler::heroes], {1}).value();
    EXPECT_EQ(client.id_of(slot), spawn(sampler::heroes, {1}));
}

TEST_F(EmptyWorld, ALeavingPlayerTakesOnlyWhatTheyOwn) {
    const EntityId theirs = spawn(sampler::crates, {1});
    const EntityId others = spawn(sampler::crates, {2});
    world.destroy_owned_by({1});
    EXPECT_FALSE(world.contains(theirs));
    EXPECT_TRUE(world.contains(others));
}

TEST_F(EmptyWorld, TheHashFollowsLivingFieldsAndNothingElse) {
    const EntityId kept = spawn(sampler::crates);
    const std::uint64_t before = world.hash();
    world.destroy(spawn(sampler::crates).slot);
    EXPECT_EQ(world.hash(), before);

    sampler::body_at(world, kept.slot).secret = std::uint64_t{1} << 40;
    EXPECT_NE(world.hash(), before);
    World copy(world.map());
    copy.mirror(world);
    EXPECT_EQ(copy.hash(), world.hash());
}

}  // namespace
}  // namespace tactus::detail
