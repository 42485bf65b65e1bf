// The tick governor: its choices, its timing, and what players see of a change.
#include <set>

#include "support/trial_match.hpp"

namespace trial {
namespace {

const std::string adaptive = "[tick]\ninterval_ms = 50\nmin_ms = 25\nmax_ms = 200\n";

void fidget(TrialMatch& match, Person& person, Duration length) {
    for (const Instant end = match.rig.now() + length; match.rig.now() < end;
         match.rig.run_for(100ms)) {
        person.input.aim += Angle::degrees(5);
    }
}

TEST(Governor, FollowsThePlayFromEmptyThroughCombatToQuiet) {
    TrialMatch match(adaptive);
    const auto expect_rate = [&](Duration interval, TickReason reason) {
        EXPECT_EQ(match.rig.match().scheduler().interval(), interval);
        EXPECT_EQ(name_of(match.rig.match().scheduler().governor().reason()), name_of(reason));
    };
    match.rig.run_for(1s);
    expect_rate(200ms, TickReason::empty);
    Person& ann = match.join(20ms);
    expect_rate(50ms, TickReason::normal);

    ann.order(Verb::rally, 2);
    fidget(match, ann, 200ms);
    expect_rate(25ms, TickReason::combat);
    fidget(match, ann, 4s);
    expect_rate(25ms, TickReason::combat);
    fidget(match, ann, 2s);
    expect_rate(50ms, TickReason::normal);

    match.rig.run_for(8s);
    expect_rate(100ms, TickReason::quiet);
    fidget(match, ann, 300ms);
    expect_rate(50ms, TickReason::normal);
}

TEST(Governor, ClientsAreToldAheadSoNothingJumpsOrRunsOutOfSnapshots) {
    TrialMatch match("[tick]\ninterval_ms = 200\nmin_ms = 25\nmax_ms = 200\n");
    const Person& viewer = match.join();
    Person& mover = match.join();
    mover.input.north = 1;
    match.rig.run_for(2s);
    double last = -1;
    std::set<Duration> intervals;
    viewer.process.update_interval = 10ms;
    match.rig.run_for(1s);
    viewer.process.after_update = [&] {
        const double now = viewer.scene().find<Runner>(match.avatar(mover))->position.z.to_double();
        EXPECT_TRUE(last < 0 || std::abs(now - last - 0.06) < 0.025) << now - last;
        EXPECT_LE(viewer.client().view().fraction, fraction_parts);
        last = now;
        intervals.insert(match.rig.match().scheduler().interval());
    };
    for (int round = 0; round < 2; ++round) {
        mover.order(Verb::rally, 5);
        match.rig.run_for(15s);
    }
    EXPECT_EQ(intervals, (std::set<Duration>{25ms, 200ms}));
    EXPECT_EQ(match.counters().players_flagged.value(), 0);
}

TEST(Governor, APlayerWhoJoinsAfterSeveralChangesAgreesWithTheOthersOnACountdown) {
    TrialMatch match(adaptive);
    const Step deadline = match.server().after(100);
    const Person& early = match.join();
    for (int round = 0; round < 3; ++round) {
        early.order(Verb::rally, 1);
        match.rig.run_for(9s);
    }
    const Person& late = match.join();
    match.rig.run_for(4s);
    const auto seconds_left = [&](const Person& person) {
        return double(deadline - person.scene().now()) / 60;
    };
    EXPECT_NEAR(seconds_left(late), seconds_left(early), 0.04);
    EXPECT_NEAR(seconds_left(late), 100 - to_seconds(match.rig.elapsed()), 0.2);
}

Duration settled_interval(const TickSettings& settings, const Governor::Signals& signals) {
    Governor governor(settings);
    for (Instant now; now < Instant{20s}; now += governor.interval()) {
        governor.update(settings, signals, now);
    }
    return governor.interval();
}

TEST(Governor, AMatchThatIsCostlySlowsDownAndOneWithRoomMayTighten) {
    TickSettings settings{50ms, 25ms, 200ms};
    EXPECT_EQ(settled_interval(settings, {1, 1, true, 33ms}), 70ms);
    EXPECT_EQ(settled_interval(settings, {1, 1, false, 1ms, {0, true}}), 50ms);
    settings.tightens = true;
    EXPECT_EQ(settled_interval(settings, {1, 1, false, 1ms, {0, true}}), 37ms);
}

TEST(Load, StretchesTheLowestPriorityFirstAndLetsGoAgain) {
    LoadMeter meter;
    Instant now;
    const auto run_until_it_acts = [&](double load) {
        const int level = meter.pressure().level;
        for (const Instant end = now + 10s; now < end && meter.pressure().level == level;
             now += 1ms) {
            if (meter.record(from_milliseconds(load), now)) {
                meter.adjust(1 << 1 | 1 << 7);
            }
        }
        const auto of = [&](int priority) {
            return settled_interval({.min = 25ms, .max = 200ms, .priority = priority},
                                    {1, 1, false, {}, meter.pressure()}) /
                   1ms;
        };
        return std::pair<int, int>{of(1), of(7)};
    };
    EXPECT_EQ(run_until_it_acts(0.79), std::pair(50, 50));
    EXPECT_EQ(run_until_it_acts(0.9), std::pair(100, 50));
    EXPECT_EQ(run_until_it_acts(0.9), std::pair(200, 50));
    EXPECT_EQ(run_until_it_acts(0.9), std::pair(200, 100));
    EXPECT_EQ(run_until_it_acts(0.6), std::pair(200, 100));
    EXPECT_EQ(run_until_it_acts(0.2), std::pair(200, 50));
    EXPECT_EQ(run_until_it_acts(0.2), std::pair(100, 50));
    EXPECT_EQ(run_until_it_acts(0.2), std::pair(50, 50));
}

TEST(Load, AShardThatIsFullRefusesANewMatchUntilItHasTimeAgain) {
    // Each look at this clock takes time, so a wake seems to be work.
    struct Treacle final : Clock {
        Instant now() const override { return time += 100us; }
        mutable Instant time;
    } clock;
    SimulatedNetwork network(clock, 1);
    ShardQueues queues(1);
    const auto metrics = std::make_unique<ShardMetrics>();
    const auto shard = std::make_unique<Shard>(0, ShardSettings{}, ClusterKey({}), network.server(),
                                               clock, queues, *metrics);
    auto match = std::make_unique<HostedMatch>(MatchPlan{.id = {1}, .hosted = trial_map()});
    const auto run_with_rests_of = [&](Duration rest) {
        for (const Instant end = clock.time + 2s; clock.time < end; clock.time += rest) {
            shard->wake();
        }
    };
    run_with_rests_of(-90us);
    EXPECT_EQ(shard->adopt(match), nullptr);
    run_with_rests_of(1ms);
    EXPECT_NE(shard->adopt(match), nullptr);
}

}  // namespace
}  // namespace trial
