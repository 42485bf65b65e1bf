// Recordings of matches that move, and of hosts that die.
#include <tactus/control/http/client.hpp>
#include <tactus/replay/replayer.hpp>

#include "cluster/fixture.hpp"
#include "support/fake_object_store.hpp"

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

class ClusterWithObjectStore : protected FakeObjectStore, public ClusterTest {
protected:
    ClusterWithObjectStore()
        : ClusterTest(1s, "[storage]\nendpoint = '" + url() +
                              "'\nbucket = 'bucket'\nevents = true\nupload_s = 3600") {
        rig.more_variables = {"AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=sesame"};
    }
};

TEST_F(ClusterWithObjectStore, ADrainWaitsForTheStoreWhichThenServesAllThatTheHostMade) {
    const Member& coordinator = rig.add_coordinator();
    Member& first = rig.add_host();
    const Made match = fill(coordinator, 1);
    const auto events_from = [&](const Member& api) {
        return api.get_all(match.path + "/events", "events");
    };
    ASSERT_TRUE(comes_true([&] { return !events_from(coordinator).empty(); }));
    EXPECT_TRUE(objects().empty());

    refuse("");
    const Member& second = rig.add_host();
    first.post("/v1/drain");
    ASSERT_TRUE(
        comes_true([&] { return mentions(first.log(), "the drain waits for the object"); }));
    EXPECT_TRUE(listeners.play_on());
    EXPECT_EQ(coordinator.call("GET", match.path + "/recordings").status, 503);
    EXPECT_EQ(coordinator.call("GET", match.path + "/events").status, 503);
    EXPECT_FALSE(first.process().has_ended());
    refuse({});
    EXPECT_EQ(first.process().status(), 0);

    expect_one_whole_story(coordinator, match);
    for (const Member* api : {&coordinator, &second}) {
        const Json listed = api->get(match.path + "/recordings")["recordings"];
        ASSERT_EQ(listed.size(), 2U);
        const HttpResponse file = HttpClient(api->url(), rig.keys.api, test_patience)
                                      .request("GET", listed[0]["url"].get<std::string>());
        EXPECT_EQ(Recording(listed[0]["name"], file.body).end(), RecordingEnd::match_left);
        const Json fork{{"map", "beat"}, {"fork_recording", listed[0]["name"]}};
        EXPECT_EQ(api->call("POST", "/v1/matches", fork).status, 201);
    }
}

}  // namespace
}  // namespace tactus::detail
