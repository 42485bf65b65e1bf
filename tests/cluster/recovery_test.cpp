// Hosts that die, hang or are cut off, and services that go away, with real processes and players.
#include "cluster/fixture.hpp"

namespace tactus::detail {
namespace {

class Recovery : public ClusterTest {
protected:
    using ClusterTest::ClusterTest;

    /// The old host still runs, and must learn that it has lost the match.
    void expect_one_owner(const Made& match, const Member& old_host, const Member& new_host) {
        ASSERT_TRUE(comes_true([&] { return old_host.metric("tactus_matches") == 0; }));
        EXPECT_EQ(old_host.metric("tactus_matches_superseded_total"), 1);
        ASSERT_TRUE(comes_true([&] { return new_host.get(match.path)["players"] == 2; }));
        EXPECT_EQ(old_host.call("DELETE", match.path).status, 421);
        ASSERT_TRUE(listeners.play_on());
        EXPECT_EQ(listeners.playing(), 2);
        expect_one_whole_story(coordinator, match);
    }

    Member& coordinator = rig.add_coordinator();
};

TEST_F(Recovery, AfterSigkillEveryMatchResumesWithItsPlayersAndItsKicks) {
    rig.add_coordinator();
    Member& doomed = rig.add_host();
    std::vector<Made> matches(4);
    std::ranges::generate(matches, [&] { return fill(coordinator, 3); });
    const Member& heir = rig.add_host({"--shards", "2"});
    ASSERT_TRUE(listeners.play_on(30));
    const std::string late =
        coordinator.post(matches[1].path + "/tickets", {{"player", "late"}})["ticket"];
    coordinator.post(matches[0].path + "/kick", {{"player", "p0"}});
    doomed.kill();
    // On the same port, where it must not turn the players away.
    doomed.restart();
    doomed.post("/v1/cordon");

    for (const Made& match : matches) {
        ASSERT_TRUE(comes_true([&] { return coordinator.get(match.path)["epoch"] == 2; }));
    }
    listeners.join(late);
    EXPECT_EQ(listeners.fate_of(listeners.join(matches[0].tickets[0])), "kicked");
    ASSERT_TRUE(listeners.play_on());
    EXPECT_EQ(listeners.playing(), 4 * 3);
    EXPECT_EQ(heir.metric("tactus_recoveries_total") + doomed.metric("tactus_recoveries_total"), 4);
    for (const Made& match : matches) {
        expect_one_whole_story(coordinator, match);
    }
}

TEST_F(Recovery, AKillAtAnyMomentNeitherLosesNorDoublesBankedLoot) {
    Member& doomed = rig.add_host();
    const Made world = create(coordinator, "world");
    std::vector<Adventurer*> bankers;
    for (int index = 0; index < 8; ++index) {
        const Json request{{"player", "p" + std::to_string(index)},
                           {"data", {{"gold", 1 << index}}}};
        bankers.push_back(
            &heroes.join(coordinator.post(world.path + "/tickets", request)["ticket"]));
    }
    const Member& heir = rig.add_host();
    ASSERT_TRUE(heroes.play_on());
    // They straddle a checkpoint: some loot is out, some only stored, and some not even that.
    for (Adventurer* banker : bankers) {
        std::this_thread::sleep_for(120ms);
        heroes.between_frames([&] { banker->client.scene()->send(realm::Bank{}); });
        ASSERT_TRUE(heroes.wait_until([&] { return banker->banked > 0; }));
    }
    doomed.kill();

    ASSERT_TRUE(moves_to(coordinator, world, heir));
    ASSERT_TRUE(heroes.play_on());
    int carried = 0;
    for (Adventurer* banker : bankers) {
        carried += heroes.between_frames([&] { return banker->gold().value(); });
    }
    coordinator.call("DELETE", world.path);
    ASSERT_TRUE(comes_true([&] { return !outbox(coordinator, world, "result").empty(); }));
    int banked = 0;
    for (const Json& message : outbox(coordinator, world, "banked")) {
        banked += message.at("gold").get<int>();
    }
    EXPECT_EQ(carried & banked, 0);
    EXPECT_EQ(carried + banked, 255);
}

TEST_F(Recovery, AMessageThatOnlyTheCheckpointHoldsIsDeliveredByTheNextHost) {
    Member& doomed = rig.add_host();
    const Made match = fill(coordinator, 1);
    const Member& heir = rig.add_host();
    ASSERT_TRUE(listeners.play_on());

    rig.postgres.kill();
    doomed.post(match.path + "/commands", {{"type", "echo"}, {"data", {{"value", 7}}}});
    ASSERT_TRUE(listeners.play_on(2));
    doomed.post(match.path + "/tickets", {{"player", "for a checkpoint"}});
    doomed.kill();
    rig.postgres.start();
    ASSERT_TRUE(moves_to(coordinator, match, heir));
    // Its spool may hold the message too.
    doomed.restart();
    expect_one_whole_story(coordinator, match);
    EXPECT_EQ(outbox(coordinator, match, "echo"), (std::vector<Json>{{{"value", 7}}}));
}

TEST_F(Recovery, AKillJustAfterAPortalLeavesTheTravellerInOnePlace) {
    Member& doomed = rig.add_host();
    const Made town = create(coordinator, "town");
    const Member& heir = rig.add_host();
    Adventurer& ann = send_through_portal(coordinator, town);
    doomed.kill();

    ASSERT_TRUE(comes_true([&] { return heir.metric("tactus_recoveries_total") == 2; }));
    ASSERT_TRUE(heroes.play_on());
    EXPECT_TRUE(heroes.wait_until([&] { return ann.gold() == 70; }));
    EXPECT_EQ(coordinator.get(town.path + "/players")["players"], Json::array());
    EXPECT_EQ(coordinator.get("/v1/players/ann")["seats"].size(), 1U);
}

TEST_F(Recovery, AHostThatWakesAfterItsLeaseGivesWay) {
    Member& sleeper = rig.add_host();
    const Made match = fill(coordinator, 2);
    const Member& heir = rig.add_host();
    ASSERT_TRUE(listeners.play_on());
    sleeper.process().signal(SIGSTOP);
    ASSERT_TRUE(comes_true([&] { return heir.metric("tactus_recoveries_total") == 1; }));
    sleeper.process().signal(SIGCONT);
    expect_one_owner(match, sleeper, heir);
}

TEST_F(Recovery, AMatchMadeWhileTheDatabaseIsAwayOutlivesItsHost) {
    Member& doomed = rig.add_host();
    const Member& heir = rig.add_host();
    rig.postgres.kill();
    const Made match = fill(doomed, 1);
    ASSERT_TRUE(listeners.play_on());
    doomed.post(match.path + "/commands", {{"type", "echo"}, {"data", {{"value", 7}}}});
    doomed.kill();
    rig.postgres.start();

    ASSERT_TRUE(moves_to(coordinator, match, heir));
    ASSERT_TRUE(listeners.play_on());
    EXPECT_EQ(listeners.playing(), 1);
    EXPECT_TRUE(comes_true([&] { return outbox(coordinator, match, "echo").size() == 1; }));
}

TEST_F(Recovery, APersistentMatchRecoversOntoAnEditedMap) {
    Member& doomed = rig.add_host();
    const Made world = create(coordinator, "world", 1);
    rig.folder.write("maps/_realm.toml",
                     "[level]\nsolids = [{min = [-20, -1, -1], max = [20, 0, 1]}]\n");
    const Member& heir = rig.add_host();
    doomed.kill();
    ASSERT_TRUE(moves_to(coordinator, world, heir));
    EXPECT_EQ(heir.get(world.path)["seats_taken"], 1);
}

TEST_F(Recovery, AHostCutOffFromRedisGivesWayAndWhatItCouldNotStoreNeverLeaves) {
    const Member& outcast = rig.add_host({}, rig.redis.url_for("outcast"));
    const Made match = fill(coordinator, 2);
    ASSERT_TRUE(listeners.play_on());
    rig.redis.cut_off("outcast");
    const Json echo{{"type", "echo"}, {"data", {{"value", 1}}}};
    EXPECT_EQ(outcast.post(match.path + "/commands", echo)["stored"], false);
    ASSERT_TRUE(comes_true([&] { return outcast.metric("tactus_history_messages_held") == 1; }));

    const Member& heir = rig.add_host();
    expect_one_owner(match, outcast, heir);
    EXPECT_EQ(outbox(coordinator, match, "echo").size(), 0U);
}

TEST_F(Recovery, ACorruptOrMissingCheckpointCrashesTheMatchAndItsPlayersAreTold) {
    Member& doomed = rig.add_host();
    const Made corrupt = create(coordinator, "beat", 1);
    const Made missing = create(coordinator, "beat", 1);
    const std::array players{&listeners.join(corrupt.tickets[0]),
                             &listeners.join(missing.tickets[0])};
    rig.add_host();
    ASSERT_TRUE(listeners.play_on());
    doomed.kill();
    rig.redis.run({"EVAL",
                   "redis.call('HSET', KEYS[1], 'checkpoint', redis.call('HGET', KEYS[1], "
                   "'checkpoint') .. '!')",
                   "1", "tactus:match:" + corrupt.id});
    rig.redis.run({"DEL", "tactus:match:" + missing.id});

    for (const BeatCounter* player : players) {
        EXPECT_EQ(listeners.fate_of(*player), "match_crashed");
    }
    EXPECT_EQ(coordinator.get(corrupt.path)["status"], "crashed");
    EXPECT_TRUE(mentions(outbox(coordinator, corrupt, "result").at(0).dump(), "checksum is wrong"));
    EXPECT_TRUE(mentions(outbox(coordinator, missing, "result").at(0).dump(), "no checkpoint"));
}

class Impatience : public ClusterTest {
protected:
    Impatience() : ClusterTest(1s, "give_up_after_s = 1") {}
};

TEST_F(Impatience, ANewCoordinatorSparesTheMatchOfACutOffHostThatStillAnswers) {
    const Member& outcast = rig.add_host({}, rig.redis.url_for("outcast"));
    const Made match = create(outcast, "beat");
    rig.redis.cut_off("outcast");
    ASSERT_TRUE(comes_true([&] {
        return rig.redis
                   .run({"EXISTS",
                         "tactus:host:" +
                             outcast.get("/v1/hosts")["hosts"][0]["id"].get<std::string>()})
                   .number == 0;
    }));

    const Member& coordinator = rig.add_coordinator();
    rig.wait_out_grace(lease + 1s);
    EXPECT_EQ(coordinator.get(match.path + "/history")["status"], "lobby");
    EXPECT_EQ(coordinator.call("POST", match.path + "/tickets", {{"player", "ann"}}).status, 201);
}

class Outage : public Recovery {
protected:
    Outage() : Recovery(2s) {}

    /// Play goes on for longer than a lease while the service is away.
    void sit_out() { ASSERT_TRUE(listeners.play_on(60)); }
};

TEST_F(Outage, OfRedisTheDatabaseOrTheCoordinatorIsNoticedByNobody) {
    const Member& host = rig.add_host();
    const Made match = fill(coordinator, 3);
    rig.add_host();
    ASSERT_TRUE(listeners.play_on());

    rig.postgres.kill();
    listeners.join(coordinator.post(match.path + "/tickets", {{"player", "a"}})["ticket"]);
    sit_out();
    const Made made_meanwhile = fill(coordinator, 1);
    rig.postgres.start();

    rig.redis.kill();
    listeners.join(coordinator.post(match.path + "/tickets", {{"player", "b"}})["ticket"]);
    coordinator.post(match.path + "/commands", {{"type", "echo"}});
    const Json kick{{"player", "nuisance"}};
    coordinator.post(match.path + "/tickets", kick);
    EXPECT_EQ(coordinator.call("POST", match.path + "/kick", kick).status, 503);
    sit_out();
    EXPECT_EQ(coordinator.get("/v1/players/b")["seats"].size(), 1U);
    EXPECT_EQ(outbox(coordinator, match, "echo").size(), 0U);
    rig.redis.start();
    EXPECT_TRUE(comes_true(
        [&] { return coordinator.call("POST", match.path + "/kick", kick).status == 200; }));
    EXPECT_TRUE(comes_true([&] { return outbox(coordinator, match, "echo").size() == 1; }));
    EXPECT_TRUE(comes_true([&] { return coordinator.get("/v1/players/b")["seats"].size() == 1; }));
    rig.wait_out_grace(lease);
    rig.redis.run({"FLUSHALL"});
    ASSERT_TRUE(listeners.play_on(20));

    coordinator.kill();
    sit_out();
    coordinator.restart();

    EXPECT_EQ(listeners.playing(), 6);
    EXPECT_EQ(listeners.count([](const BeatCounter& one) {
        return one.irregular_beats > 0 || one.client.stats().reconnects > 0;
    }),
              0);
    EXPECT_EQ(coordinator.get(match.path)["host"], host.udp());
    for (const Made& each : {match, made_meanwhile}) {
        EXPECT_EQ(coordinator.get(each.path)["epoch"], 1);
        expect_one_whole_story(coordinator, each);
    }
}

}  // namespace
}  // namespace tactus::detail
