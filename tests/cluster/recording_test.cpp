// Recordings of matches that move, and of hosts that die.
#include <tactus/control/http/client.hpp>
#include <tactus/replay/replayer.hpp>

#include "cluster/fixture.hpp"

namespace tactus::detail {
namespace {

class ClusterRecordings : public ClusterTest {
protected:
    std::string download(const Json& listed) {
        return HttpClient(coordinator.url(), rig.keys.api, test_patience)
            .request("GET", listed["url"].get<std::string>())
            .body;
    }

    Recording fetch(const Json& listed) { return {listed["name"], download(listed)}; }

    static void expect_it_replays(const Recording& recording) {
        Replayer replayer(recording, game_type<metronome::Metronome>());
        while (replayer.advance()) {
        }
        EXPECT_FALSE(replayer.mismatch()) << replayer.mismatch()->text();
        EXPECT_GT(replayer.hashes_checked(), 0);
    }

    Member& coordinator = rig.add_coordinator();
};

TEST_F(ClusterRecordings, ChainFromHostToHostAndAnyHostForksThem) {
    rig.add_host();
    const Made match = fill(coordinator, 2);
    ASSERT_TRUE(listeners.play_on());
    const Member& second = rig.add_host();
    coordinator.post(match.path + "/move");
    ASSERT_TRUE(listeners.play_on());
    coordinator.call("DELETE", match.path);
    Json listed;
    ASSERT_TRUE(comes_true([&] {
        listed = coordinator.get(match.path + "/recordings")["recordings"];
        return listed.size() == 2 && listed[0]["growing"] == false && listed[1]["growing"] == false;
    }));

    const Recording before = fetch(listed[0]);
    const Recording after = fetch(listed[1]);
    expect_it_replays(before);
    expect_it_replays(after);
    EXPECT_EQ(before.end(), RecordingEnd::match_left);
    EXPECT_EQ(after.end(), RecordingEnd::match_ended);
    EXPECT_EQ(after.first_step(), before.last_step());
    EXPECT_EQ(after.links().front().previous, before.links().back().digest);

    rig.folder.write("a.tactus", download(listed[0]));
    rig.folder.write("b.tactus", download(listed[1]));
    EXPECT_EQ(
        Child(rig.folder, {"replay", "verify", "a.tactus", "b.tactus"}, {}, TACTUS_CLUSTER_SERVER)
            .status(),
        0);
    EXPECT_EQ(
        Child(rig.folder, {"replay", "verify", "b.tactus", "a.tactus"}, {}, TACTUS_CLUSTER_SERVER)
            .status(),
        1);

    second.post("/v1/cordon");
    const Json fork =
        coordinator.post("/v1/matches", {{"map", "beat"}, {"fork_recording", after.name()}});
    EXPECT_NE(fork["host"], second.udp());
    EXPECT_GE(fork["step"], after.last_step().number);
    EXPECT_EQ(fork["seats_taken"], 2);
}

TEST_F(ClusterRecordings, OfAKilledHostPlayUpToTheKill) {
    Member& host = rig.add_host();
    const Made match = fill(coordinator, 2);
    Json listed;
    ASSERT_TRUE(comes_true([&] {
        listed = coordinator.get(match.path + "/recordings")["recordings"];
        return !listed.empty() && fetch(listed[0]).last_step() > Step{60};
    }));
    host.kill();
    host.restart();
    const Recording recording = fetch(listed[0]);
    EXPECT_EQ(recording.end(), RecordingEnd::cut_short);
    expect_it_replays(recording);
}

}  // namespace
}  // namespace tactus::detail
