#include <algorithm>
#include <set>
#include <vector>

#include <gtest/gtest.h>

#include <tactus/net/io/simulated_network.hpp>

namespace tactus::detail {
namespace {

/// A packet's number, and when and from where it came.
struct Delivery {
    int number;
    Duration time;
    Address from;

    friend bool operator==(const Delivery&, const Delivery&) = default;
};

/// One client and the server, which both read the network every millisecond.
struct Scene {
    explicit Scene(const Link& link, std::uint64_t seed = 1)
        : network(clock, seed), client(network.add_client(link)) {}

    static Bytes payload(const int& number) {
        return {reinterpret_cast<const std::uint8_t*>(&number), sizeof number};
    }

    void send_up(int number) {
        network.send_from(client, network.server_address(), payload(number));
    }

    void send_down(int number, const Address& to) {
        store(network.server().prepare().data(), number);
        network.server().send(to, sizeof number);
        network.server().flush();
    }

    void send_both_ways(int count) {
        for (int number = 0; number < count; ++number) {
            send_up(number);
            send_down(number, network.address_of(client));
        }
    }

    void run(Duration duration) {
        const Instant end = clock.now() + duration;
        for (; clock.now() < end; clock.advance(1ms)) {
            const Duration time = clock.now().time_since_epoch();
            for (const Datagram& datagram : network.server().receive()) {
                up.push_back({load<int>(datagram.bytes.data()), time, datagram.from});
            }
            network.receive_at(client, [&](const Address& from, MutableBytes bytes) {
                down.push_back({load<int>(bytes.data()), time, from});
            });
        }
    }

    VirtualClock clock;
    SimulatedNetwork network;
    int client;
    std::vector<Delivery> up;
    std::vector<Delivery> down;
};

bool in_order(const std::vector<Delivery>& deliveries) {
    return std::ranges::is_sorted(deliveries, {}, &Delivery::number);
}

TEST(SimulatedNetwork, EachWayTakesHalfTheRoundTrip) {
    Scene scene{{.round_trip = 100ms}};
    scene.send_both_ways(1);
    scene.run(1s);
    EXPECT_EQ(scene.up, (std::vector<Delivery>{{0, 50ms, scene.network.address_of(0)}}));
    EXPECT_EQ(scene.down, (std::vector<Delivery>{{0, 50ms, scene.network.server_address()}}));
}

TEST(SimulatedNetwork, ASteadyLinkKeepsOrder) {
    Scene scene{{.round_trip = 20ms}};
    scene.send_both_ways(500);
    scene.run(1s);
    EXPECT_EQ(scene.up.size(), 500);
    EXPECT_TRUE(in_order(scene.up));
    EXPECT_TRUE(in_order(scene.down));
}

TEST(SimulatedNetwork, JitterSpreadsArrivalsWithinItsBounds) {
    Scene scene{{.round_trip = 100ms, .jitter = 10ms}};
    scene.send_both_ways(1000);
    scene.run(1s);
    EXPECT_EQ(scene.up.front().time, 41ms);
    EXPECT_EQ(scene.up.back().time, 60ms);
    EXPECT_FALSE(in_order(scene.up));
}

TEST(SimulatedNetwork, LossDuplicationAndReorderingTakeTheirShares) {
    Scene lossy{{.loss = 0.2}};
    Scene doubling{{.duplicate = 0.2}};
    Scene reordering{{.reorder = 0.2}};
    for (Scene* scene : {&lossy, &doubling, &reordering}) {
        scene->send_both_ways(5000);
        scene->run(200ms);
    }
    EXPECT_NEAR(lossy.up.size(), 4000, 150);
    EXPECT_NEAR(lossy.down.size(), 4000, 150);
    EXPECT_NEAR(doubling.down.size(), 6000, 150);

    const auto is_late = [](const Delivery& delivery) { return delivery.time >= 10ms; };
    EXPECT_NEAR(std::ranges::count_if(reordering.up, is_late), 1000, 150);
    EXPECT_LE(reordering.up.back().time, 100ms);
}

TEST(SimulatedNetwork, TheSeedDecidesEverything) {
    const auto deliveries = [](std::uint64_t seed) {
        Scene scene{{100ms, 30ms, 0.1, 0.1, 0.1}, seed};
        scene.send_both_ways(200);
        scene.run(1s);
        return std::pair{scene.up, scene.down};
    };
    EXPECT_EQ(deliveries(7), deliveries(7));
    EXPECT_NE(deliveries(7), deliveries(8));
}

TEST(SimulatedNetwork, ABlackoutAlsoDropsWhatIsInFlight) {
    Scene scene{{.round_trip = 100ms}};
    scene.send_both_ways(1);
    scene.network.link(0).blackout = true;
    scene.send_both_ways(1);
    scene.run(10ms);
    scene.network.link(0).blackout = false;
    scene.send_up(9);
    scene.run(1s);
    ASSERT_EQ(scene.up.size(), 1);
    EXPECT_EQ(scene.up[0].number, 9);
    EXPECT_TRUE(scene.down.empty());
}

TEST(SimulatedNetwork, AHeldUplinkArrivesAtOnceAndInOrder) {
    Scene scene{{.round_trip = 100ms, .jitter = 20ms}};
    scene.send_both_ways(50);
    scene.network.link(0).hold_uplink_until = Instant{300ms};
    scene.run(1s);
    ASSERT_EQ(scene.up.size(), 50);
    EXPECT_EQ(scene.up.front().time, 300ms);
    EXPECT_EQ(scene.up.back().time, 300ms);
    EXPECT_TRUE(in_order(scene.up));
    EXPECT_LE(scene.down.back().time, 70ms);
}

TEST(SimulatedNetwork, RebindingLosesWhatGoesToTheOldAddress) {
    Scene scene{{.round_trip = 20ms}};
    const Address before = scene.network.address_of(0);
    scene.send_both_ways(1);
    scene.network.rebind(0);
    const Address after = scene.network.address_of(0);
    scene.send_down(1, before);
    scene.send_down(2, after);
    scene.send_up(3);
    scene.run(1s);

    EXPECT_NE(before.ip, after.ip);
    EXPECT_NE(before.port, after.port);
    EXPECT_EQ(scene.up, (std::vector<Delivery>{{0, 10ms, before}, {3, 10ms, after}}));
    ASSERT_EQ(scene.down.size(), 1);
    EXPECT_EQ(scene.down[0].number, 2);
}

TEST(SimulatedNetwork, EveryClientHasItsOwnIp) {
    Scene scene{{}};
    std::set ips{scene.network.server_address().ip, scene.network.address_of(0).ip};
    for (int added = 0; added < 1000; ++added) {
        ips.insert(scene.network.address_of(scene.network.add_client({})).ip);
    }
    EXPECT_EQ(ips.size(), 1002);
}

TEST(SimulatedNetwork, MisaddressedAndOversizedPacketsVanish) {
    Scene scene{{}};
    const Address stranger = Address::ipv4({198, 51, 100, 1}, 9);
    const std::vector<std::uint8_t> oversized(max_datagram_bytes + 1);
    scene.network.send_from(0, stranger, Scene::payload(1));
    scene.network.send_from(0, scene.network.server_address(), oversized);
    scene.network.inject_to(0, oversized);
    scene.send_down(2, stranger);
    scene.run(1s);
    EXPECT_TRUE(scene.up.empty());
    EXPECT_TRUE(scene.down.empty());
}

TEST(SimulatedNetwork, InjectedPacketsSkipTheLink) {
    Scene scene{{.round_trip = 100ms, .blackout = true}};
    const Address stranger = Address::ipv4({198, 51, 100, 1}, 9);
    scene.network.inject(stranger, Scene::payload(1));
    scene.network.inject_to(0, Scene::payload(2));
    scene.run(1ms);
    EXPECT_EQ(scene.up, (std::vector<Delivery>{{1, 0ms, stranger}}));
    EXPECT_EQ(scene.down, (std::vector<Delivery>{{2, 0ms, scene.network.server_address()}}));
}

TEST(SimulatedNetwork, TheTapDropsAndTheArrivalTapSeesTheRest) {
    Scene scene{{.round_trip = 10ms}};
    std::vector<int> clients_seen;
    std::size_t arrivals = 0;
    scene.network.tap = [&](const SimulatedNetwork::Packet& packet) {
        clients_seen.push_back(packet.client);
        return !packet.to_server;
    };
    scene.network.arrival_tap = [&](const SimulatedNetwork::Packet&) {
        EXPECT_EQ(scene.down.size(), arrivals++);
    };
    scene.send_both_ways(1);
    scene.send_down(1, Address{});
    scene.run(1s);
    EXPECT_EQ(clients_seen, (std::vector{0, 0, -1}));
    EXPECT_TRUE(scene.up.empty());
    EXPECT_EQ(arrivals, 1);
}

TEST(SimulatedNetwork, AClientMayAnswerWhileItReceives) {
    Scene scene{{}};
    scene.send_down(7, scene.network.address_of(0));
    scene.network.receive_at(0, [&](const Address& from, MutableBytes bytes) {
        scene.send_up(1);
        scene.network.send_from(0, from, bytes);
    });
    scene.run(1ms);
    ASSERT_EQ(scene.up.size(), 2);
    EXPECT_EQ(scene.up[1].number, 7);
}

}  // namespace
}  // namespace tactus::detail
