// A cluster's persistent worlds through stops, outages and patches.
#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/store.hpp>

#include "cluster/world_fixture.hpp"

namespace tactus::detail {
namespace {

class ClusterWorld : public WorldTest {
protected:
    ClusterWorld() { database = on_postgres(); }

    void empty_redis() {
        rig.redis.kill();
        rig.redis.start();
    }

    Member& coordinator = rig.add_coordinator();
};

TEST_F(ClusterWorld, SigintSavesItAndItsPlayersComeBackByThemselves) {
    Member& host = rig.add_host();
    const Made world = create(coordinator, "world");
    Adventurer& ann = heroes.join(coordinator.post(
        world.path + "/tickets", {{"player", "ann"}, {"data", {{"gold", 7}}}})["ticket"]);
    ASSERT_TRUE(heroes.wait_until([&] { return ann.gold() == 7; }));
    EXPECT_EQ(stop(host, SIGINT), 0);
    EXPECT_TRUE(heroes.wait_until([&] { return ann.client.state() == ClientState::reconnecting; }));
    EXPECT_EQ(copies(world, "stop").size(), 1U);
    empty_redis();
    host.restart();
    EXPECT_TRUE(heroes.wait_until([&] { return ann.gold() == 7; }));
}

TEST_F(ClusterWorld, ItOutlivesARestartOfEverything) {
    Member& host = rig.add_host();
    const Made world = create(coordinator, "mint");
    ASSERT_TRUE(bank(coordinator, world));
    order_banking(coordinator, world);
    host.kill();
    coordinator.kill();
    rig.postgres.kill();
    empty_redis();
    rig.postgres.start();
    coordinator.restart();
    host.restart();
    expect_each_coin_banked_once(coordinator, world);
}

TEST_F(ClusterWorld, ItWaitsForAHostAfterOtherMatchesAreGivenUpAndEndsOnlyByRequest) {
    Member& host = rig.add_host();
    const Made world = create(coordinator, "mint");
    const Made unwanted = create(coordinator, "mint");
    const Made match = create(coordinator, "beat");
    host.kill();
    ASSERT_TRUE(comes_true([&] { return coordinator.get(match.path)["status"] == "crashed"; }));
    EXPECT_TRUE(mentions(why_waiting(coordinator, world), "no host can take it"));
    EXPECT_TRUE(
        mentions(coordinator.call("POST", world.path + "/tickets", {{"player", "ann"}}).json.dump(),
                 "the world waits"));
    EXPECT_EQ(coordinator.call("DELETE", unwanted.path).json["status"], "ended");

    host.restart();
    expect_each_coin_banked_once(coordinator, world);
    EXPECT_EQ(why_waiting(coordinator, world), "");
    EXPECT_EQ(host.metric("tactus_matches"), 1);
}

TEST_F(ClusterWorld, ItsCheckpointOutlastsALongOutageOfTheDatabase) {
    Member& host = rig.add_host();
    const Made world = create(coordinator, "mint");
    rig.postgres.kill();
    const int tag = order_banking(host, world);
    host.kill();
    EXPECT_GT(rig.redis.run({"TTL", "tactus:match:" + world.id}).number, 24 * 3600);
    rig.postgres.start();
    host.restart();
    expect_each_coin_banked_once(coordinator, world);
    EXPECT_EQ(outbox(coordinator, world, "banked").at(0).at("tag"), tag);
}

TEST_F(ClusterWorld, AMessageThatNoCopyHasIsNotSpooledToBeDeliveredLater) {
    Member& host = rig.add_host();
    const Made world = create(coordinator, "mint");
    ASSERT_TRUE(bank(coordinator, world));
    rig.postgres.kill();
    order_banking(host, world);
    ASSERT_TRUE(comes_true([&] {
        return host.metric("tactus_history_messages_held") > 0 &&
               host.metric("tactus_world_copy_failures_total") > 2;
    }));
    host.kill();
    empty_redis();
    rig.postgres.start();
    host.restart();
    expect_each_coin_banked_once(coordinator, world);
}

TEST_F(ClusterWorld, ATravellerIsInItEvenIfRedisAndItsHostAreLostAtOnce) {
    Member& host = rig.add_host();
    const Made world = create(coordinator, "world");
    Adventurer& ann = send_through_portal(coordinator, create(coordinator, "town"));
    host.kill();
    empty_redis();
    host.restart();
    ASSERT_TRUE(comes_true([&] { return runs(coordinator, world); }));
    ASSERT_TRUE(heroes.play_on());
    EXPECT_TRUE(heroes.wait_until([&] { return ann.gold() == 70; }));
}

TEST_F(ClusterWorld, ARollingUpgradeMovesItToTheNewBuildAndAnOldHostNeverTakesItBack) {
    Member& old_host = rig.add_host();
    const Made world = create(coordinator, "mint");
    ASSERT_TRUE(bank(coordinator, world));
    set_patched(true);
    Member& new_host = rig.add_host();
    EXPECT_EQ(stop(old_host, SIGTERM), 0);
    EXPECT_TRUE(runs(new_host, world));
    EXPECT_EQ(copies(world, "before_migration").size(), 1U);

    set_patched(false);
    old_host.restart();
    new_host.kill();
    ASSERT_TRUE(comes_true([&] { return !why_waiting(coordinator, world).empty(); }));
    EXPECT_EQ(old_host.metric("tactus_matches"), 0);
    set_patched(true);
    new_host.restart();
    expect_each_coin_banked_once(coordinator, world);
}

TEST_F(ClusterWorld, APatchThatCrashesInItsMigrationKillsTwoHostsAndNoMore) {
    Member& host = rig.add_host();
    const Made world = create(coordinator, "mint");
    ASSERT_TRUE(bank(coordinator, world));
    stop(host, SIGINT);
    set_patched(true);
    rig.folder.write("bad-patch", "");
    for (int crashes = 0; crashes < 2; ++crashes) {
        // It may die before it is seen to be ready.
        failure_of<std::runtime_error>([&] { host.restart(); });
        EXPECT_GT(host.process().status(), 0);
    }
    host.restart();
    ASSERT_TRUE(comes_true(
        [&] { return why_waiting(coordinator, world).starts_with("two hosts have died"); }));

    host.kill();
    set_patched(false);
    host.restart();
    expect_each_coin_banked_once(coordinator, world);
}

TEST_F(ClusterWorld, ItGoesOnFromItsCheckpointWhenItsHostAndItsRowsAreLost) {
    Member& host = rig.add_host();
    const Made world = create(coordinator, "world", 2);
    stop(host, SIGINT);
    HistoryStore history(rig.postgres.url());
    history.connections().borrow()->run_script("TRUNCATE matches, worlds, world_copies");
    host.restart();
    ASSERT_TRUE(comes_true([&] { return runs(coordinator, world); }));
    EXPECT_EQ(coordinator.get(world.path)["seats_taken"], 2);
}

TEST_F(ClusterWorld, OneThatCrashesHostsWaitsUntilAnOperatorGoesBack) {
    rig.folder.write("maps/endless.toml", "game = 'metronome'\nempty_timeout_s = 0\n");
    Member& host = rig.add_host();
    const Made world = create(coordinator, "endless");
    coordinator.post(world.path + "/commands",
                     {{"type", "fault"}, {"data", {{"crashes", true}, {"after_steps", 30}}}});
    for (int crashes = 0; crashes < 2; ++crashes) {
        EXPECT_GT(host.process().status(), 0);
        host.restart();
    }
    ASSERT_TRUE(
        comes_true([&] { return why_waiting(coordinator, world).starts_with("quarantined"); }));
    ASSERT_EQ(worlds({"restore", world.id, "--copy", "1"}).status, 0);
    ASSERT_TRUE(comes_true([&] { return runs(coordinator, world); }));

    host.kill();
    host.restart();
    EXPECT_TRUE(comes_true([&] { return runs(coordinator, world); }));
}

}  // namespace
}  // namespace tactus::detail
