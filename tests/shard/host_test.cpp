// Real clients against real shards, over loopback.
#include <sched.h>

#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/udp_socket.hpp>

#include "shard/live_host.hpp"

namespace tactus::detail {
namespace {

class RunningHost : public LiveHost {
protected:
    void play_with_each_cipher(const Address& address) {
        start({.udp = address});
        const LivePlayer& chacha = players.join(ticket(0), Cipher::chacha_poly);
        const LivePlayer& fastest = players.join(ticket(0), fastest_cipher());
        ASSERT_TRUE(players.play_snapshots(5));

        // A death takes inputs one way, and snapshots and events the other.
        EXPECT_TRUE(
            players.play_until([&] { return chacha.deaths_seen > 0 && fastest.deaths_seen > 0; }));
        EXPECT_EQ(players.mishaps(), 0U);
    }

    void fill_and_play_every_shard() {
        for (int shard = 0; shard < host->shards(); ++shard) {
            for (int seat = 0; seat < 16; ++seat) {
                players.join(ticket(shard));
            }
        }
        ASSERT_TRUE(players.play_snapshots(20));
        for (int shard = 0; shard < host->shards(); ++shard) {
            const PlayCounters& play = host->metrics(shard).play;
            EXPECT_TRUE(players.play_until([&] { return play.hits.value() > 0; }));
            EXPECT_EQ(play.connections.value(), 16U);
        }
        EXPECT_EQ(players.mishaps(), 0U);
        EXPECT_EQ(dropped(DropReason::forged), 0U);
        EXPECT_EQ(dropped(DropReason::handoff_full), 0U);
    }

    /// Returns once the counter has seen it, and the player has been seen to play on.
    void expect_harmless_and_counted(std::size_t size, const Counter& counter) {
        players.join(ticket(0));
        ASSERT_TRUE(players.play_snapshots(1));
        ASSERT_TRUE(UdpSocket().send(host->address(), std::vector<std::uint8_t>(size)));
        ASSERT_TRUE(players.play_until([&] { return counter.value() > 0; }));
        expect_play_goes_on();
        EXPECT_EQ(counter.value(), 1U);
    }

    void expect_play_goes_on() {
        const Counter& inputs = host->metrics(0).play.inputs;
        EXPECT_TRUE(players.play_snapshots(10));
        const std::uint64_t before = inputs.value();
        EXPECT_TRUE(players.play_until([&] { return inputs.value() > before; }));
        EXPECT_EQ(players.mishaps(), 0U);
    }
};

TEST(ShardPool, RunsShardsInRealTimeOnlyWhenAskedTo) {
    const auto policy_with = [](bool realtime) {
        ShardPool host({.udp = any_loopback_port, .pin = false, .realtime = realtime},
                       ClusterKey({}));
        int policy = -1;
        host.call(0, [&](Shard&) { policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK; });
        return policy;
    };
    EXPECT_EQ(policy_with(false), sched_getscheduler(0));
    try {
        EXPECT_EQ(policy_with(true), SCHED_FIFO);
    } catch (const std::runtime_error& refused) {
        EXPECT_TRUE(std::string_view(refused.what()).ends_with("set shards.realtime = false"));
    }
}

TEST_P(RunningHost, PlaysWithBothCiphersOverIpv4) {
    play_with_each_cipher(any_loopback_port);
}

TEST_P(RunningHost, PlaysWithBothCiphersOverIpv6) {
    const Address address = parse_address("[::1]:0").value();
    try {
        const SocketGroup probe(address, 1, false);
    } catch (const std::runtime_error& error) {
        GTEST_SKIP() << error.what();
    }
    play_with_each_cipher(address);
}

TEST_P(RunningHost, HandsPacketsToTheirOwnerWhenTheKernelDoesNotSteer) {
    start({.udp = any_loopback_port, .shards = 2, .steer = false});
    ASSERT_NO_FATAL_FAILURE(fill_and_play_every_shard());

    // The kernel picks by port, so each of the 32 players has an even chance of the wrong shard.
    EXPECT_GT(total(&ShardMetrics::packets_handed_off), 0U);
}

TEST_P(RunningHost, HandsNothingOffWhenTheKernelSteers) {
    start({.udp = any_loopback_port, .shards = 2, .steer = true});
    ASSERT_NO_FATAL_FAILURE(fill_and_play_every_shard());
    EXPECT_EQ(total(&ShardMetrics::packets_handed_off), 0U);
}

TEST_P(RunningHost, CountsAnEmptyDatagramAsMalformedAndPlaysOn) {
    start({.udp = any_loopback_port});
    const auto& drops = host->metrics(0).play.drops;
    expect_harmless_and_counted(0, drops[static_cast<int>(DropReason::malformed)]);
}

TEST_P(RunningHost, CountsAnOversizedDatagramAndPlaysOn) {
    start({.udp = any_loopback_port});
    expect_harmless_and_counted(max_datagram_bytes + 1, host->metrics(0).transport.oversized);
    EXPECT_EQ(dropped(DropReason::malformed), 0U);
}

TEST_P(RunningHost, PlaysOnWhileADeadClientsPortAnswersWithIcmpErrors) {
    start({.udp = any_loopback_port});
    const LivePlayer& doomed = players.join(ticket(0));
    players.join(ticket(0));
    ASSERT_TRUE(players.play_snapshots(1));

    players.destroy(doomed);
    expect_play_goes_on();
    EXPECT_EQ(host->metrics(0).players.value(), 2U) << "the dead client must still be sent to";
    EXPECT_EQ(host->metrics(0).transport.send_failures.value(), 0U);
}

TEST_P(RunningHost, TellsThePlayersOfEveryShardWhenItStops) {
    start({.udp = any_loopback_port, .shards = 2});
    const LivePlayer& first = players.join(ticket(0));
    const LivePlayer& second = players.join(ticket(1));
    ASSERT_TRUE(players.play_snapshots(1));

    host->stop();
    EXPECT_EQ(players.fate_of(first), "server_shutdown");
    EXPECT_EQ(players.fate_of(second), "server_shutdown");
    EXPECT_THROW(host->call(0, [](Shard&) {}), ShardUnresponsive);
}

TEST_P(RunningHost, AwaitsAMatchsNextTickIfOneIsComing) {
    more_config = "[tick]\ninterval_ms = 200\nmin_ms = 200\nmax_ms = 200\n";
    start({.udp = any_loopback_port});
    const auto next_tick = [&] {
        Instant next;
        with_match(0, [&](Match& match, Instant) { next = match.scheduler().next_tick(); });
        return next;
    };
    players.join(ticket(0));
    ASSERT_TRUE(players.play_snapshots(1));
    for (int round = 0; round < 3; ++round) {
        const Instant before = next_tick();
        host->await_tick(0, {1}, 1s);
        EXPECT_GT(next_tick(), before);
    }

    // Neither of these will ever tick.
    with_match(0, [](Match& match, Instant) { match.scheduler().freeze(); });
    host->await_tick(0, {1}, 1s);
    host->await_tick(0, {99}, 1s);
    with_match(0, [](Match& match, Instant) { match.scheduler().thaw(); });
}

INSTANTIATE_TEST_SUITE_P(On, RunningHost, both_backends);

}  // namespace
}  // namespace tactus::detail
