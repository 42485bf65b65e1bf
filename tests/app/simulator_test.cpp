// The simulator itself: that it repeats, that it can tell when things go wrong, and its files.
#include <set>

#include <gtest/gtest.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/app/simulator/simulator.hpp>
#include <tactus/app/simulator/swarm.hpp>
#include <tactus/control/support/input_error.hpp>

#include "support/bundled_maps.hpp"

namespace tactus::detail {
namespace {

const MapCatalog& bundled_maps() {
    static const MapCatalog maps(TACTUS_SOURCE_DIR "/configs/maps", bundled_games());
    return maps;
}

Scenario scenario_of(const std::string& text) {
    return read_scenario(ConfigTable::parse(text, "test.toml"), bundled_maps());
}

Figures small_run(const std::string& more) {
    return simulate(scenario_of("map = 'arena'\nplayers = 4\nseconds = 8\n" + more));
}

std::string complaint_about(const std::string& text) {
    try {
        scenario_of(text);
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

TEST(Simulator, TheSameFileGivesTheSameReportAndAnotherSeedAnother) {
    const std::string link = "[link]\nrtt_ms = [20, 200]\njitter_ms = 10\nloss = 0.05";
    EXPECT_EQ(small_run(link).to_json(), small_run(link).to_json());
    EXPECT_NE(*small_run(link).find("world_hash"),
              *small_run("seed = 2\n" + link).find("world_hash"));
}

TEST(Simulator, ItsFiguresShowTheHarmOfALinkBeyondWhatIsPromised) {
    const Figures report = simulate(
        scenario_of("map = 'arena'\nplayers = 16\nseconds = 15\n[link]\nrtt_ms = 700\nloss = 0.4"));
    EXPECT_GT(report.number("inputs_missed_share"), 0.01);
    EXPECT_GT(report.number("corrections_share"), 0.01);
    EXPECT_LT(report.number("on_target_hit_share"), 0.9);
    EXPECT_GT(report.number("shots_off_target_hit"), 0);
    EXPECT_EQ(report.number("snapshots_wrong"), 0);
}

TEST(Simulator, ACorruptionTooLateToHealIsReportedAsUnresolved) {
    const Figures report =
        small_run("[link]\nrtt_ms = 300\n[[event]]\nat_s = 7.8\nplayer = 0\ndo = 'corrupt'");
    EXPECT_GT(report.number("snapshots_wrong"), 0);
    EXPECT_EQ(report.number("desyncs_unresolved"), 1);
}

TEST(Simulator, AnUnmetExpectationIsNamed) {
    const Scenario scenario = scenario_of(
        "players = 2\nseconds = 2\n[expect]\navatars = 2\nplayers_connected = {min = "
        "3}\nworld_hash = 'x'");
    const Figures::Texts unmet = unmet_expectations(scenario, simulate(scenario));
    ASSERT_EQ(unmet.size(), 2);
    EXPECT_EQ(unmet[0], "players_connected is 2, expected at least 3");
}

TEST(Scenario, AMistakeIsNamedWithItsLineAndFix) {
    const auto says = [](const std::string& text, std::string_view place, std::string_view fix) {
        const std::string complaint = complaint_about(text);
        EXPECT_TRUE(complaint.starts_with(place) && complaint.find(fix) != std::string::npos)
            << complaint;
    };
    says("map = 'arnea'", "test.toml:1: map", "did you mean \"arena\"");
    says("[link]\nlos = 0.1", "test.toml:2: link.los", "loss");
    says("[link]\nloss = 5", "test.toml:2: link.loss", "1");
    says("[[event]]\nat_s = 1\ndo = 'freeze'", "test.toml:1:", "for_s");
    says("[[event]]\nat_s = 1\ndo = 'rebind'\nplayr = 1", "test.toml:4:", "player");
    says("players = 2\n[[event]]\nat_s = 1\ndo = 'rebind'\nplayer = 2", "test.toml:5:", "1");
    says("[expect]\nevents_lots = 0", "test.toml:2:", "events_lost");
}

TEST(Swarm, ADrawnScenarioIsTheSameEachTimeAndPasses) {
    const auto maps = bundled_maps().load_all();
    EXPECT_EQ(draw_scenario(7, maps), draw_scenario(7, maps));
    const Scenario scenario = scenario_of(draw_scenario(7, maps));
    EXPECT_EQ(unmet_expectations(scenario, simulate(scenario)), Figures::Texts{});
}

TEST(Faults, APlayerComesBackFromEachWithTheirAvatarAndScore) {
    Rig rig(bundled_maps().load("arena"), 3);
    for (int player = 0; player < 8; ++player) {
        rig.join({.round_trip = 100ms});
    }
    Rig::Player& player = rig.player(0);
    const auto kills_on_screen = [&] {
        return Scene<arena::Arena>(player.client()).only<arena::Score>()->kills;
    };
    ASSERT_TRUE(
        rig.run_until([&] { return player.client().has_scene() && kills_on_screen() > 0; }, 120s));
    player.control = [](Client&) {};
    rig.run_for(1s);
    const int kills = kills_on_screen();
    const EntityId avatar = player.client().avatar();

    const auto expect_back = [&](Duration fault) {
        rig.run_for(fault);
        rig.network().link(0).blackout = false;
        rig.run_for(1s);
        ASSERT_EQ(player.client().state(), ClientState::playing);
        EXPECT_FALSE(player.client().stats().lagging);
        EXPECT_EQ(player.client().avatar(), avatar);
        EXPECT_EQ(kills_on_screen(), kills);
    };
    player.frozen_until = rig.now() + 3s;
    expect_back(3s);
    rig.network().rebind(0);
    expect_back(0s);
    player.restart();
    expect_back(0s);
    rig.network().link(0).blackout = true;
    expect_back(50s);
}

/// Keeps a match's frames, or plays kept ones into another, and notes the hash after each.
struct Tape final : MatchObserver {
    void before_step(StepInput& step_input) override {
        if (hashes.size() < frames.size()) {
            step_input = frames[hashes.size()];
        } else {
            frames.push_back(step_input);
        }
    }

    void after_step(const World& world) override { hashes.push_back(world.hash()); }

    std::vector<StepInput> frames;
    std::vector<std::uint64_t> hashes;
};

TEST(Ticks, TheSameFramesGiveTheSameWorldAt25And50And200Milliseconds) {
    HostedMap hosted = bundled_maps().load("arena");
    Tape original;
    Rig played(hosted, 5);
    played.match().observe(&original);
    for (int player = 0; player < 16; ++player) {
        played.join({.round_trip = player * 12ms, .jitter = 10ms, .loss = 0.05});
    }
    played.run_for(10s);
    ASSERT_GT(played.metrics().play.hits.value(), 20);

    for (const Duration interval : {25ms, 50ms, 200ms}) {
        hosted.settings.tick = {interval, interval, interval};
        Tape replay;
        replay.frames = original.frames;
        Rig replayed(hosted, 5);
        replayed.match().observe(&replay);
        replayed.run_for(11s);
        replay.hashes.resize(original.hashes.size());
        EXPECT_EQ(replay.hashes, original.hashes) << interval / 1ms << " ms";
        EXPECT_NEAR(replayed.metrics().tick_time.count(), 11s / interval, 2);
    }
}

TEST(Ticks, TheSameFramesGiveTheSameWorldUnderAChangingRateAndUnderLoad) {
    for (const char* name : {"arena-adaptive", "realm"}) {
        const HostedMap hosted = bundled_maps().load(name);
        Tape original;
        Rig played(hosted, 5);
        played.match().observe(&original);
        for (int player = 0; player < 6; ++player) {
            played.join({.round_trip = player * 30ms});
        }
        played.run_for(10s);

        Tape replay;
        replay.frames = original.frames;
        Rig replayed(hosted, 5);
        replayed.match().observe(&replay);
        std::set<Duration> intervals;
        for (Random random{1}; replay.hashes.size() < original.hashes.size();) {
            const Duration interval = random.between(5, 200) * 1ms;
            replayed.match().retune({.tick = {interval, interval, interval}});
            replayed.stalled_until = replayed.now() + random.between(0, 600) * 1ms;
            replayed.run_for(700ms);
            intervals.insert(replayed.match().scheduler().interval());
        }
        replay.hashes.resize(original.hashes.size());
        EXPECT_EQ(replay.hashes, original.hashes) << name;
        EXPECT_GT(intervals.size(), 5);
        EXPECT_GT(replayed.metrics().play.steps_skipped.value(), 0);
    }
}

}  // namespace
}  // namespace tactus::detail
