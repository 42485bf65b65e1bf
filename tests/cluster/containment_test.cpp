// A game's own bugs, and a lone host's restart, with real processes and players.
#include "cluster/fixture.hpp"

namespace tactus::detail {
namespace {

Json fault(const std::string& kind) {
    return {{"type", "fault"}, {"data", {{kind, true}, {"after_steps", 30}}}};
}

class Containment : public ClusterTest {
protected:
    /// Starts each host again when it dies, as systemd would. Returns how many deaths there were.
    int expect_only_the_culprit_to_be_lost(const std::string& kind, std::string_view cause) {
        const Member& coordinator = rig.add_coordinator();
        Member& first = rig.add_host();
        const Made crashed_match = create(coordinator, "beat", 1);
        const BeatCounter& victim = listeners.join(crashed_match.tickets[0]);
        const std::array neighbours{fill(coordinator, 2), fill(coordinator, 2)};
        Member& second = rig.add_host();
        EXPECT_TRUE(listeners.play_on());

        coordinator.post(crashed_match.path + "/commands", fault(kind));
        int deaths = 0;
        EXPECT_TRUE(comes_true([&] {
            for (Member* host : {&first, &second}) {
                if (host->process().has_ended()) {
                    ++deaths;
                    EXPECT_TRUE(mentions(
                        host->log(), std::string(cause) + " match=" + crashed_match.id + " step="));
                    host->restart();
                }
            }
            // A host reports its crash just before it dies.
            return deaths >= 2 &&
                   coordinator.get(crashed_match.path + "/history")["status"] == "crashed";
        }));
        EXPECT_EQ(listeners.fate_of(victim), "match_crashed");
        EXPECT_TRUE(
            mentions(outbox(coordinator, crashed_match, "result").at(0).dump(), "quarantined"));
        EXPECT_TRUE(listeners.play_on());
        EXPECT_EQ(listeners.playing(), 4);
        for (const Made& neighbour : neighbours) {
            expect_one_whole_story(coordinator, neighbour);
        }
        return deaths;
    }
};

TEST_F(Containment, AGameThatCrashesCostsOnlyItsOwnMatch) {
    EXPECT_EQ(expect_only_the_culprit_to_be_lost("crashes", "cause=SIGSEGV"), 2);
}

TEST_F(Containment, AGameThatLoopsCostsOnlyItsOwnMatch) {
    EXPECT_EQ(expect_only_the_culprit_to_be_lost("loops", "cause=stuck"), 2);
}

TEST_F(Containment, AMatchThatKillsWithoutATraceIsStoppedAtItsFifthHost) {
    const Member& coordinator = rig.add_coordinator();
    Member& host = rig.add_host();
    const Made crashed_match = fill(coordinator, 1);
    ASSERT_TRUE(listeners.play_on(1));
    coordinator.post(crashed_match.path + "/commands", fault("vanishes"));
    int deaths = 0;
    ASSERT_TRUE(comes_true([&] {
        if (host.process().has_ended()) {
            ++deaths;
            host.restart();
        }
        return coordinator.get(crashed_match.path + "/history")["status"] == "crashed";
    }));
    EXPECT_EQ(deaths, 5);
}

using LoneHost = ClusterTest;

TEST_F(LoneHost, RestoresItsPersistentMapsAfterAKillAndAfterAStop) {
    // With no other route, a client asks its host again only once it has timed out.
    rig.folder.write("maps/_defaults.toml", "[connection]\ntimeout_s = 2\n");
    Member& host = rig.add_lone_host({"--shards", "2"});
    const Made passing = create(host, "beat", 1);
    const Made world = create(host, "world");
    const std::string ticket =
        host.post(world.path + "/tickets", {{"player", "ann"}, {"data", {{"gold", 70}}}})["ticket"];
    Adventurer& ann = heroes.join(ticket);
    const BeatCounter& bob = listeners.join(passing.tickets[0]);
    ASSERT_TRUE(heroes.wait_until([&] { return ann.gold() == 70; }));
    ASSERT_TRUE(listeners.play_on(1));
    host.post(world.path + "/commands", {{"type", "grant"}, {"data", {{"seat", 0}, {"gold", 5}}}});
    host.kill();
    host.restart();

    EXPECT_EQ(listeners.fate_of(bob), "match_crashed");
    EXPECT_EQ(host.get(passing.path)["status"], "crashed");
    ASSERT_TRUE(heroes.play_on());
    EXPECT_TRUE(heroes.wait_until([&] { return ann.gold() == 75; }));

    host.process().signal(SIGTERM);
    EXPECT_TRUE(heroes.wait_until([&] { return ann.client.state() == ClientState::reconnecting; }));
    EXPECT_EQ(host.process().status(), 0);
    host.restart();
    EXPECT_TRUE(heroes.wait_until([&] { return ann.gold() == 75; }));
    EXPECT_EQ(outbox(host, world, "result").size(), 0U);
}

TEST_F(LoneHost, WillNotStartWithoutItsWorldAndLosesNothingByTrying) {
    Member& host = rig.add_lone_host();
    const Made world = create(host, "world", 1);
    host.kill();
    const std::string file = "data/checkpoints/" + world.id + ".checkpoint";
    const auto expect_refusal = [&](std::string_view cause) {
        const std::string before = rig.folder.read(file);
        const std::string complaint = failure_of<std::runtime_error>([&] { host.restart(); });
        EXPECT_TRUE(mentions(complaint, file));
        EXPECT_TRUE(mentions(complaint, cause));
        EXPECT_EQ(host.process().status(), 2);
        EXPECT_EQ(rig.folder.read(file), before);
    };

    const std::string map = rig.folder.read("maps/world.toml");
    std::filesystem::remove(rig.folder.path() / "maps/world.toml");
    expect_refusal("which this host lacks");
    rig.folder.write("maps/world.toml", "game = 'metronome'\nempty_timeout_s = 0\n");
    expect_refusal("the world is of the game");
    rig.folder.write("maps/world.toml", map);

    const std::string saved = rig.folder.read(file);
    rig.folder.write(file, std::string(saved).replace(4, 1, "\x09"));
    expect_refusal("newer than this program: it has version 9");
    rig.folder.write(file, saved);

    host.restart();
    EXPECT_EQ(host.get(world.path)["seats_taken"], 1);
    EXPECT_EQ(outbox(host, world, "result").size(), 0U);
}

TEST_F(LoneHost, KeepsACorruptCheckpointAndGoesOnFromTheDurableCopy) {
    Member& host = rig.add_lone_host();
    const Made world = create(host, "world", 1);
    host.kill();
    const std::string file = "data/checkpoints/" + world.id;
    const std::string corrupt = rig.folder.read(file + ".checkpoint") + "!";
    rig.folder.write(file + ".checkpoint", corrupt);
    host.restart();
    EXPECT_TRUE(mentions(host.log(), "its checksum is wrong"));
    EXPECT_EQ(host.get(world.path)["seats_taken"], 1);
    EXPECT_EQ(rig.folder.read(file + ".refused"), corrupt);
}

TEST_F(LoneHost, QuarantinesAWorldThatCrashesItTwice) {
    rig.folder.write("maps/endless.toml", "game = 'metronome'\nempty_timeout_s = 0\n");
    Member& host = rig.add_lone_host();
    const Made crashed_match = create(host, "endless");
    const Made world = create(host, "world");
    host.post(crashed_match.path + "/commands",
              {{"type", "fault"}, {"data", {{"crashes", true}, {"after_steps", 90}}}});
    for (int crashes = 0; crashes < 2; ++crashes) {
        EXPECT_GT(host.process().status(), 0);
        host.restart();
    }
    EXPECT_TRUE(
        mentions(host.get(crashed_match.path + "/history")["waiting"].dump(), "quarantined"));
    EXPECT_EQ(outbox(host, crashed_match, "result").size(), 0U);
    EXPECT_EQ(host.get(world.path)["epoch"], 3);
}

TEST_F(LoneHost, SeveralShareADataFolderAndADrainWaitsForMatchesToEnd) {
    Member& first = rig.add_lone_host();
    const Made match = fill(first, 1);
    const Member& second = rig.add_lone_host();
    EXPECT_EQ(second.call("GET", match.path).status, 404);

    EXPECT_EQ(first.call("POST", "/v1/drain").status, 202);
    EXPECT_EQ(first.call("POST", "/v1/matches", {{"map", "beat"}}).status, 503);
    ASSERT_TRUE(listeners.play_on());
    EXPECT_EQ(listeners.playing(), 1);
    first.call("DELETE", match.path);
    EXPECT_EQ(first.process().status(), 0);
}

}  // namespace
}  // namespace tactus::detail
