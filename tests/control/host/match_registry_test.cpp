// A hosted match's states, and the lock that guards them.
#include <future>

#include <gtest/gtest.h>

#include <tactus/control/host/matches/match_registry.hpp>

#include "support/bundled_maps.hpp"

namespace tactus::detail {
namespace {

class Registry : public testing::Test {
protected:
    MatchLock run(MatchId id) {
        MatchLock lock = registry.add(id);
        lock->describe(match);
        std::vector<int> shards{0, 1};
        registry.assign_emptiest_shard(*lock, shards);
        registry.set_state(*lock, HostedState::running);
        return lock;
    }

    Match match{MatchPlan{.id = {1}, .hosted = bundled_map("duel")}};
    MatchRegistry registry{2};
};

TEST_F(Registry, AStartingMatchIsKnownButCannotBeFoundLockedOrAddedAgain) {
    const MatchLock starting = registry.add({1});
    ASSERT_TRUE(starting);
    EXPECT_TRUE(registry.contains({1}));
    EXPECT_FALSE(registry.summary({1}));
    EXPECT_EQ(registry.live_count(), 0);
    std::async(std::launch::async, [&] {
        EXPECT_FALSE(registry.lock({1}));
        EXPECT_FALSE(registry.add({1}));
    }).get();
    registry.set_state(*starting, HostedState::gone);
    EXPECT_FALSE(registry.contains({1}));
}

TEST_F(Registry, MatchesGoToTheEmptiestShardAndGiveTheirSeatsBack) {
    run({1});
    const MatchLock second = run({2});
    EXPECT_EQ(registry.summary({1})->shard, 0);
    EXPECT_EQ(second->shard, 1);
    EXPECT_EQ(registry.seats(), 2 * match.map().seats());
    registry.assign_shard(*second, 0);
    registry.set_state(*second, HostedState::gone);
    EXPECT_EQ(registry.seats(), match.map().seats());
    EXPECT_EQ(registry.live_count(), 1);
}

TEST_F(Registry, AMatchThatComesBackWaitsForItsOldCopyToLeave) {
    std::future<bool> is_added;
    {
        const MatchLock leaving = run({1});
        registry.set_state(*leaving, HostedState::frozen);
        registry.set_state(*leaving, HostedState::moving);
        is_added = std::async(std::launch::async, [&] { return bool(registry.add({1})); });
        EXPECT_EQ(is_added.wait_for(20ms), std::future_status::timeout);
        registry.set_state(*leaving, HostedState::gone);
    }
    EXPECT_TRUE(is_added.get());
}

TEST_F(Registry, AnEndedMatchCannotBeChangedAndIsRemembered) {
    registry.set_state(*run({1}), HostedState::ending);
    EXPECT_FALSE(registry.lock({1}));
    EXPECT_TRUE(registry.live().empty());
    registry.retire(match);
    EXPECT_EQ(registry.seats(), 0);
    EXPECT_TRUE(registry.page({}, 10).empty());
    EXPECT_EQ(registry.summary({1})->map.get(), &match.map());
}

}  // namespace
}  // namespace tactus::detail
