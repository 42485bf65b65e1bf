// Live moves between shards and hosts, with real processes and players.
#include <tactus/control/storage/sql/connection.hpp>
#include <tactus/net/io/udp_socket.hpp>
#include <tactus/net/protocol/handshake.hpp>

#include "cluster/fixture.hpp"
#include "support/port.hpp"

namespace tactus::detail {
namespace {

class Migration : public ClusterTest {
protected:
    Migration() : ClusterTest(10s) {}

    void expect_nobody_noticed(int players) {
        ASSERT_TRUE(listeners.play_on());
        EXPECT_EQ(listeners.playing(), players);
        EXPECT_EQ(listeners.count([](const BeatCounter& one) { return one.irregular_beats > 0; }),
                  0);
    }

    Member& coordinator = rig.add_coordinator();
};

TEST_F(Migration, DrainingEightFullMatchesLosesNoPlayerAndNoEvent) {
    Member& old_host = rig.add_host();
    std::vector<Made> matches(8);
    std::ranges::generate(matches, [&] { return fill(coordinator, 64); });
    ASSERT_TRUE(listeners.play_on());

    const Member& new_host = rig.add_host();
    EXPECT_EQ(coordinator.call("POST", "/v1/drain", {{"host", old_host.udp()}}).status, 202);
    EXPECT_EQ(old_host.process().status(), 0);
    expect_nobody_noticed(8 * 64);
    for (const Made& match : matches) {
        Json now = coordinator.get(match.path);
        EXPECT_EQ(now["host"], new_host.udp());
        EXPECT_EQ(now["epoch"], 2);
        EXPECT_EQ(now["players"], 64);
        EXPECT_EQ(coordinator.get(match.path + "/history")["recoveries"], 0);
    }
    for (const Made& match : matches) {
        expect_one_whole_story(coordinator, match);
    }
}

TEST_F(Migration, SigtermDrainsAndAnUnusedTicketFindsTheMatchAfterItsHostHasGone) {
    Member& old_host = rig.add_host();
    const Made match = create(coordinator, "beat", 2);
    listeners.join(match.tickets[0]);
    ASSERT_TRUE(listeners.play_on());
    rig.add_host({"--shards", "2"});
    old_host.process().signal(SIGTERM);
    EXPECT_EQ(old_host.process().status(), 0);

    listeners.join(match.tickets[1]);
    expect_nobody_noticed(2);
    EXPECT_GT(coordinator.metric("tactus_locator_answers_total"), 0);
}

TEST_F(Migration, AMatchMovesBetweenShardsAndHostsAndBackUnnoticed) {
    const Member& first = rig.add_host({"--shards", "2"});
    const Made match = fill(coordinator, 4);
    const Member& second = rig.add_host();
    const std::vector<Json> moves{{{"shard", 1}},
                                  {{"shard", 0}},
                                  {{"host", second.udp()}},
                                  {{"host", first.udp()}},
                                  {{"shard", 1}}};
    for (const Json& move : moves) {
        ASSERT_TRUE(listeners.play_on(3));
        const Json moved = coordinator.post(match.path + "/move", move);
        EXPECT_EQ(moved.at(move.begin().key()), move.front());
    }
    expect_nobody_noticed(4);
    EXPECT_EQ(coordinator.get(match.path)["epoch"], 3);
    expect_one_whole_story(coordinator, match);
}

TEST_F(Migration, UnevenShardsAreEvenedOut) {
    const Member& host = rig.add_host({"--shards", "2"});
    std::vector<Made> matches(3);
    for (Made& match : matches) {
        match = fill(coordinator, 1);
        coordinator.post(match.path + "/move", {{"shard", 0}});
    }
    ASSERT_TRUE(listeners.play_on(1));
    const double moves_before = host.metric("tactus_shard_moves_total");
    for (const Made& match : matches) {
        coordinator.post(match.path + "/commands",
                         {{"type", "fault"}, {"data", {{"burns_us", 2000}}}});
    }
    ASSERT_TRUE(comes_true([&] { return host.metric("tactus_shard_moves_total") > moves_before; }));
    EXPECT_TRUE(std::ranges::any_of(
        matches, [&](const Made& match) { return coordinator.get(match.path)["shard"] == 1; }));
    expect_nobody_noticed(3);
}

TEST_F(Migration, AMoveToAHungHostFailsAndTheMatchStaysEvenWhenThatWakes) {
    const Member& home = rig.add_host();
    const Made match = fill(coordinator, 2);
    Member& hung = rig.add_host();
    ASSERT_TRUE(listeners.play_on());

    hung.process().signal(SIGSTOP);
    const ApiAnswer refused = home.call("POST", match.path + "/move");
    hung.process().signal(SIGCONT);
    EXPECT_EQ(refused.status, 409);
    EXPECT_TRUE(mentions(refused.json.dump(), "did not take the match"));
    hung.get("/readyz");
    expect_nobody_noticed(2);
    EXPECT_EQ(hung.metric("tactus_matches"), 0);
    EXPECT_EQ(coordinator.get(match.path)["epoch"], 1);
    expect_one_whole_story(coordinator, match);
}

TEST_F(Migration, ADrainFreezesNoMatchForAHostThatHasHung) {
    const Member& home = rig.add_host();
    fill(coordinator, 1);
    Member& hung = rig.add_host();
    ASSERT_TRUE(listeners.play_on());

    hung.process().signal(SIGSTOP);
    home.post("/v1/drain");
    EXPECT_TRUE(comes_true([&] { return mentions(home.log(), "did not take the match"); }));
    expect_nobody_noticed(1);
    // An offer would have waited this long for its answer, with the match frozen.
    EXPECT_EQ(listeners.count([](const BeatCounter& one) {
        return one.client.stats().longest_snapshot_gap >= 3s;
    }),
              0);
    hung.process().signal(SIGCONT);
}

TEST_F(Migration, ADrainWaitsForASlowWriteOfHistoryWithTheMatchStillPlaying) {
    Member& old_host = rig.add_host();
    const Made match = fill(coordinator, 1);
    const Member& new_host = rig.add_host();
    ASSERT_TRUE(listeners.play_on());

    // The old host's writer stalls with the match's row locked, as it does on a slow disk.
    const auto database = sql::open_postgres(rig.postgres.url());
    database->run("SET idle_in_transaction_session_timeout = 0");
    database->begin();
    database->run("LOCK TABLE match_events");
    ASSERT_TRUE(comes_true(
        [&] { return !database->run("SELECT 1 FROM pg_locks WHERE NOT granted").rows.empty(); }));
    old_host.post("/v1/drain");
    ASSERT_TRUE(listeners.play_on(15));
    EXPECT_FALSE(mentions(old_host.log(), "did not take the match"));
    database->commit();

    EXPECT_EQ(old_host.process().status(), 0);
    EXPECT_TRUE(moves_to(coordinator, match, new_host));
    expect_nobody_noticed(1);
    expect_one_whole_story(coordinator, match);
}

TEST_F(Migration, ALocatorBoundToEveryAddressAnswersFromTheOneThatWasUsed) {
    int port = 0;
    const Descriptor holder = reserve_port(port);
    const std::string number = std::to_string(port);
    const Child second(rig.folder,
                       {"coordinator", "--redis", rig.redis.url(), "--database", rig.postgres.url(),
                        "--data-dir", "data", "--http", "127.0.0.1:0", "--udp", "0.0.0.0:" + number,
                        "--advertise", "127.0.0.1:" + number},
                       rig.variables(), TACTUS_CLUSTER_SERVER);
    const Address locator = Address::ipv4({127, 0, 0, 2}, port);
    UdpSocket socket;
    std::array<std::uint8_t, max_datagram_bytes> buffer{};
    std::optional<UdpSocket::Received> answer;
    ASSERT_TRUE(comes_true([&] {
        ByteWriter knock(buffer);
        Knock{}.write(knock);
        socket.send(locator, knock.written());
        return (answer = socket.receive(buffer)).has_value();
    })) << second.err();
    EXPECT_TRUE(answer->from == locator);
}

TEST_F(Migration, AMatchWithNoHostOfItsMapFinishesWhereItIs) {
    Member& old_host = rig.add_host();
    const Made match = fill(coordinator, 2);
    rig.folder.write("maps/beat.toml", "game = 'metronome'\nmax_players = 32\n");
    const Member& new_host = rig.add_host();
    old_host.post("/v1/drain");
    ASSERT_TRUE(comes_true([&] { return mentions(old_host.log(), "without that build and map"); }));

    expect_nobody_noticed(2);
    EXPECT_EQ(old_host.call("GET", "/readyz").status, 503);
    EXPECT_EQ(coordinator.get(match.path)["host"], old_host.udp());
    EXPECT_EQ(coordinator.get(create(coordinator, "beat").path)["host"], new_host.udp());
    expect_one_whole_story(coordinator, match);
    EXPECT_EQ(old_host.process().status(), 0);
}

TEST_F(Migration, APersistentMatchIsDrainedOntoAnEditedMap) {
    Member& old_host = rig.add_host();
    const Made world = create(coordinator, "world");
    Adventurer& ann = heroes.join(coordinator.post(
        world.path + "/tickets", {{"player", "ann"}, {"data", {{"gold", 70}}}})["ticket"]);
    ASSERT_TRUE(heroes.wait_until([&] { return ann.gold() == 70; }));
    rig.folder.write("maps/_realm.toml",
                     "[level]\nsolids = [{min = [-20, -1, -1], max = [20, 0, 1]}]\n");
    const Member& new_host = rig.add_host();
    old_host.post("/v1/drain");

    EXPECT_EQ(old_host.process().status(), 0);
    ASSERT_TRUE(moves_to(coordinator, world, new_host));
    new_host.post(world.path + "/commands",
                  {{"type", "grant"}, {"data", {{"seat", 0}, {"gold", 5}}}});
    EXPECT_TRUE(heroes.wait_until([&] { return ann.gold() == 75; }));
}

TEST_F(Migration, ADrainWaitsUntilTheDatabaseHasItsResults) {
    Member& host = rig.add_host();
    const Made match = create(coordinator, "beat");
    rig.postgres.kill();
    EXPECT_EQ(host.call("DELETE", match.path).status, 200);
    host.process().signal(SIGTERM);
    ASSERT_TRUE(comes_true([&] { return mentions(host.log(), "the drain waits for"); }));
    rig.redis.run({"DEL", "tactus:match:" + match.id});
    EXPECT_FALSE(host.process().has_ended());

    rig.postgres.start();
    EXPECT_EQ(host.process().status(), 0);
    EXPECT_TRUE(comes_true([&] {
        return coordinator.call("GET", match.path + "/history").json["status"] == "ended";
    }));
}

TEST_F(Migration, AHostThatIsOutbidOrSupersededPromisesNothing) {
    const Member& host = rig.add_host();
    const Made match = fill(coordinator, 1);
    ASSERT_TRUE(listeners.play_on());
    const auto expect_answers = [&](int status) {
        EXPECT_EQ(host.call("DELETE", match.path).status, status);
        EXPECT_EQ(host.call("POST", match.path + "/tickets", {{"player", "ann"}}).status, status);
        EXPECT_EQ(host.call("POST", match.path + "/kick", {{"player", "ann"}}).status, status);
    };
    // Redis as a bidder leaves it, and then the winner. The database would make the host give way.
    rig.redis.run({"SET", "tactus:match:" + match.id + ":seized", "1"});
    expect_answers(503);
    rig.redis.run({"HSET", "tactus:match:" + match.id, "epoch", "2"});
    expect_answers(421);
    EXPECT_EQ(host.call("POST", match.path + "/commands", {{"type", "echo"}}).status, 421);
    expect_nobody_noticed(1);
}

TEST_F(Migration, ACreationWithNoKeyIsNotPassedOnFromAHostThatMayHaveCarriedItOut) {
    Member& hung = rig.add_host();
    const Member& other = rig.add_host();
    create(other, "beat");
    other.post("/v1/reload");  // So its lease shows it as the fuller.
    ASSERT_EQ(coordinator.get("/v1/hosts")["hosts"].size(), 2U);
    hung.process().signal(SIGSTOP);
    EXPECT_EQ(coordinator.call("POST", "/v1/matches", {{"map", "beat"}}).status, 503);
    EXPECT_EQ(other.get("/v1/matches")["matches"].size(), 1U);
    hung.kill();
    EXPECT_EQ(coordinator.call("POST", "/v1/matches", {{"map", "beat"}}).status, 201);
}

TEST_F(Migration, AMatchOutlivesAReloadOfItsMapAndARotationOfTheKey) {
    const Member& first = rig.add_host();
    const Made match = create(coordinator, "beat", 2);
    const Member& second = rig.add_host();
    listeners.join(match.tickets[0]);
    ASSERT_TRUE(listeners.play_on());

    const std::string old_key = rig.folder.read("data/cluster.key");
    const std::string new_key = Keys::random().api + "\n";
    const Json before = coordinator.get("/v1/hosts")["hosts"][0]["cluster_keys"];
    rig.folder.write("maps/beat.toml", "game = 'metronome'\nmax_players = 32\n");
    for (const std::string& ring : {old_key + new_key, new_key + old_key}) {
        rig.folder.write("data/cluster.key", ring);
        coordinator.post("/v1/reload");
    }
    EXPECT_EQ(coordinator.get("/v1/hosts")["hosts"][0]["cluster_keys"][1], before[0]);
    coordinator.post(match.path + "/move", {{"host", second.udp()}});
    listeners.join(match.tickets[1]);
    const std::string new_ticket =
        coordinator.post(match.path + "/tickets", {{"player", "new"}})["ticket"];
    expect_nobody_noticed(2);

    rig.folder.write("data/cluster.key", new_key);
    coordinator.post("/v1/reload");
    listeners.join(new_ticket);
    expect_nobody_noticed(3);
    EXPECT_EQ(first.get("/v1/hosts")["hosts"][0]["cluster_keys"].size(), 1U);
}

TEST_F(Migration, APortalLeadsToTheWorldOnAnotherHost) {
    const Member& far = rig.add_host();
    const Made world = create(far, "world");
    const Member& near = rig.add_host();
    const Made town = create(near, "town");
    send_through_portal(coordinator, town);
    const Json seats = coordinator.get("/v1/players/ann")["seats"];
    ASSERT_EQ(seats.size(), 1U);
    EXPECT_EQ(seats[0]["match"]["id"], world.id);
}

}  // namespace
}  // namespace tactus::detail
