// Slow, long and lossy links, and maps that take long to come.
#include <tactus/control/support/input_error.hpp>

#include "support/trial_match.hpp"
#include "support/work_folder.hpp"

namespace trial {
namespace {

const Session& session_of(TrialMatch& match, const Person& person) {
    return match.rig.match().seats().session(person.seat());
}

/// Sixteen crates that all move at each tick, for that long.
void stir_for(TrialMatch& match, const Person& stirrer, Duration length) {
    for (const Instant end = match.rig.now() + length; match.rig.now() < end;) {
        stirrer.order(Verb::stir);
        match.rig.run_for(50ms);
    }
}

TEST(SlowLink, APlayerIsThrottledToItsRateIsToldSoAndIsFreedAgain) {
    TrialMatch match;
    const Person& stirrer = match.join(20ms);
    const Person& ann = match.join(40ms);
    stirrer.order(Verb::scatter, 16);
    match.link(ann).down_kbit = 12;
    match.link(ann).queue = 1500ms;
    stir_for(match, stirrer, 10s);
    Duration longest_wait{};
    int most_kbit = 0;
    match.rig.network().queue_tap = [&](int, Duration waited) {
        longest_wait = std::max(longest_wait, waited);
        most_kbit = std::max(most_kbit, ann.client().stats().throttled_to_kbit);
    };
    stir_for(match, stirrer, 10s);
    EXPECT_LT(longest_wait, 300ms);
    EXPECT_NEAR(most_kbit, 15, 7);
    EXPECT_GT(match.counters().snapshots_skipped.value(), 100U);
    EXPECT_FALSE(session_of(match, stirrer).congestion().is_throttled());

    match.link(ann).down_kbit = 0;
    stir_for(match, stirrer, 6s);
    EXPECT_EQ(ann.client().stats().throttled_to_kbit, 0);
    EXPECT_EQ(ann.client().stats().tick_interval, 50ms);
    EXPECT_EQ(ann.client().stats().desyncs + ann.client().stats().decode_errors, 0U);
}

TEST(SlowLink, ALongerPathIsNotTakenForAQueue) {
    TrialMatch match;
    const Person& ann = match.join(20ms);
    ann.order(Verb::scatter, 16);
    match.link(ann).round_trip = 500ms;
    stir_for(match, ann, 25s);
    EXPECT_EQ(
        match.counters().snapshots_skipped.value() + match.counters().snapshots_throttled.value(),
        0U);
}

TEST(SlowLink, AClientSendsFewerPacketsWhileItsWayUpIsTooSlow) {
    TrialMatch match;
    const Person& ann = match.join(40ms);
    match.link(ann).up_kbit = 22;
    match.link(ann).queue = 1500ms;
    match.rig.run_for(30s);
    const std::uint64_t missed = match.counters().inputs_missed.value();
    int slow_seconds = 0;
    for (int second = 0; second < 100; ++second) {
        match.rig.run_for(1s);
        slow_seconds += ann.client().stats().round_trip > 300ms ? 1 : 0;
    }
    // Now and then it tries a higher rate, and that costs some.
    EXPECT_LE(slow_seconds, 5);
    EXPECT_LT(match.counters().inputs_missed.value() - missed, 6000U / 25);
}

/// A map with files of those sizes, for everyone and for the server alone.
class LargeMap : public testing::Test {
protected:
    std::string config(std::size_t shared_bytes, std::size_t server_bytes = 0) {
        folder.write("shared.bin", std::string(shared_bytes, 's'));
        folder.write("server.bin", std::string(server_bytes, 'x'));
        const std::string path = folder.path().string();
        return "[level]\nfiles = {mesh = '" + path + "/shared.bin'}\nserver_files = {nav = '" +
               path + "/server.bin'}\n";
    }

    WorkFolder folder;
};

TEST_F(LargeMap, ComesAtNearlyItsPaceThroughLossAndDelay) {
    for (const int pace : {512 << 10, 2 << 20}) {
        TrialMatch match(config(10'000'000) +
                         "[connection]\ntransfer_bytes_per_second = " + std::to_string(pace));
        const Person& ann = match.steer(match.rig.join({.round_trip = 130ms, .loss = 0.03}));
        match.rig.run_until([&] { return ann.client().state() == ClientState::loading; }, 10s);
        const Instant began = match.rig.now();
        match.rig.run_until([&] { return ann.is_playing(); }, 60s);
        const double ratio = to_seconds(match.rig.now() - began) / (1e7 / pace);
        RecordProperty("ratio_at_" + std::to_string(pace), std::to_string(ratio));
        EXPECT_LT(ratio, 1.3) << pace;
    }
}

TEST_F(LargeMap, FillsASlowLinkWithoutALongQueue) {
    TrialMatch match(config(2'000'000));
    Duration longest_wait{};
    match.rig.network().queue_tap = [&](int, Duration waited) {
        longest_wait = match.rig.elapsed() > 5s ? std::max(longest_wait, waited) : longest_wait;
    };
    const Person& ann =
        match.steer(match.rig.join({.round_trip = 60ms, .down_kbit = 1000, .queue = 2s}));
    EXPECT_TRUE(match.rig.run_until([&] { return ann.is_playing(); }, 22s));
    EXPECT_LT(longest_wait, 300ms);
}

TEST_F(LargeMap, GoesOnWhereItWasAfterALostConnection) {
    TrialMatch match(config(20'000'000) + "[connection]\ntransfer_bytes_per_second = 4000000");
    const Person& ann = match.steer(match.rig.join({.round_trip = 20ms}));
    match.rig.run_for(4s);
    match.link(ann).blackout = true;
    match.rig.run_for(7s);
    match.link(ann).blackout = false;
    ASSERT_TRUE(match.rig.run_until([&] { return ann.is_playing(); }, 10s));
    EXPECT_LT(match.counters().bytes_sent.value(), 25'000'000U);
}

TEST_F(LargeMap, AFileForTheServerAloneIsNotSentAndIsRefusedWhereClientsRunEveryRule) {
    TrialMatch match(config(10, 1'000'000));
    const Person& ann = match.join();
    EXPECT_LT(match.counters().bytes_sent.value(), 10'000U);
    EXPECT_EQ(ann.client().drawn().map().level().file("mesh").size(), 10U);
    EXPECT_EQ(ann.client().drawn().map().level().file("nav").size(), 0U);
    auto recorded = Map::load(game_type<Trial>(), match.hosted.map->compiled());
    EXPECT_EQ((*recorded)->level().file("nav").size(), 1'000'000U);
    EXPECT_THROW(trial_map(config(10, 10) + "[sync]\nmodel = 'lockstep'"), InputError);
}

}  // namespace
}  // namespace trial
