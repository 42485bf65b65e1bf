// What a join, a match's own options and an instruction's key come through: moves, crashes, reloads
// and outages.
#include <tactus/control/http/client.hpp>
#include <tactus/replay/replayer.hpp>

#include "cluster/join_fixture.hpp"

namespace tactus::detail {
namespace {

class JoinFailures : public JoinTest {
protected:
    JoinFailures() : JoinTest(1s, "checkpoint_ms = 200") {}

    /// The same instruction each time. It echoes the pitch.
    static Json sample_once(const Member& api, const Json& match) {
        const ApiAnswer answer = api.call("POST", path_of(match) + "/commands",
                                          {{"type", "sample"}}, {{"Idempotency-Key", "once"}});
        EXPECT_EQ(answer.status, 202) << answer.json;
        return answer.json;
    }

    /// Ends a run of echoes, so that a missing or an extra one shows.
    static std::vector<int> echoes_until_now(const Member& api, const Json& match,
                                             std::size_t count) {
        api.post(path_of(match) + "/commands", {{"type", "sample"}});
        api.post(path_of(match) + "/commands", {{"type", "echo"}, {"data", {{"value", -1}}}});
        return echoes(api, match, count);
    }

    const Json own{{"tags", {"cup"}}, {"seed", 7}, {"rules", {{"pitch", 880}}}};
    const Json exclusive{{"exclusive", true}};
};

TEST_F(JoinFailures, OptionsKeysAndSeatsComeThroughAReloadMovesAndACrash) {
    const Member& first = rig.add_host({"--shards", "2"});
    const Member& api = rig.add_coordinator();
    const Json match = join(201, api, party("four", {"ann"}, own));
    BeatCounter& ann = listeners.join(match["tickets"][0]["ticket"]);
    ASSERT_TRUE(listeners.play_on(2));
    const Json answer = sample_once(api, match);

    Member& second = rig.add_host();
    rig.folder.write("maps/four.toml",
                     "game = 'metronome'\nmax_players = 4\n[rules]\nvolume = 1\n");
    api.post("/v1/reload");
    api.post(path_of(match) + "/move", {{"shard", 1 - match["shard"].get<int>()}});
    api.post(path_of(match) + "/move", {{"host", second.udp()}});
    EXPECT_EQ(sample_once(api, match), answer);
    EXPECT_EQ(join(200, api, party("four", {"bob"}, own))["id"], match["id"]);
    ASSERT_TRUE(listeners.play_on(2));

    rig.wait_out_grace(lease);
    first.post("/v1/cordon");
    second.kill();
    EXPECT_TRUE(mentions(join(503, api, party("four", {"bob"}, own)).dump(), "between hosts"));
    EXPECT_TRUE(
        mentions(join(503, api, party("beat", {"bob"}, exclusive)).dump(), "between hosts"));
    first.post("/v1/cordon", {{"cordoned", false}});
    ASSERT_TRUE(moves_to(api, made_from(match), first));
    join(409, api, party("beat", {"bob"}, exclusive));
    EXPECT_EQ(sample_once(api, match), answer);
    const Json recovered = join(200, api, party("four", {"bob", "cy"}, own));
    EXPECT_EQ(recovered["seats_taken"], 3);
    for (const auto& [name, value] : own.items()) {
        EXPECT_EQ(recovered[name], value);
    }
    EXPECT_EQ(echoes_until_now(api, match, 3), (std::vector{880, 880, -1}));
    ASSERT_TRUE(listeners.play_on());
    const metronome::Rules rules =
        listeners.between_frames([&] { return ann.client.scene()->rules(); });
    EXPECT_EQ(rules.pitch, 880);
    EXPECT_EQ(rules.volume, 5);

    api.call("DELETE", path_of(match));
    Json last;
    ASSERT_TRUE(comes_true([&] {
        last = api.get(path_of(match) + "/recordings")["recordings"].back();
        return last["epoch"] == 3 && last["growing"] == false;
    }));
    HttpClient client(api.url(), rig.keys.api, test_patience);
    const Recording recording(last["name"],
                              client.request("GET", last["url"].get<std::string>()).body);
    Replayer replayer(recording, game_type<metronome::Metronome>());
    while (replayer.advance()) {
    }
    EXPECT_FALSE(replayer.mismatch());
    EXPECT_EQ(static_cast<const metronome::Rules*>(replayer.world().map().rules())->pitch, 880);
}

TEST_F(JoinFailures, AWorldKeepsItsOptionsAndKeysOnAnEditedMapAndInANewDatabase) {
    Member& host = rig.add_lone_host();
    const Json world = join(201, host, party("hub", {"ann"}, own));
    const Json answer = sample_once(host, world);
    host.process().signal(SIGTERM);
    ASSERT_EQ(host.process().status(), 0);
    std::filesystem::remove(rig.folder.path() / "data/history.db");
    rig.folder.write("maps/hub.toml",
                     "game = 'metronome'\nmax_players = 2\nempty_timeout_s = 0\n[rules]\npitch = "
                     "30\nvolume = 1\n");
    host.restart();

    EXPECT_EQ(sample_once(host, world), answer);
    EXPECT_EQ(host.get("/v1/history?tag=cup")["matches"].size(), 1U);
    join(409, host, party("four", {"ann"}, exclusive));
    const Json again = join(200, host, party("hub", {"bob"}, {{"tags", {"cup"}}}));
    EXPECT_EQ(again["id"], world["id"]);
    BeatCounter& bob = listeners.join(again["tickets"][0]["ticket"]);
    ASSERT_TRUE(listeners.play_on(2));
    const metronome::Rules rules =
        listeners.between_frames([&] { return bob.client.scene()->rules(); });
    EXPECT_EQ(rules.pitch, 880);
    EXPECT_EQ(rules.volume, 1);
}

TEST_F(JoinFailures, WithoutRedisPartiesStillJoinButNoSeatIsCalledExclusive) {
    const Member& first = rig.add_host();
    const Member& second = rig.add_host();
    const Member& api = rig.add_coordinator();
    const Json match = join(201, first, party("four", {"ann"}));
    const Json ann_elsewhere = party("beat", {"ann"}, exclusive);

    rig.redis.run({"FLUSHALL"});
    int status = 0;
    ASSERT_TRUE(comes_true([&] {
        status = second.call("POST", "/v1/matches", ann_elsewhere).status;
        return status != 503;
    }));
    EXPECT_EQ(status, 409);

    api.get("/v1/hosts");
    rig.redis.kill();
    EXPECT_EQ(join(200, api, party("four", {"bob"}))["id"], match["id"]);
    join(201, api, party("four", {"cy", "di", "ed"}));
    EXPECT_TRUE(mentions(join(503, api, party("four", {"flo"}, exclusive)).dump(), "Redis"));
}

TEST_F(JoinFailures, ASeatThatAQuickFailoverOfRedisLostIsStillExclusive) {
    const Member& first = rig.add_host();
    const Member& second = rig.add_host();
    join(201, first, party("four", {"ann"}));

    // All that a host sees of it: the leases are there, and the connections are not.
    rig.redis.run({"DEL", "tactus:seat:ann"});
    rig.redis.run({"CLIENT", "KILL", "TYPE", "normal"});
    int status = 0;
    ASSERT_TRUE(comes_true([&] {
        status = second.call("POST", "/v1/matches", party("beat", {"ann"}, exclusive)).status;
        return status != 503;
    }));
    EXPECT_EQ(status, 409);
}

}  // namespace
}  // namespace tactus::detail
