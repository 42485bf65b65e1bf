// How the load generator reads a server, judges what it sees, and shows it.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <tactus/app/loadgen/patterns.hpp>
#include <tactus/app/loadgen/plot.hpp>
#include <tactus/app/loadgen/trial.hpp>

namespace tactus::detail {
namespace {

TEST(ServerReading, SumsShardsAndPicksByLabel) {
    const ServerReading reading(
        "# HELP drops_total Not a series 1\n"
        "drops_total{shard=\"0\",reason=\"forged\"} 3\n"
        "drops_total{shard=\"1\",reason=\"forged\"} 1e3\n"
        "drops_total{shard=\"1\",reason=\"replayed\"} 20\n"
        "drops_total_too 7\n"
        "<html>nonsense here\n"
        "memory 5.5");
    EXPECT_EQ(reading.sum("drops_total"), 1023);
    EXPECT_EQ(reading.sum("drops_total", "\"forged\""), 1003);
    EXPECT_EQ(reading.sum("memory"), 5.5);
    EXPECT_TRUE(reading.each("absent").empty());
}

TEST(ServerReading, FindsABucketHoweverItsBoundIsSpelt) {
    const ServerReading reading(
        "t_bucket{le=\"0.0005\"} 1\nt_bucket{le=\"0.0050000000000000001\"} 2\n"
        "t_bucket{le=\"0.05\"} 4\nt_bucket{le=\"+Inf\"} 8\n");
    EXPECT_EQ(reading.at_most("t", 0.005), 2);
}

/// Ten seconds of one match of 100 players, in which all goes well until a test says otherwise.
class Sustaining : public testing::Test {
protected:
    Period period() const {
        const ServerReading server(
            fmt::format("tactus_matches 1\ntactus_steps_total 600\ntactus_busy_seconds_total {}\n"
                        "tactus_tick_lateness_seconds_count 200\n"
                        "tactus_tick_lateness_seconds_bucket{{le=\"0.005\"}} {}\n",
                        shard_busy_seconds, 200 - late_ticks));
        return {{.server = ServerReading("tactus_busy_seconds_total 0")},
                {Instant{10s}, 1, 100, bots, server}};
    }

    std::string limit() const {
        Capacity capacity;
        capacity.judge(period());
        return capacity.limit;
    }

    int late_ticks = 0;
    double shard_busy_seconds = 5;
    BotTotals bots{.playing = 100,
                   .inputs = 60'000,
                   .due_up = 60'000,
                   .arrived_up = 60'000,
                   .due_down = 20'000,
                   .arrived_down = 20'000,
                   .updates = 600,
                   .busy = 5s};
};

TEST_F(Sustaining, AllowsUnderATenthOfAPercentOfLossInEachDirection) {
    bots.arrived_up -= 59;
    bots.arrived_down -= 19;
    EXPECT_EQ(period().shortfall(), "");
    bots.arrived_down -= 2;
    EXPECT_EQ(period().shortfall(), "0.10% of packets were lost");
    bots.arrived_down = bots.due_down;
    bots.arrived_up -= 61;
    EXPECT_EQ(period().shortfall(), "0.20% of packets were lost");
}

TEST_F(Sustaining, AllowsOneLateTickInAHundred) {
    late_ticks = 2;
    EXPECT_EQ(period().shortfall(), "");
    late_ticks = 3;
    EXPECT_EQ(period().shortfall(), "1.5% of ticks began over 5 ms late");
}

TEST_F(Sustaining, NeedsEveryPlayerThroughout) {
    bots.reconnects = 1;
    EXPECT_NE(period().shortfall(), "");
    bots.reconnects = 0;
    bots.playing = 99;
    EXPECT_NE(period().shortfall(), "");
}

TEST_F(Sustaining, NeedsTheWholeLoadToHaveBeenSent) {
    bots.inputs = 58'000;
    EXPECT_TRUE(period().shortfall().starts_with("the bots sent 97"));
}

TEST_F(Sustaining, AShortfallIsTheGeneratorsOnlyIfItRanLateWhileTheShardHadTime) {
    bots.arrived_up /= 2;
    EXPECT_EQ(limit(), "server");
    bots.late_updates = 60;
    EXPECT_EQ(limit(), "generator");
    late_ticks = 10;
    EXPECT_EQ(limit(), "server");
    late_ticks = 0;
    shard_busy_seconds = 9.9;
    EXPECT_EQ(limit(), "server");
}

TEST(MemoryTrend, WarmingUpAndSpikesAreFlatButALeakIsNot) {
    std::vector<double> readings(40, 100);
    readings[0] = 50;
    readings[38] = 130;
    EXPECT_TRUE(judge_memory(readings).is_flat);
    for (std::size_t index = 0; index < readings.size(); ++index) {
        readings[index] = 100 + 0.25 * index;
    }
    EXPECT_FALSE(judge_memory(readings).is_flat);
    EXPECT_EQ(judge_memory(readings).growth_mib, 5);
    EXPECT_FALSE(judge_memory({}).is_flat);
}

const Figures::Rows stages{{{"sustained", 1}, {"matches", 10}, {"a<b", 1234567}, {"loss_share", 0}},
                           {{"sustained", 0}, {"matches", 20}, {"a<b", 2.5}, {"loss_share", 0.5}}};

TEST(Table, IsAnArrayOfObjectsInJsonAndColumnsInText) {
    Figures figures;
    figures.add("rows", stages);
    figures.add("passed", true);
    const auto json = nlohmann::json::parse(figures.to_json());
    EXPECT_EQ(json.at("rows").at(0).at("a<b"), 1234567);
    EXPECT_EQ(json.at("passed"), true);
    EXPECT_EQ(figures.to_text(),
              "  sustained   matches       a<b      loss\n"
              "          1        10   1234567    0.000%\n"
              "          0        20      2.50   50.000%\n"
              "  passed  yes\n");
}

TEST(Plot, HasAPanelForEachColumnWithEveryRowInsideIt) {
    pugi::xml_document svg;
    ASSERT_TRUE(svg.load_string(plot_svg("This & that", stages, "matches").c_str()));
    EXPECT_EQ(svg.select_nodes("//polyline").size(), 2U);
    EXPECT_EQ(svg.select_nodes("//circle[@cx >= 0 and @cx <= 255 and @cy >= 0]").size(), 4U);
    EXPECT_EQ(svg.select_nodes("//circle[@class = 'failed']").size(), 2U);
    EXPECT_EQ(svg.select_nodes("//text[. = 'a<b']").size(), 1U);
}

TEST(Plot, OfNoRowsIsStillADocument) {
    EXPECT_TRUE(pugi::xml_document().load_string(plot_svg("Empty", {}, "matches").c_str()));
}

}  // namespace
}  // namespace tactus::detail
