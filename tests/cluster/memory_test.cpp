// Real hosts at their memory limits.
#include <fstream>

#include "cluster/pressure.hpp"

namespace tactus::detail {
namespace {

/// Makes matches until one is refused for want of memory, and gives their paths.
Words fill(const Member& api, const std::string& map, std::string_view limit) {
    Words made;
    ApiAnswer answer;
    while (made.size() < 200 && (answer = create(api, map)).status == 201) {
        made.push_back(path_of(answer));
    }
    EXPECT_EQ(answer.status, 503);
    EXPECT_TRUE(mentions(answer.json.dump(), "memory"));
    EXPECT_TRUE(mentions(answer.json.dump(), limit));
    return made;
}

TEST(Memory, UnderAnAddressSpaceLimitAHostRefusesAndLaterReusesWhatWasFreed) {
    const WorkFolder scripts;
    ClusterRig rig(one_shard, wrapper(scripts, "ulimit -v 1740800"));
    Member& host = rig.add_lone_host();
    const Words made = fill(host, "realm", "(ulimit -v) of 1700.0 MiB");
    ASSERT_GE(made.size(), 8U);
    EXPECT_EQ(host.get("/v1/hosts")["hosts"][0]["memory"]["limit_bytes"], 1740800 * 1024);
    EXPECT_EQ(host.metric("tactus_memory_limit_bytes"), 1740800 * 1024);
    EXPECT_EQ(host.call("POST", made[0] + "/tickets", {{"player", "ann"}}).status, 201);
    EXPECT_EQ(host.call("DELETE", made[1]).status, 200);
    EXPECT_EQ(host.call("DELETE", made[2]).status, 200);
    EXPECT_TRUE(comes_true([&] { return create(host, "realm").status == 201; }));
    EXPECT_FALSE(host.process().has_ended()) << host.log();
}

double resident_mib(const Member& host) {
    return host.metric("process_resident_memory_bytes") / (1 << 20);
}

std::int64_t page_faults_of_shard(Member& host) {
    for (const auto& task : std::filesystem::directory_iterator(
             "/proc/" + std::to_string(host.process().pid()) + "/task")) {
        std::ifstream stat(task.path() / "stat");
        const Words fields{std::istream_iterator<std::string>(stat), {}};
        if (fields.size() > 9 && fields[1] == "(shard-0)") {
            return std::stoll(fields[9]);
        }
    }
    throw std::runtime_error("the host has no shard");
}

TEST(Memory, EmptyWorldsTakeLittleAndGiveItBackWhenTheyEnd) {
    ClusterRig rig(one_shard);
    Member& host = rig.add_lone_host();
    const double before = resident_mib(host);
    Words made(30);
    std::ranges::generate(made, [&] { return path_of(create(host, "realm")); });
    EXPECT_LT((resident_mib(host) - before) / 30, 10);
    for (const std::string& path : made) {
        ASSERT_EQ(host.call("DELETE", path).status, 200);
    }
    const auto is_given_back = [&] { return resident_mib(host) - before < 64; };
    EXPECT_TRUE(comes_true(is_given_back) || comes_true(is_given_back))
        << resident_mib(host) - before;
}

TEST(Memory, AWorldsPagesAreThereBeforeItsPlayersAre) {
    ClusterRig rig(one_shard);
    Member& host = rig.add_lone_host();
    const auto play = [&](const std::string& players) {
        Child bots(rig.folder,
                   {"loadgen", "--url", host.url(), "--map", "realm", "--matches", "1", "--players",
                    players, "--seconds", "3"},
                   rig.variables());
        EXPECT_EQ(bots.status(), 0) << bots.err();
    };
    // The first match also brings in the shard's own code and buffers.
    play("100");
    const std::int64_t before = page_faults_of_shard(host);
    play("100");
    // Left to come at first use, the pages of 100 players would be over 600.
    EXPECT_LT(page_faults_of_shard(host) - before, 150);
}

TEST(Memory, RecoveryFillsTheSurvivorAndDoesNotKillIt) {
    const WorkFolder scripts;
    ClusterRig rig(one_shard + "[cluster]\nlease_ms = 1500\n",
                   wrapper(scripts, "[ $1 = serve ] && ulimit -v 1740800"));
    const Member& coordinator = rig.add_coordinator();
    Member& doomed = rig.add_host();
    const Words made = fill(coordinator, "realm", "1700.0 MiB");
    Member& survivor = rig.add_host();
    for (int count = 0; count < 4; ++count) {
        ASSERT_EQ(create(survivor, "realm").status, 201);
    }
    doomed.kill();
    ASSERT_TRUE(comes_true([&] {
        const auto hosts = coordinator.get("/v1/hosts")["hosts"];
        return hosts.size() == 1 && survivor.metric("tactus_recoveries_total") > 0 &&
               coordinator.metric("tactus_matches_orphaned") > 0;
    }));
    EXPECT_TRUE(mentions(create(coordinator, "realm").json.dump(), "memory"));
    EXPECT_FALSE(survivor.process().has_ended()) << survivor.log();
}

TEST(Memory, SpectatorsAndMovesBetweenShardsAreAdmittedToo) {
    ClusterRig rig("maps = 'maps'\n[shards]\ncount = 2\npin = false\n[memory]\nlimit_mib = 400\n");
    rig.folder.write(
        "maps/town.toml",
        "game = 'realm'\nmax_players = 1000\n[spectators]\nmax = 4096\ndelay_s = 600\n");
    const Member& host = rig.add_lone_host();
    const Words made = fill(host, "town", "(memory.limit_mib) of 400.0 MiB");
    ASSERT_FALSE(made.empty());
    const int shard = host.get(made[0])["shard"];
    for (const ApiAnswer& answer : {host.call("POST", made[0] + "/move", {{"shard", 1 - shard}}),
                                    host.call("POST", made[0] + "/spectators")}) {
        EXPECT_EQ(answer.status, 503);
        EXPECT_TRUE(mentions(answer.json.dump(), "no memory"));
    }
    EXPECT_EQ(host.get(made[0])["shard"], shard);
}

TEST(Memory, AMatchThatIsTooLargeLeavesTheRoomForOthers) {
    ClusterRig rig("maps = 'maps'\n" + one_shard + "[memory]\nlimit_mib = 300\n");
    rig.folder.write("maps/duel.toml", "game = 'duel'\n");
    rig.folder.write("maps/town.toml",
                     "game = 'realm'\nmax_players = 1000\n[capacity]\nsign = 20000\n");
    const Member& host = rig.add_lone_host();
    EXPECT_TRUE(mentions(create(host, "town").json.dump(), "no memory"));
    EXPECT_EQ(create(host, "duel").status, 201);
}

TEST(Memory, CheckSaysWhatAMatchOfTheMapTakes) {
    const WorkFolder folder;
    const auto bytes_with = [&](int seats) {
        folder.write("map.toml", "game = 'realm'\nmax_players = " + std::to_string(seats));
        Child check(folder, {"check", "map.toml", "--json"});
        EXPECT_EQ(check.status(), 0) << check.err();
        return nlohmann::json::parse(check.out())["memory"]["match_bytes"].get<std::int64_t>();
    };
    EXPECT_GT(bytes_with(1000), 2 * bytes_with(10));
    Child text(folder, {"check", "map.toml"});
    ASSERT_EQ(text.status(), 0);
    EXPECT_TRUE(mentions(text.out(), "# Memory: a match takes "));
}

}  // namespace
}  // namespace tactus::detail
