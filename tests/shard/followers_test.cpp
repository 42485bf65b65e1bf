// How long the players of matches that have moved wait for their handshakes, in virtual time. They
// all share one IP address, as those of a campus or a load generator do.
#include <deque>

#include <gtest/gtest.h>

#include <tactus/client/handshaker.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/shard/shard.hpp>

#include "shard/players.hpp"

namespace tactus::detail {
namespace {

constexpr int match_seats = 16;

struct Letter {
    Address peer;
    std::vector<std::uint8_t> bytes;
};

/// A shard whose datagrams take no time.
struct TestShard final : Transport {
    TestShard(const ClusterKey& key, const Clock& clock, const GatewaySettings& gateway)
        : shard(0, {.gateway = gateway}, key, *this, clock, queues, metrics) {}

    std::span<const Datagram> receive() override {
        lent = std::exchange(arriving, {});
        batch.clear();
        for (Letter& letter : lent) {
            batch.push_back({letter.peer, letter.bytes});
        }
        return batch;
    }
    MutableBytes prepare() override { return buffer; }
    void send(const Address& to, std::size_t size) override {
        sent.push_back({to, {buffer.begin(), buffer.begin() + size}});
    }
    void flush() override {}

    std::uint64_t dropped(DropReason reason) const {
        return metrics.play.drops[static_cast<int>(reason)].value();
    }

    std::vector<Letter> arriving, lent, sent;
    std::vector<Datagram> batch;
    std::array<std::uint8_t, max_datagram_bytes> buffer{};
    ShardQueues queues{1};
    ShardMetrics metrics;
    Shard shard;
};

/// It shakes hands and takes its seat, and does nothing more.
struct Caller final : DatagramSink {
    Caller(Ticket given, int number) : ticket(std::move(given)), port(number) {}

    void call(TestShard& host, Instant now) {
        server = &host;
        is_in = false;
        handshaker.emplace(ticket, only_arena()[0]->build_id, fastest_cipher(), now);
    }

    void update(Instant now) {
        if (handshaker && handshaker->accepted()) {
            const Handshaker::Accepted& accepted = *handshaker->accepted();
            Connection connection;
            connection.start(Side::client, accepted.keys, accepted.welcome.connection, now);
            ByteWriter packet = connection.begin(prepare(), now);
            Frames{.ready = true}.write(Side::client, packet);
            send(accepted.route.address, connection.seal(packet, now));
            handshaker.reset();
            is_in = true;
        } else if (handshaker) {
            handshaker->update(*this, now);
        }
    }

    MutableBytes prepare() override { return buffer; }
    void send(const Address& /*to*/, std::size_t size) override {
        server->arriving.push_back(
            {Address::ipv4({10, 0, 0, 2}, port), {buffer.begin(), buffer.begin() + size}});
    }

    Ticket ticket;
    int port;
    TestShard* server = nullptr;
    std::optional<Handshaker> handshaker;
    bool is_in = false;
    std::array<std::uint8_t, max_datagram_bytes> buffer{};
};

class Followers : public testing::Test {
protected:
    /// A new match on `host`, whose players all call at once.
    void add_full_match(TestShard& host) {
        auto made = std::make_unique<HostedMatch>(plan({++matches}, 1));
        Match& match = *host.shard.adopt(made, Shard::Need::urgent);
        for (int seat = 0; seat < match_seats; ++seat) {
            const std::string name = std::to_string(seat);
            const SeatGrant grant =
                *match.seats().reserve({std::string_view(name)}, 1, clock.now());
            callers.emplace_back(Ticket::issue(key, grant, {{any_loopback_port}}), callers.size())
                .call(host, clock.now());
        }
    }

    void fill_old_host(int players) {
        while (std::ssize(callers) < players) {
            add_full_match(*old_host);
        }
        wakes_until_in(players);
        wake();
        followers = players;
    }

    void move_all() {
        old_host->shard.each_match([&](Match& match) {
            std::vector<std::uint8_t> saved(match.checkpoint_room(Checkpoint::move));
            saved.resize(match.save(Checkpoint::move, saved, clock.now()));
            auto copy = std::make_unique<HostedMatch>(plan(match.plan().id, 2));
            ASSERT_FALSE(copy->match.restore(saved));
            new_host->shard.adopt(copy, Shard::Need::urgent);
        });
        for (int index = 0; index < followers; ++index) {
            callers[index].call(*new_host, clock.now());
        }
    }

    void wake() {
        for (Caller& caller : callers) {
            caller.update(clock.now() - update_lag);
        }
        clock.advance(1ms);
        for (TestShard* host : {old_host.get(), new_host.get()}) {
            host->shard.wake();
            for (Letter& letter : std::exchange(host->sent, {})) {
                if (Caller& caller = callers.at(letter.peer.port); caller.handshaker) {
                    caller.handshaker->receive(letter.bytes, clock.now());
                }
            }
        }
    }

    /// Until the first `count` callers are.
    int wakes_until_in(int count) {
        int wakes = 0;
        for (; wakes < 1000 &&
               !std::all_of(callers.begin(), callers.begin() + count, std::mem_fn(&Caller::is_in));
             ++wakes) {
            wake();
        }
        return wakes;
    }

    MatchPlan plan(MatchId id, std::uint32_t epoch) const {
        return {.id = id, .hosted = room, .endless = true, .epoch = epoch};
    }

    HostedMap room = read_map_config(ConfigTable::parse(room_map, "room"), only_arena());
    VirtualClock clock{Instant{1h}};
    ClusterKey key{Key{1}};
    std::unique_ptr<TestShard> old_host =
        std::make_unique<TestShard>(key, clock, GatewaySettings{100'000, 2000});
    std::unique_ptr<TestShard> new_host =
        std::make_unique<TestShard>(key, clock, GatewaySettings{});
    std::deque<Caller> callers;
    std::uint64_t matches = 0;
    int followers = 0;
    Duration update_lag{};
};

// Wakes are counted, not milliseconds: on a host that is short of CPU they are far apart.
TEST_F(Followers, SixtyFourAreInAfterAFewWakes) {
    fill_old_host(64);
    move_all();
    EXPECT_LE(wakes_until_in(64), 4);
}

TEST_F(Followers, DoNotQueueBehindAStormOfNewcomers) {
    fill_old_host(64);
    for (int count = 0; count < 20; ++count) {
        add_full_match(*new_host);
    }
    wake();
    wake();
    ASSERT_GT(new_host->dropped(DropReason::handshake_budget), 0U);

    move_all();
    EXPECT_LE(wakes_until_in(64), 4);
    EXPECT_LE(std::ranges::count_if(callers, &Caller::is_in), 64 + 5 * 4)
        << "newcomers must keep to their own budget";
}

TEST_F(Followers, AThousandFromOneAddressHaveNoHelloDropped) {
    fill_old_host(1040);
    move_all();
    EXPECT_LE(wakes_until_in(1040), 2 + 1040 / 32 + 1);
    EXPECT_EQ(new_host->dropped(DropReason::handshake_budget), 0U);
    EXPECT_EQ(new_host->dropped(DropReason::rate_limited), 0U);
}

TEST_F(Followers, DoNotLiftTheLimitForNewcomersFromTheirAddress) {
    new_host = std::make_unique<TestShard>(key, clock, GatewaySettings{1});
    fill_old_host(match_seats);
    move_all();
    add_full_match(*new_host);
    EXPECT_LE(wakes_until_in(match_seats), 3);
    EXPECT_EQ(new_host->dropped(DropReason::rate_limited), std::uint64_t{match_seats});
}

// The load generator does this when it has fallen behind, as 512 handshakes can make it.
TEST_F(Followers, WhoseUpdatesRunBehindTheirPacketsDoNotWaitToCatchUp) {
    fill_old_host(match_seats);
    update_lag = 150ms;
    move_all();
    EXPECT_LE(wakes_until_in(match_seats), 3);
}

}  // namespace
}  // namespace tactus::detail
