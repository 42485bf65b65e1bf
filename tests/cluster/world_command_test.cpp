// `tactus worlds`, against hosts that are running.
#include "cluster/world_fixture.hpp"

namespace tactus::detail {
namespace {

class WorldCommand : public WorldTest {
protected:
    std::string oldest_periodic(const Made& world) const {
        return copies(world, "periodic").back().at("copy").dump();
    }
};

TEST_F(WorldCommand, GoesBackToACopyAndThePlayersStay) {
    Member& host = rig.add_lone_host();
    const Made world = create(host, "world");
    Adventurer& ann = heroes.join(
        host.post(world.path + "/tickets", {{"player", "ann"}, {"data", {{"gold", 7}}}})["ticket"]);
    ASSERT_TRUE(heroes.wait_until([&] { return ann.gold() == 7; }));
    stop(host, SIGTERM);
    host.restart();
    host.post(world.path + "/commands",
              {{"type", "grant"}, {"data", {{"seat", 0}, {"gold", 100}}}});
    ASSERT_TRUE(heroes.wait_until([&] { return ann.gold() == 107; }));

    const Output restored =
        worlds({"restore", "world", "--copy", copies(world, "stop").at(0).at("copy").dump()});
    EXPECT_EQ(restored.status, 0) << restored.err;
    EXPECT_TRUE(heroes.wait_until([&] { return ann.gold() == 7; }));
    EXPECT_EQ(copies(world, "before_restore").size(), 1U);
}

TEST_F(WorldCommand, GoesBackPastADeliveredMessageOnlyByForceAndThenReusesNoKey) {
    database = on_postgres();
    const Member& coordinator = rig.add_coordinator();
    rig.add_host();
    const Made world = create(coordinator, "mint");
    ASSERT_TRUE(bank(coordinator, world));
    const std::size_t delivered = outbox(coordinator, world, "banked").size();
    const std::string first = oldest_periodic(world);
    ASSERT_EQ(worlds({"export", world.id, "--copy", first, "-o", "old.json"}).status, 0);
    for (const Words& words :
         {Words{"restore", world.id, "--copy", first}, Words{"import", "old.json"}}) {
        const Output refused = worlds(words);
        EXPECT_EQ(refused.status, 2);
        EXPECT_TRUE(mentions(refused.err, "has delivered outbox messages"));
    }
    EXPECT_EQ(coordinator.get(world.path)["epoch"], 1);

    ASSERT_EQ(worlds({"restore", world.id, "--copy", first, "--force"}).status, 0);
    ASSERT_TRUE(comes_true(
        [&] { return runs(coordinator, world) && coordinator.get(world.path)["epoch"] == 3; }));
    const int tag = order_banking(coordinator, world);
    ASSERT_TRUE(
        comes_true([&] { return outbox(coordinator, world, "banked").back().at("tag") == tag; }));
    EXPECT_EQ(outbox(coordinator, world, "banked").at(delivered).at("from"), 0);
}

TEST_F(WorldCommand, ImportsAnExportIntoAnotherDatabaseAndAfterTheWorldHasEnded) {
    Member& host = rig.add_lone_host();
    const Made world = create(host, "world", 3);
    stop(host, SIGTERM);
    rig.folder.write("world.json", worlds({"export", "world"}).out);
    std::filesystem::remove_all(rig.folder.path() / "data");
    ASSERT_EQ(worlds({"import", "world.json"}).status, 0);
    host.restart();
    EXPECT_EQ(host.get(world.path)["seats_taken"], 3);

    ASSERT_EQ(worlds({"end", world.id}).status, 0);
    ASSERT_TRUE(comes_true([&] { return host.metric("tactus_matches") == 0; }));
    EXPECT_EQ(outbox(host, world, "result").at(0).at("status"), "ended");
    EXPECT_TRUE(mentions(worlds({"restore", world.id, "--copy", "1"}).err, "has ended"));
    const std::string id = Json::parse(worlds({"import", "world.json", "--json"}).out).at("id");
    EXPECT_NE(id, world.id);
    EXPECT_TRUE(comes_true([&] { return runs(host, {id, "/v1/matches/" + id}); }));
    EXPECT_EQ(Json::parse(worlds({"list", "--json"}).out)["worlds"].size(), 1U);
    EXPECT_TRUE(mentions(worlds({"list", "--all"}).out, world.id + "  world  ended"));
}

TEST_F(WorldCommand, AWorldThatWasPlayedElsewhereReplacesThisOneOnlyByForceAndReusesNoKey) {
    Member& host = rig.add_lone_host();
    const Made world = create(host, "mint");
    ASSERT_EQ(worlds({"export", "mint", "-o", "first.json"}).status, 0);
    ASSERT_TRUE(bank(host, world));
    const Json first_key = host.get("/v1/outbox")["messages"][0].at("key");
    stop(host, SIGTERM);
    const std::filesystem::path data = rig.folder.path() / "data";
    std::filesystem::rename(data, rig.folder.path() / "live");

    ASSERT_EQ(worlds({"import", "first.json"}).status, 0);
    host.restart();
    ASSERT_TRUE(bank(host, world));
    EXPECT_NE(host.get("/v1/outbox")["messages"][0].at("key"), first_key);
    stop(host, SIGTERM);
    ASSERT_EQ(worlds({"export", "mint", "-o", "elsewhere.json"}).status, 0);

    std::filesystem::remove_all(data);
    std::filesystem::rename(rig.folder.path() / "live", data);
    EXPECT_TRUE(mentions(worlds({"import", "elsewhere.json"}).err, "from another database"));
    ASSERT_EQ(worlds({"export", "mint", "-o", "latest.json"}).status, 0);
    EXPECT_EQ(worlds({"import", "latest.json"}).status, 0);
    EXPECT_EQ(worlds({"import", "elsewhere.json", "--force"}).status, 0);
}

TEST_F(WorldCommand, GoesBackInADatabaseFromABackupThoughTheCheckpointHasALaterEpoch) {
    Member& host = rig.add_lone_host();
    const Made world = create(host, "world", 1);
    stop(host, SIGTERM);
    const std::string backup = rig.folder.read("data/history.db");
    for (const char* player : {"bob", "cy"}) {
        host.restart();
        host.post(world.path + "/tickets", {{"player", player}});
        stop(host, SIGTERM);
    }
    rig.folder.write("data/history.db", backup);
    const std::string copy = copies(world, "stop").at(0).at("copy").dump();
    ASSERT_EQ(worlds({"restore", "world", "--copy", copy}).status, 0);
    host.restart();
    EXPECT_EQ(host.get(world.path)["seats_taken"], 1);
    EXPECT_EQ(host.get(world.path)["epoch"], 4);
}

TEST_F(WorldCommand, HandsALoneHostsWorldToACluster) {
    database = on_postgres();
    Member& host = rig.add_lone_host(database);
    const Made world = create(host, "mint");
    ASSERT_TRUE(bank(host, world));
    stop(host, SIGTERM);
    const std::string copy = copies(world, "stop").at(0).at("copy").dump();
    ASSERT_EQ(worlds({"restore", "mint", "--copy", copy, "--any-host"}).status, 0);
    const Member& coordinator = rig.add_coordinator();
    rig.add_host();
    expect_each_coin_banked_once(coordinator, world);
}

TEST_F(WorldCommand, HandsAWorldToAHostThatHasLostItsDataFolder) {
    database = on_postgres();
    Member& host = rig.add_lone_host(database);
    const Made world = create(host, "mint");
    ASSERT_TRUE(bank(host, world));
    host.kill();
    std::filesystem::remove_all(rig.folder.path() / "data");
    host.restart();
    const Json latest = Json::parse(worlds({"list", world.id, "--json"}).out)["copies"][0]["copy"];
    ASSERT_EQ(worlds({"restore", world.id, "--copy", latest.dump()}).status, 0);
    expect_each_coin_banked_once(host, world);
}

TEST_F(WorldCommand, NamesTheCauseOfBadInput) {
    EXPECT_TRUE(mentions(worlds({"list"}).err, "no server has used the folder data"));
    const Member& host = rig.add_lone_host();
    const Made world = create(host, "mint");
    create(host, "mint");
    rig.folder.write("cut.json", worlds({"export", world.id}).out.substr(0, 100));
    const std::vector<std::pair<Words, std::string>> cases{
        {{"export", "nowhere"}, "has no world \"nowhere\""},
        {{"export", "mint"}, "has 2 worlds"},
        {{"restore", world.id, "--copy", "999"}, "has no copy 999"},
        {{"import", "absent.json"}, "absent.json"},
        {{"import", "cut.json"}, "cut.json: "}};
    for (const auto& [words, cause] : cases) {
        const Output output = worlds(words);
        EXPECT_EQ(output.status, 2);
        EXPECT_TRUE(mentions(output.err, cause));
    }
}

}  // namespace
}  // namespace tactus::detail
