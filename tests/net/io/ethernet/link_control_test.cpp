// ARP, neighbour discovery and ping.
#include <thread>

#include <gtest/gtest.h>

#include "net/io/ethernet/frames.hpp"

namespace tactus::detail::frames {
namespace {

using Frames = std::vector<ByteVector>;

constexpr Link from_peer{our_mac, peer_mac};
constexpr Link to_peer{peer_mac, our_mac};
constexpr Link to_all{broadcast_mac, our_mac};
constexpr Link to_all_nodes{{0x33, 0x33, 0, 0, 0, 1}, our_mac};
const Address router4 = at("192.0.2.1:0");
const Address router6 = at("[fe80::1]:0");
const Address all_nodes = at("[ff02::1]:0");

ByteVector solicitation_of(const Address& wanted, const std::string& last_digit) {
    const Link out{{0x33, 0x33, 0xff, 0, 0, wanted.ip[15]}, our_mac};
    return out.solicitation(server6, at("[ff02::1:ff00:" + last_digit + "]:0"), wanted);
}

class SettledLink : public testing::Test, protected Station {
protected:
    SettledLink() { settle(); }

    MacAddress next_hop_to(const Address& to) {
        send(to, hello);
        return load<MacAddress>(sent().at(0).data());
    }
};

TEST(NewLink, AnnouncesItselfAndAsksForItsGatewaysUntilTheLinkTakesThem) {
    Station station;
    station.queue.ring_is_full = true;
    for (int second = 0; second < 5; ++second) {
        station.sent(1s);
    }
    EXPECT_EQ(station.counters.send_failures.value(), 0U);
    station.queue.ring_is_full = false;
    EXPECT_EQ(station.sent(1s),
              (Frames{to_all.arp(1, server4, server4),
                      to_all_nodes.advertisement(server6, all_nodes, 0x20),
                      to_all.arp(1, server4, router4), solicitation_of(router6, "1")}));
}

TEST(NewLink, AnnouncesItselfAgainWheneverTheLinkComesUp) {
    Station station;
    station.settle();
    for (int time = 0; time < 2; ++time) {
        EXPECT_EQ(station.sent(250ms), Frames{});
        ++station.queue.times_up;
        for (int round = 0; round < EthernetTransport::announcements; ++round) {
            EXPECT_EQ(station.sent(250ms),
                      (Frames{to_all.arp(1, server4, server4),
                              to_all_nodes.advertisement(server6, all_nodes, 0x20)}));
        }
    }
}

TEST(NewLink, NeedsTheGroupsOfAllNodesAndOfItsOwnAddressOnlyForIpv6) {
    Interface interface = dual_stack();
    EXPECT_EQ(LinkControl::groups_of(interface),
              (std::vector<MacAddress>{{0x33, 0x33, 0, 0, 0, 1}, {0x33, 0x33, 0xff, 0, 0, 7}}));
    interface.ipv6.reset();
    EXPECT_TRUE(LinkControl::groups_of(interface).empty());
}

TEST(NewLink, HoldsADatagramUntilAnotherQueueHearsFromTheGateway) {
    Station first;
    Station second(dual_stack(), {}, &first.neighbours);
    second.send(far4, hello);
    second.sent();
    first.take(Link{}.arp(2, router4, server4));
    EXPECT_EQ(second.sent(), (Frames{Link{router_mac, our_mac}.udp(server4, far4, hello)}));
}

TEST_F(SettledLink, AnswersArpForItsOwnAddressAndLearnsWhoAsked) {
    take(Link{broadcast_mac, peer_mac}.arp(1, near4, at("192.0.2.8:0")));
    EXPECT_EQ(sent(), Frames{});
    EXPECT_FALSE(neighbours.find(Ip::of(near4)));
    take(Link{broadcast_mac, peer_mac}.arp(1, near4, server4));
    EXPECT_EQ(sent(), Frames{to_peer.arp(2, server4, near4)});
    EXPECT_EQ(next_hop_to(near4), peer_mac);
}

TEST_F(SettledLink, AnswersASolicitationFromTheLinkAndLearnsWhoAsked) {
    const Link in{{0x33, 0x33, 0xff, 0, 0, 7}, peer_mac};
    const Address group = at("[ff02::1:ff00:7]:0");
    take(in.solicitation(near6, group, at("[2001:db8::100:7]:0")));
    take(in.solicitation(near6, group, server6, 254));
    take(in.icmp(near6, group, 135, join({word(0), word(0), server6.ip, word(0x0100), peer_mac}),
                 255));
    EXPECT_EQ(sent(), Frames{});
    take(in.solicitation(near6, group, server6));
    EXPECT_EQ(sent(), Frames{to_peer.advertisement(server6, near6, 0x60)});
    EXPECT_EQ(next_hop_to(near6), peer_mac);
}

TEST_F(SettledLink, DefendsItsAddressAgainstAHostThatWouldTakeIt) {
    take(from_peer.icmp({}, at("[ff02::1:ff00:7]:0"), 135, join({word(0), word(0), server6.ip}),
                        255));
    EXPECT_EQ(sent(), Frames{to_all_nodes.advertisement(server6, all_nodes, 0x20)});
}

TEST_F(SettledLink, AnswersPingsToItsOwnAddresses) {
    const ByteVector body = join({word(7), word(1), hello});
    take(from_peer.icmp(far4, at("192.0.2.255:0"), 8, body));
    take(from_peer.icmp(far6, all_nodes, 128, body));
    take(from_peer.icmp(far4, server4, 0, body));
    take(from_peer.icmp(far4, server4, 8, ByteVector(1400)));
    take(from_peer.icmp(far4, server4, 8, body));
    take(from_peer.icmp(far6, server6, 128, body));
    EXPECT_EQ(sent(), (Frames{to_peer.icmp(server4, far4, 0, body),
                              to_peer.icmp(server6, far6, 129, body)}));
}

TEST_F(SettledLink, LimitsPingsAndStillAnswersArp) {
    for (int count = 0; count < 500; ++count) {
        take(from_peer.icmp(far4, server4, 8, hello));
    }
    EXPECT_EQ(std::ssize(sent()), LinkControl::allowance.burst);
    EXPECT_EQ(dropped(EthernetDrop::rate_limited), 500U - LinkControl::allowance.burst);
    take(from_peer.arp(1, near4, server4));
    EXPECT_EQ(sent().size(), 1U);
}

TEST_F(SettledLink, AsksOnceForANeighbourAndThenSendsWhatWaitedInOrder) {
    send(near4, word(1));
    send(near6, word(2));
    send(near4, word(3));
    EXPECT_EQ(sent(), (Frames{to_all.arp(1, server4, near4), solicitation_of(near6, "9")}));
    take(from_peer.arp(2, near4, server4));
    take(from_peer.advertisement(near6, server6, 0x60));
    EXPECT_EQ(sent(),
              (Frames{to_peer.udp(server4, near4, word(1)), to_peer.udp(server6, near6, word(2)),
                      to_peer.udp(server4, near4, word(3))}));
}

TEST_F(SettledLink, AsksAgainForASilentNeighbourAndThenGivesUp) {
    for (std::size_t count = 0; count < EthernetTransport::max_waiting + 1; ++count) {
        send(near4, hello);
    }
    EXPECT_EQ(dropped(EthernetDrop::no_neighbour), 1U);
    EXPECT_EQ(sent().size(), 1U);
    EXPECT_EQ(next_hop_to(far4), router_mac);
    EXPECT_EQ(sent(250ms), Frames{to_all.arp(1, server4, near4)});
    EXPECT_EQ(sent(EthernetTransport::max_wait), Frames{});
    EXPECT_EQ(dropped(EthernetDrop::no_neighbour), EthernetTransport::max_waiting + 1);
}

TEST_F(SettledLink, FollowsAGatewayThatFailsOver) {
    take(Link{broadcast_mac, peer_mac}.arp(1, router4, router4));
    take(from_peer.advertisement(router6, all_nodes, 0));
    sent();
    EXPECT_EQ(next_hop_to(far4), peer_mac);
    EXPECT_EQ(next_hop_to(far6), router_mac) << "it did not ask to override";
    take(from_peer.advertisement(router6, all_nodes, 0x20));
    sent();
    EXPECT_EQ(next_hop_to(far6), peer_mac);
}

TEST_F(SettledLink, AsksAfterStaleNeighboursEachSecondAndUsesThemMeanwhile) {
    take(from_peer.arp(2, near4, server4));
    EXPECT_EQ(sent(Neighbours::fresh_for),
              (Frames{to_all.arp(1, server4, router4), solicitation_of(router6, "1")}));
    EXPECT_EQ(sent(500ms), Frames{});
    EXPECT_EQ(next_hop_to(far4), router_mac);
    send(near4, hello);
    send(near4, hello);
    const ByteVector datagram = to_peer.udp(server4, near4, hello);
    EXPECT_EQ(sent(), (Frames{datagram, to_all.arp(1, server4, near4), datagram}));
}

TEST_F(SettledLink, LearnsNothingFromADatagramWhoseSourceMayBeForged) {
    take(from_peer.udp(at("192.0.2.1:5"), server4, hello));
    sent();
    EXPECT_EQ(next_hop_to(far4), router_mac);
}

Ip numbered(std::uint64_t number) {
    return {Ip::of(near6).front, __builtin_bswap64(number)};
}

TEST(NeighbourTable, ForgetsTheLongestSilentButNeverAGateway) {
    Neighbours table(dual_stack());
    table.learn(Ip::of(router4), router_mac, false, {});
    constexpr std::uint64_t last = 5 * Neighbours::capacity;
    for (std::uint64_t number = 1; number <= last; ++number) {
        table.learn(numbered(number), peer_mac, true, Instant{number * 1ms});
    }
    EXPECT_EQ(table.find(Ip::of(router4)), router_mac);
    EXPECT_FALSE(table.find(numbered(1)));
    for (std::uint64_t number = last - 1000; number <= last; ++number) {
        ASSERT_EQ(table.find(numbered(number)), peer_mac);
    }
}

TEST(NeighbourTable, NeverGivesOneNeighboursAddressForAnothersWhileThreadsWrite) {
    Neighbours table(dual_stack());
    const auto churn = [&](std::uint64_t start) {
        for (std::uint64_t turn = start; turn < start + 50'000; ++turn) {
            const std::uint64_t number = 1 + turn % (3 * Neighbours::capacity);
            const std::uint64_t other = 1 + turn * 7 % (3 * Neighbours::capacity);
            table.learn(numbered(number), load<MacAddress>(&number), true, Instant{turn * 1ms});
            const auto expected = load<MacAddress>(&other);
            ASSERT_EQ(table.find(numbered(other)).value_or(expected), expected);
        }
    };
    const std::jthread second(churn, 5000);
    churn(0);
}

}  // namespace
}  // namespace tactus::detail::frames
