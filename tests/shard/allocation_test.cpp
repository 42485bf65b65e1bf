// A running shard leaves the heap alone, whatever its players and the network do.
#include <cstdlib>

#include <tactus/match/match_profiler.hpp>
#include <tactus/net/io/udp_socket.hpp>

#include "shard/allocation_counter.hpp"
#include "shard/live_host.hpp"

namespace tactus::detail {
namespace {

class ShardHeap : public LiveHost {
protected:
    void start_counting(const ShardPoolSettings& settings) {
        start(settings);
        for (int shard = 0; shard < host->shards(); ++shard) {
            host->call(shard, [](Shard&) { count_allocations_of_this_thread(); });
        }
        before_ = allocations_counted();
    }

    std::uint64_t allocations() const { return allocations_counted() - before_; }

    /// Every type of packet at several sizes, for each shard, from one port.
    void send_junk() {
        for (const std::size_t size : {0, 2, 32, 300, 1200, 1400}) {
            for (std::uint8_t type = 3; type <= 10; ++type) {
                std::vector<std::uint8_t> packet(std::max<std::size_t>(size, 2));
                fill_random(packet);
                packet[0] = type;
                packet[steering_offset] = type % host->shards();
                stranger_.send(host->address(), Bytes(packet).first(size));
            }
        }
    }

    /// Joining, killing, junk, a crash and a return, leaving, a kick, and the end of the match.
    void live_through_a_match(int shard) {
        const std::string kept_ticket = ticket(shard);
        const LivePlayer& crasher = players.join(kept_ticket);
        LivePlayer& leaver = players.join(ticket(shard), Cipher::chacha_poly);
        const LivePlayer& kicked = players.join(ticket(shard));
        const LivePlayer& stayer = players.join(ticket(shard));
        const LivePlayer& watcher = players.join(spectator_ticket(shard));
        ASSERT_TRUE(players.play_snapshots(1));
        ASSERT_TRUE(players.play_until([&] { return stayer.deaths_seen > 1; }));
        ASSERT_TRUE(players.play_until([&] { return stayer.respawns_seen > 0; }));

        const std::uint64_t malformed = dropped(DropReason::malformed);
        send_junk();
        ASSERT_TRUE(players.play_until([&] { return dropped(DropReason::malformed) > malformed; }));

        players.destroy(crasher);
        const LivePlayer& returned = players.join(kept_ticket);
        ASSERT_TRUE(players.play_snapshots(3));

        leaver.client.leave();
        const Seat seat = seat_at(2);
        with_match(shard, [&](Match& match, Instant now) {
            match.seats().release(seat, DisconnectReason::kicked, now);
        });
        ASSERT_EQ(players.fate_of(kicked), "kicked");
        players.destroy(leaver);
        players.destroy(kicked);
        ASSERT_TRUE(players.play_snapshots(3));

        with_match(shard, [](Match& match, Instant now) {
            match.end(DisconnectReason::match_ended, now);
        });
        ASSERT_EQ(players.fate_of(stayer), "match_ended");
        ASSERT_EQ(players.fate_of(watcher), "match_ended");
        players.destroy(watcher);
        ASSERT_TRUE(comes_true([&] { return host->queues().next_retired() != nullptr; }));
        players.destroy(stayer);
        players.destroy(returned);
        add_match(shard);
    }

private:
    UdpSocket stranger_;
    std::uint64_t before_ = 0;
};

TEST_P(ShardHeap, TheCounterSeesEachWayOfAllocatingOnAShard) {
    struct alignas(128) Wide {};
    start_counting({.udp = any_loopback_port});
    std::unique_ptr<int> plain;
    std::unique_ptr<Wide> wide;
    void* block = nullptr;

    host->call(0, [&](Shard&) { plain = std::make_unique<int>(); });
    EXPECT_EQ(allocations(), 1U);
    host->call(0, [&](Shard&) { wide = std::make_unique<Wide>(); });
    EXPECT_EQ(allocations(), 2U);
    host->call(0, [&](Shard&) { block = std::malloc(8); });
    EXPECT_EQ(allocations(), 3U);
    std::free(block);
}

TEST_P(ShardHeap, IsUntouchedThroughAWholeMatch) {
    start_counting({.udp = any_loopback_port});
    ASSERT_NO_FATAL_FAILURE(live_through_a_match(0));
    EXPECT_EQ(allocations(), 0U);
}

TEST_P(ShardHeap, IsUntouchedByAProfile) {
    start_counting({.udp = any_loopback_port});
    auto profiler = std::make_shared<MatchProfiler>(room().map, MatchProfiler::Plan{1h, 1});
    ProfileResults results(*room().map);
    with_match(0, [&](Match& match, Instant now) { match.start_profile(profiler, now); });
    players.join(ticket(0));
    players.join(ticket(0));
    ASSERT_TRUE(players.play_until([&] {
        with_match(0, [&](Match& match, Instant) { results = match.profiler()->results(); });
        return results.players_reporting() == 2 && !results.describe().mispredictions.empty();
    }));
    EXPECT_EQ(allocations(), 0U);
}

TEST_P(ShardHeap, IsUntouchedUnderRollback) {
    more_config = "\n[sync]\nmodel = 'rollback'";
    start_counting({.udp = any_loopback_port});
    ASSERT_NO_FATAL_FAILURE(live_through_a_match(0));
    EXPECT_EQ(allocations(), 0U);
}

TEST_P(ShardHeap, IsUntouchedByHandOffs) {
    start_counting({.udp = any_loopback_port, .shards = 2, .steer = false});
    ASSERT_NO_FATAL_FAILURE(live_through_a_match(1));
    EXPECT_GT(total(&ShardMetrics::packets_handed_off), 0U);
    EXPECT_EQ(allocations(), 0U);
}

INSTANTIATE_TEST_SUITE_P(On, ShardHeap, both_backends);

}  // namespace
}  // namespace tactus::detail
