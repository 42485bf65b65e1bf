// `simulate --record` and `tactus replay`, as a script sees them.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "cli/child.hpp"
#include "control/failure.hpp"

namespace tactus::detail {
namespace {

class ReplayCommand : public testing::Test {
protected:
    ReplayCommand() { played = record("a.tactus", 1); }

    nlohmann::json record(const std::string& file, int seed) {
        folder.write("s.toml", "map = 'arena'\nplayers = 8\nseconds = 6\nseed = " +
                                   std::to_string(seed) + "\n[link]\nrtt_ms = 80");
        return report(0, {"simulate", "s.toml", "--record", file, "--check-determinism"});
    }

    nlohmann::json report(int status, Words arguments) {
        arguments.emplace_back("--json");
        Child child(folder, arguments);
        EXPECT_EQ(child.status(), status) << child.err();
        return nlohmann::json::parse(child.out());
    }

    void expect_refusal(const Words& arguments, std::string_view why) {
        Child child(folder, arguments);
        EXPECT_EQ(child.status(), 2) << why;
        EXPECT_TRUE(mentions(child.err(), why));
    }

    WorkFolder folder;
    nlohmann::json played;
};

TEST_F(ReplayCommand, ProfileFindsWhatTheSimulatorFoundAndNeedsTheMapsTuning) {
    const nlohmann::json simulated = report(0, {"simulate", "s.toml", "--profile"});
    EXPECT_EQ(simulated["world_hash"], played["world_hash"]);
    const nlohmann::json replayed = report(0, {"replay", "profile", "a.tactus", "--rtt-ms", "80"});
    EXPECT_EQ(replayed["kinds"][0]["kind"], "player");
    EXPECT_NEAR(replayed["kinds"][0]["bytes"].get<double>() /
                    simulated["profile"]["kinds"][0]["bytes"].get<double>(),
                1, 0.1);
    expect_refusal({"replay", "profile", "a.tactus", "--map", "duel"}, R"(of the game "duel")");
    expect_refusal({"replay", "profile", "a.tactus", "--map", "arnea"}, "give --maps or --map");
    expect_refusal({"profile", "a.tactus"}, "replay profile");
}

TEST_F(ReplayCommand, VerifyReachesTheHashThatWasPlayedAndChecksTheSigner) {
    const nlohmann::json verified = report(0, {"replay", "verify", "a.tactus"});
    EXPECT_EQ(verified["world_hash"], played["world_hash"]);
    folder.write("host.pub", verified["signer"].get<std::string>() + "\r\n");
    EXPECT_EQ(report(0, {"replay", "verify", "--key", "host.pub", "a.tactus"})["signer_checked"],
              true);
    EXPECT_EQ(
        report(1, {"replay", "verify", "--key", std::string(64, '1'), "a.tactus"})["verified"],
        false);
    EXPECT_EQ(report(0, {"replay", "info", "a.tactus"})["players"].size(), 8U);
}

TEST_F(ReplayCommand, DiffExitsWith1WhenRecordingsPart) {
    record("same.tactus", 1);
    record("other.tactus", 2);
    EXPECT_EQ(folder.read("same.tactus"), folder.read("a.tactus"));
    EXPECT_EQ(report(0, {"replay", "diff", "a.tactus", "same.tactus"})["same"], true);
    EXPECT_NE(report(1, {"replay", "diff", "a.tactus", "other.tactus"})["field"], "");
}

TEST_F(ReplayCommand, ExplainListsTheShotsAndDrawsOne) {
    const nlohmann::json shots = report(0, {"replay", "explain", "a.tactus"})["shots"];
    ASSERT_GT(shots.size(), 1U);
    const nlohmann::json second =
        report(0, {"replay", "explain", "a.tactus", "--shot", "2", "--svg", "shot.svg"});
    EXPECT_EQ(second["verdict"], shots[1]["verdict"]);
    EXPECT_TRUE(mentions(folder.read("shot.svg"), "</svg>"));
    expect_refusal({"replay", "explain", "a.tactus", "--shot", "99999"}, "has no such shot");
}

TEST_F(ReplayCommand, ABadFileIsRefusedByName) {
    std::string bytes = folder.read("a.tactus");
    bytes[bytes.size() / 2] ^= 4;
    folder.write("bent.tactus", bytes);
    for (const char* verb : {"verify", "info", "explain"}) {
        expect_refusal({"replay", verb, "bent.tactus"}, "bent.tactus: is damaged at byte");
    }
    expect_refusal({"replay", "info", "s.toml"}, "s.toml: is not a Tactus recording");
    expect_refusal({"replay", "info", "absent"}, "absent: cannot be read");
    expect_refusal({"simulate", "s.toml", "--record", "no/folder"}, "no/folder");
}

}  // namespace
}  // namespace tactus::detail
