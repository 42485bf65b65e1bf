// What a snapshot's removals tell a client about slots that it may not see.
#include <gtest/gtest.h>

#include "sim/replication/snapshot_link.hpp"
#include "sim/sampler.hpp"

namespace tactus::detail {
namespace {

class Removals : public testing::Test {
protected:
    int spawn() { return world.spawn(world.map().pools()[sampler::crates], {}).value(); }
    void hide(int slot) { viewer.hidden[slot / block_slots] |= bit_at(slot % block_slots); }

    void tick() {
        world.header().step = world.step() + 3;
        link.deliver(world, viewer);
    }

    bool is_said_to_exist(int slot) const {
        return (viewer.received.out_of_view(slot / block_slots) & bit_at(slot % block_slots)) != 0;
    }

    World world{*sampler::map()};
    SnapshotLink link{world.map()};
    Viewer viewer{world, {0}};
};

TEST_F(Removals, TheAnswerToADesyncReportIsTheSameWhateverIsHidden) {
    const auto answer_with = [&](int hidden) {
        world = World(*sampler::map());
        link = SnapshotLink(world.map());
        viewer = Viewer(world, {0});
        for (int count = 0; count < hidden; ++count) {
            hide(spawn());
        }
        world.header().step = {600};
        tick();
        const int block = world.map().pools()[sampler::crates].first_slot() / block_slots;
        const DesyncReport report{world.step(), block, world.map().usable_slots(block)};
        EXPECT_TRUE(link.resynchronise(viewer, report));
        world.header().step = world.step() + 3;
        return link.deliver(world, viewer).bytes;
    };
    EXPECT_EQ(answer_with(3), answer_with(0));
}

TEST_F(Removals, AClientThatDoesNotAcknowledgeLearnsNoMoreOfASlot) {
    const int slot = spawn();
    tick();
    hide(slot);
    for (const bool is_alive : {true, false}) {
        if (!is_alive) {
            world.destroy(slot);
        }
        tick();
        viewer.acknowledged.clear();
        EXPECT_TRUE(is_said_to_exist(slot));
    }
}

TEST_F(Removals, AHiddenEntityThatTakesOverASlotIsNotGivenAway) {
    const int slot = spawn();
    tick();
    ++world.header_of(slot).generation;
    hide(slot);
    tick();
    EXPECT_FALSE(viewer.received.latest().is_alive(slot));
    EXPECT_FALSE(is_said_to_exist(slot));
}

}  // namespace
}  // namespace tactus::detail
