// The scripts in scripts/load, each against the server that it starts. Whether a small load was
// sustained depends on the machine, so these look at what was done and what was written.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "cli/child.hpp"

namespace tactus::detail {
namespace {

using Json = nlohmann::json;

class LoadScript : public testing::Test {
protected:
    int run(const std::string& script, const std::string& flags) {
        const std::string command = fmt::format(
            "cd '{}' && TACTUS_PROGRAM='{}' '{}/scripts/load/{}' --players 4 {} >out 2>err",
            folder.path().string(), TACTUS_PROGRAM, TACTUS_SOURCE_DIR, script, flags);
        const int status = std::system(command.c_str());
        return WEXITSTATUS(status);
    }

    Json report_of(const std::string& script, const std::string& flags) {
        const int status = run(script, flags + " --report report");
        SCOPED_TRACE(folder.read("err"));
        const Json report = Json::parse(folder.read("report.json"));
        EXPECT_EQ(status, report.at("passed") ? 0 : 1);
        EXPECT_EQ(report.at("decode_errors"), 0);
        EXPECT_GT(report.at("snapshots_decoded"), 0);
        EXPECT_NE(folder.read("out").find("packets_per_s"), std::string::npos);
        EXPECT_NE(folder.read("report.svg").find("<polyline"), std::string::npos);
        return report;
    }

    WorkFolder folder;
};

TEST_F(LoadScript, RampClimbsNoFurtherThanItIsTold) {
    const Json report = report_of("ramp", "--matches 2 --seconds 0.3");
    EXPECT_EQ(report.at("rows").front().at("matches"), 1);
    EXPECT_EQ(report.at("rows").front().at("players"), 4);
    EXPECT_LE(report.at("matches"), 2);
    EXPECT_LE(report.at("matches_sustained"), 2);
}

TEST_F(LoadScript, SoakReplacesPlayersAndMatchesAndLosesNobody) {
    const Json report = report_of("soak", "--matches 12 --seconds 4");
    EXPECT_EQ(report.at("matches_replaced"), 1);
    EXPECT_GE(report.at("players_replaced"), 4);
    EXPECT_EQ(report.at("disconnects"), 0);
    EXPECT_EQ(report.at("rows").size(), 40U);
    EXPECT_GT(report.at("memory_mib"), 1);
}

TEST_F(LoadScript, JoinStormHoldsHalfOfTheMatchesBackAndThenLetsThemIn) {
    const Json report = report_of("join-storm", "--matches 4 --seconds 1");
    EXPECT_EQ(report.at("rows").front().at("players"), 8);
    EXPECT_EQ(report.at("storm_players_admitted"), 8);
    EXPECT_EQ(report.at("players_connected"), 16);
    EXPECT_EQ(report.at("passed"), true);
}

TEST_F(LoadScript, ReconnectStormBringsEveryFullBotBack) {
    const Json report = report_of("reconnect-storm", "--full --matches 2 --seconds 1");
    EXPECT_EQ(report.at("reconnects"), 8);
    EXPECT_EQ(report.at("snapshots_decoded"), report.at("snapshots_received"));
    EXPECT_EQ(report.at("passed"), true);
}

TEST_F(LoadScript, JunkMixSaysWhatTheServerDropped) {
    const Json report = report_of("junk-mix", "--matches 2 --seconds 2");
    EXPECT_EQ(report.at("rows").front().at("junk_per_s"), 0);
    for (const char* reason : {"malformed", "replayed", "forged", "bad_cookie"}) {
        EXPECT_TRUE(report.at("dropped").contains(reason)) << reason;
    }
    EXPECT_EQ(report.at("passed"), true);
}

TEST_F(LoadScript, AReportThatCannotBeWrittenIsRefusedBeforeTheRun) {
    EXPECT_EQ(run("soak", "--report absent/report"), 2);
    EXPECT_NE(folder.read("err").find("--report: cannot write"), std::string::npos);
}

#ifdef TACTUS_TESTS_MEMIF
TEST_F(LoadScript, ThinBotsReconnectOverMemif) {
    const Json report = report_of("reconnect-storm", "--memif --matches 2 --seconds 1");
    EXPECT_EQ(report.at("reconnects"), 8);
    EXPECT_GT(report.at("snapshots_received"), report.at("snapshots_decoded"));
    EXPECT_EQ(report.at("passed"), true);
}
#endif

}  // namespace
}  // namespace tactus::detail
