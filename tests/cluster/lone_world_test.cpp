// A lone host's persistent worlds through full disks, lost databases, reloads and patches.
#include "cluster/world_fixture.hpp"
#include "support/small_disk.hpp"

namespace tactus::detail {
namespace {

using LoneWorld = WorldTest;

TEST_F(LoneWorld, AStopOnAFullDiskKeepsTheWorldAndSaysWhatWasLost) {
    const SmallDisk disk(rig.folder.path() / "data");
    if (!disk) {
        GTEST_SKIP() << "this process may not mount a file system";
    }
    Member& host = rig.add_lone_host();
    const Made world = create(host, "world", 1);
    const Made match = create(host, "beat");
    disk.fill();
    ASSERT_TRUE(comes_true([&] {
        disk.fill();
        return host.metric("tactus_checkpoint_failures_total") > 0 &&
               host.metric("tactus_world_copy_failures_total") > 0 &&
               host.metric("tactus_history_database_up") == 0;
    }));
    const std::string file = "data/checkpoints/" + world.id + ".checkpoint";
    const std::string last_good = rig.folder.read(file);

    EXPECT_EQ(stop(host, SIGTERM), 1);
    EXPECT_TRUE(mentions(host.log(), world.id + ": the world could not be saved"));
    EXPECT_TRUE(
        mentions(host.log(), match.id + ": neither the database nor the spool took its result"));
    EXPECT_EQ(host.log().find("are in the spool"), std::string::npos);
    EXPECT_EQ(rig.folder.read(file), last_good);

    disk.free();
    host.restart();
    EXPECT_EQ(host.get(world.path)["seats_taken"], 1);
    EXPECT_EQ(outbox(host, world, "result").size(), 0U);
}

TEST_F(LoneWorld, WithATruncatedDatabaseTheHostIsNotReadyUntilItIsReplaced) {
    Member& host = rig.add_lone_host();
    const Made world = create(host, "world", 1);
    ASSERT_EQ(stop(host, SIGTERM), 0);
    std::filesystem::resize_file(rig.folder.path() / "data/history.db", 5000);
    host.restart();
    const ApiAnswer ready = host.call("GET", "/readyz");
    EXPECT_EQ(ready.status, 503);
    EXPECT_TRUE(mentions(ready.json.dump(), "history.db"));
    EXPECT_EQ(host.call("POST", "/v1/matches", {{"map", "town"}}).status, 503);

    stop(host, SIGTERM);
    std::filesystem::remove(rig.folder.path() / "data/history.db");
    host.restart();
    EXPECT_EQ(host.call("GET", "/readyz").status, 200);
    EXPECT_EQ(host.get(world.path)["seats_taken"], 1);
}

TEST_F(LoneWorld, StartedBeforeItsDatabaseTheHostResumesItsWorldOnceThatIsUp) {
    Member& host = rig.add_lone_host(on_postgres());
    const Made world = create(host, "world");
    Adventurer& bob = heroes.join(
        host.post(world.path + "/tickets", {{"player", "bob"}, {"data", {{"gold", 9}}}})["ticket"]);
    ASSERT_TRUE(heroes.wait_until([&] { return bob.gold() == 9; }));
    rig.postgres.kill();
    EXPECT_EQ(stop(host, SIGTERM), 0);
    host.restart();
    EXPECT_EQ(host.call("GET", "/readyz").status, 503);
    EXPECT_EQ(host.call("POST", "/v1/matches", {{"map", "world"}}).status, 503);

    rig.postgres.start();
    ASSERT_TRUE(comes_true([&] { return host.call("GET", "/readyz").status == 200; }));
    EXPECT_TRUE(heroes.wait_until([&] { return bob.gold() == 9; }));
    send_through_portal(host, create(host, "town"));
    EXPECT_EQ(host.get(world.path)["seats_taken"], 2);
}

TEST_F(LoneWorld, WithoutItsCheckpointsOrItsDatabaseTheHostMakesNoSecondWorld) {
    Member& host = rig.add_lone_host(on_postgres());
    const Made world = create(host, "world");
    stop(host, SIGTERM);
    std::filesystem::remove_all(rig.folder.path() / "data/checkpoints");
    rig.postgres.kill();
    host.restart();
    EXPECT_EQ(host.call("POST", "/v1/matches", {{"map", "world"}}).status, 503);
    EXPECT_EQ(host.call("POST", "/v1/matches", {{"map", "beat"}}).status, 201);
    rig.postgres.start();
    EXPECT_TRUE(comes_true([&] { return runs(host, world); }));
}

TEST_F(LoneWorld, APatchThatOneWorldRefusesMigratesNoOther) {
    Member& host = rig.add_lone_host();
    const Made mint = create(host, "mint");
    create(host, "world");
    stop(host, SIGTERM);
    const std::string map = rig.folder.read("maps/world.toml");
    rig.folder.write("maps/world.toml", "game = 'mint'\nempty_timeout_s = 0\n");
    set_patched(true);
    EXPECT_TRUE(
        mentions(failure_of<std::runtime_error>([&] { host.restart(); }), "cannot be restored"));

    rig.folder.write("maps/world.toml", map);
    set_patched(false);
    host.restart();
    EXPECT_TRUE(runs(host, mint));
}

TEST_F(LoneWorld, ADatabaseFromABackupDoesNotTurnItsPlayersAway) {
    Member& host = rig.add_lone_host();
    const Made world = create(host, "world", 1);
    Adventurer& ann = heroes.join(world.tickets[0]);
    ASSERT_TRUE(heroes.wait_until([&] { return ann.gold() == 0; }));
    stop(host, SIGTERM);
    const std::string backup = rig.folder.read("data/history.db");
    for (int restarts = 0; restarts < 2; ++restarts) {
        host.restart();
        ASSERT_TRUE(heroes.play_on(2));
        stop(host, SIGTERM);
    }
    rig.folder.write("data/history.db", backup);
    host.restart();
    EXPECT_EQ(host.get(world.path)["epoch"], 4);
    ASSERT_TRUE(heroes.play_on(2));
    EXPECT_EQ(heroes.playing(), 1);
}

TEST_F(LoneWorld, APortalMakesNoSecondWorldWhileTheFirstWaits) {
    database = on_postgres();
    Member& host = rig.add_lone_host(database);
    const Made world = create(host, "world");
    stop(host, SIGTERM);
    std::filesystem::remove_all(rig.folder.path() / "data/checkpoints");
    const std::string map = rig.folder.read("maps/world.toml");
    rig.folder.write("maps/world.toml", "game = 'mint'\nempty_timeout_s = 0\n");
    host.restart();
    EXPECT_NE(why_waiting(host, world), "");
    EXPECT_EQ(host.get("/v1/matches")["matches"].at(0)["id"], world.id);
    EXPECT_EQ(host.call("POST", world.path + "/tickets", {{"player", "bob"}}).status, 503);

    // The world is tried again only after a while, and until then it is still the map's one world.
    rig.folder.write("maps/world.toml", map);
    host.post("/v1/reload");
    send_through_portal(host, create(host, "town"));
    EXPECT_EQ(host.get(world.path)["seats_taken"], 1);
    EXPECT_EQ(host.get("/v1/matches")["matches"].size(), 2U);
}

TEST_F(LoneWorld, AReloadDoesNotMakeAnOverflowMatchEndless) {
    rig.folder.write("maps/world.toml",
                     "game = 'realm'\nmax_players = 1\nempty_timeout_s = 0\n[level]\nmarkers = "
                     "[{type = 'spawn', at = [0, 0, 0]}]\n");
    Member& host = rig.add_lone_host();
    const Made world = create(host, "world", 1);
    send_through_portal(host, create(host, "town"));
    ASSERT_EQ(host.get("/v1/matches")["matches"].size(), 3U);
    const std::string overflow = host.get("/v1/players/ann")["seats"][0]["match"]["id"];
    host.post("/v1/reload");
    // Only a match that is not persistent takes a timeout from a reload.
    rig.folder.write("maps/world.toml",
                     "game = 'realm'\nmax_players = 1\nempty_timeout_s = 1\n[level]\nmarkers = "
                     "[{type = 'spawn', at = [0, 0, 0]}]\n");
    host.post(world.path + "/kick", {{"player", "p0"}});
    host.post("/v1/reload");
    host.post("/v1/matches/" + overflow + "/kick", {{"player", "ann"}});
    EXPECT_TRUE(
        comes_true([&] { return host.get("/v1/matches/" + overflow)["status"] == "ended"; }));
    EXPECT_TRUE(runs(host, world));

    stop(host, SIGTERM);
    host.restart();
    std::this_thread::sleep_for(1500ms);
    EXPECT_TRUE(runs(host, world));
}

TEST_F(LoneWorld, AReloadDoesNotMakeARunningMatchPersistent) {
    rig.folder.write("maps/beat.toml", "game = 'metronome'\nempty_timeout_s = 1\n");
    Member& host = rig.add_lone_host();
    const Made match = create(host, "beat", 1);
    rig.folder.write("maps/beat.toml", "game = 'metronome'\nempty_timeout_s = 0\n");
    host.post("/v1/reload");
    host.post(match.path + "/kick", {{"player", "p0"}});
    host.post("/v1/drain");
    EXPECT_EQ(host.process().status(), 0);
}

TEST_F(LoneWorld, APatchIsTriedDryAndThenMigratesTheWorldAndKeepsTheCopyFromBefore) {
    Member& host = rig.add_lone_host();
    const Made world = create(host, "mint");
    ASSERT_TRUE(bank(host, world));
    stop(host, SIGTERM);
    EXPECT_TRUE(mentions(worlds({"check"}).out, "would be restored as it is"));
    set_patched(true);
    const Output dry_run = worlds({"check"});
    EXPECT_EQ(dry_run.status, 0);
    EXPECT_TRUE(mentions(dry_run.out, "audits"));
    EXPECT_EQ(copies(world, "before_migration").size(), 0U);

    host.restart();
    expect_each_coin_banked_once(host, world);
    EXPECT_EQ(copies(world, "before_migration").size(), 1U);

    set_patched(false);
    const Output back = worlds({"check", "mint", "--json"});
    EXPECT_EQ(back.status, 1);
    EXPECT_EQ(Json::parse(back.out)["worlds"][0]["fits"], false);
}

}  // namespace
}  // namespace tactus::detail
