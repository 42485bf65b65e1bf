// Datagrams in and out of Ethernet frames.
#include <gtest/gtest.h>

#include <tactus/core/random.hpp>

#include "net/io/ethernet/frames.hpp"

namespace tactus::detail::frames {
namespace {

using Frames = std::vector<ByteVector>;

constexpr Link to_router{router_mac, our_mac};

ByteVector noise(std::size_t size) {
    Random random{size};
    ByteVector bytes(size);
    std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(random.next()); });
    return bytes;
}

ByteVector with(ByteVector frame, std::size_t offset, const std::string& hex) {
    std::ranges::copy(from_hex(hex), frame.begin() + static_cast<int>(offset));
    return frame;
}

/// With its IPv4 header's checksum made right again.
ByteVector resummed(const ByteVector& frame) {
    const Bytes header = Bytes(frame).subspan(14, std::size_t{4} * (frame[14] & 15));
    return with(frame, 14, to_hex(summed({header.begin(), header.end()}, 10)));
}

void expect_dropped(const ByteVector& frame, EthernetDrop reason) {
    Station station;
    EXPECT_TRUE(station.take(frame).empty()) << to_hex(frame);
    EXPECT_EQ(station.dropped(reason), 1U) << to_hex(frame);
    EXPECT_TRUE(station.queue.sent.empty());
}

TEST(Checksum, MatchesTheExampleInRfc1071) {
    EXPECT_EQ(big_endian(fold(sum_of(from_hex("0001f203f4f5f6f7")))), 0xddf2);
}

TEST(Checksum, MatchesThePlainSumAtEveryLengthAndAlignment) {
    for (std::size_t size = 0; size < 1400; size += size < 200 ? 1 : 37) {
        for (const ByteVector& bytes :
             {noise(size + size % 5), ByteVector(size + size % 5, 0xff)}) {
            const Bytes part = Bytes(bytes).last(size);
            ASSERT_EQ(big_endian(checksum_for(sum_of(part))), plain_checksum(part)) << size;
            ASSERT_EQ(big_endian(checksum_for(portable_sum_of(part))), plain_checksum(part))
                << size;
        }
    }
}

TEST(EthernetUdp, CarriesEverySizeBothWaysInBothFamiliesTaggedOrNot) {
    for (const std::uint16_t vlan : {0, 4094}) {
        Station station(dual_stack(vlan));
        station.settle(vlan);
        for (const auto& [player, server] : {std::pair(far4, server4), {far6, server6}}) {
            for (const std::size_t size : {0, 1, 23, 24, 70, 351, 1199, 1200}) {
                const ByteVector payload = noise(size);
                const auto batch = station.take(Link{.vlan = vlan}.udp(player, server, payload));
                ASSERT_EQ(batch.size(), 1U);
                EXPECT_EQ(batch[0].from, player);
                EXPECT_EQ(to_hex(batch[0].bytes), to_hex(payload));

                station.send(player, payload);
                const Link out{router_mac, our_mac, vlan};
                EXPECT_EQ(station.sent(), Frames{out.udp(server, player, payload)});
            }
        }
    }
}

TEST(EthernetUdp, AnswersFromThePortThatWasWrittenToWhicheverShardReadIt) {
    Interface interface = dual_stack();
    interface.ports = 3;
    Station reader(interface);
    Station owner(interface);
    owner.settle();
    for (const auto& [player, first] : {std::pair(far4, server4), {far6, server6}}) {
        for (const std::uint16_t port : {7779, 7777, 7778}) {
            const Address server{first.ip, port};
            const auto batch = reader.take(Link{}.udp(player, server, hello));
            ASSERT_EQ(batch.size(), 1U);
            owner.send(batch[0].from, hello);
            EXPECT_EQ(owner.sent(), Frames{to_router.udp(server, player, hello)});
        }
    }
}

TEST(EthernetUdp, SendsFromWhereTheDatagramWasBuilt) {
    Station station;
    station.settle();
    const MutableBytes buffer = station.transport.prepare();
    station.transport.send(far6, 300);
    EXPECT_EQ(station.queue.last_frame_end, buffer.data() + 300);
}

TEST(EthernetUdp, SendsAChecksumOfZeroAsAllOnes) {
    Station station;
    station.settle();
    const ByteVector first = to_router.udp(server6, far6, word(0));
    station.send(far6, Bytes(first).subspan(60, 2));
    EXPECT_EQ(to_hex(Bytes(station.sent().at(0)).subspan(60, 2)), "ffff");
}

TEST(EthernetUdp, FinishesTheChecksumsOfAFamilyThatTheCardRefuses) {
    Station station(dual_stack(), {.ipv4 = true});
    station.settle();
    station.send(far6, hello);
    EXPECT_EQ(station.queue.last_request.ip_bytes, 0);
    EXPECT_EQ(station.sent().at(0), (Link{router_mac, our_mac}.udp(server6, far6, hello)));
    station.send(far4, hello);
    EXPECT_EQ(station.queue.last_request.ip_bytes, 20);
}

TEST(EthernetUdp, LeavesACardWhatItNeedsToFinishTheChecksums) {
    Station station(dual_stack(5), {.ipv4 = true, .ipv6 = true});
    station.settle(5);
    for (const auto& [player, server] : {std::pair(far4, server4), {far6, server6}}) {
        station.send(player, hello);
        const auto [link_bytes, ip_bytes] = station.queue.last_request;
        ASSERT_EQ(link_bytes, 18);
        ASSERT_EQ(ip_bytes, player.is_ipv4() ? 20 : 40);

        // A card sums the fields as it finds them.
        ByteVector frame = station.sent().at(0);
        const auto finish = [&](std::size_t start, std::size_t size, std::size_t field) {
            frame = with(frame, start + field,
                         to_hex(word(plain_checksum(Bytes(frame).subspan(start, size)))));
        };
        finish(link_bytes + ip_bytes, 8 + hello.size(), 6);
        if (player.is_ipv4()) {
            finish(link_bytes, ip_bytes, 10);
        }
        EXPECT_EQ(frame, (Link{router_mac, our_mac, 5}.udp(server, player, hello)));
    }
}

TEST(EthernetUdp, TakesPaddingOptionsAndAbsentOrUnfinishedChecksums) {
    const ByteVector plain = Link{}.udp(far4, server4, hello);
    const ByteVector optioned =
        join({Bytes(plain).first(34), from_hex("01010100"), Bytes(plain).subspan(34)});
    const std::size_t unfinished = 0xffff - plain_checksum(pseudo_header(far4, server4, 17, 13));
    for (const ByteVector& frame :
         {join({plain, noise(13)}), resummed(with(optioned, 14, "46000025")),
          with(plain, 40, "0000"), with(plain, 40, to_hex(word(unfinished)))}) {
        Station station;
        const auto batch = station.take(frame);
        ASSERT_EQ(batch.size(), 1U) << to_hex(frame);
        EXPECT_EQ(to_hex(batch[0].bytes), to_hex(hello));
    }
}

TEST(EthernetUdp, ChecksSumsItselfUnlessTheCardHas) {
    const ByteVector v4 = Link{}.udp(far4, server4, hello);
    const ByteVector v6 = Link{}.udp(far6, server6, hello);
    for (const ByteVector& frame :
         {with(v4, 22, "3f"), with(v4, 46, "00"), with(v6, 66, "00"), with(v6, 60, "0000")}) {
        expect_dropped(frame, EthernetDrop::bad_checksum);
    }
    Station station;
    station.queue.verified = true;
    EXPECT_EQ(station.take(with(v4, 46, "00")).size(), 1U);
}

TEST(EthernetUdp, DropsEveryTruncation) {
    for (const ByteVector& whole :
         {Link{}.udp(far4, server4, hello), Link{}.udp(far6, server6, hello),
          Link{}.arp(1, near4, server4), Link{}.solicitation(near6, server6, server6)}) {
        for (auto end = whole.begin(); end != whole.end(); ++end) {
            expect_dropped({whole.begin(), end}, EthernetDrop::malformed);
        }
    }
}

TEST(EthernetUdp, NamesWhatIsWrongWithAFrame) {
    const ByteVector v4 = Link{}.udp(far4, server4, hello);
    const ByteVector v6 = Link{}.udp(far6, server6, hello);
    for (const ByteVector& frame :
         {with(v4, 14, "44"), with(v4, 14, "65"), with(v4, 38, "0007"), with(v4, 38, "000e"),
          with(v6, 22, to_hex(far4.ip)), Link{}.udp(at("224.0.0.1:5"), server4, hello),
          Link{}.udp(at("127.0.0.1:5"), server4, hello), Link{}.udp(at("[::1]:5"), server6, hello),
          Link{}.udp(at("203.0.113.9:0"), server4, hello)}) {
        expect_dropped(frame, EthernetDrop::malformed);
    }
    for (const ByteVector& frame :
         {resummed(with(v4, 20, "2000")), resummed(with(v4, 20, "0001")), with(v6, 20, "2c")}) {
        expect_dropped(frame, EthernetDrop::fragment);
    }
    for (const ByteVector& frame :
         {Link{}.udp(far4, at("192.0.2.8:7777"), hello),
          Link{}.udp(far4, at("192.0.2.7:7778"), hello),
          Link{}.udp(far6, at("[2001:db8::7]:7776"), hello),
          Link{peer_mac}.udp(far4, server4, hello), Link{broadcast_mac}.udp(far4, server4, hello),
          Link{.vlan = 5}.udp(far4, server4, hello), Link{}.ip(far4, server4, 6, noise(20)),
          Link{}.carry(0x88cc, noise(46))}) {
        expect_dropped(frame, EthernetDrop::not_ours);
    }
    Station station;
    EXPECT_TRUE(station.take(Link{}.udp(far4, server4, noise(1201))).empty());
    EXPECT_EQ(station.counters.oversized.value(), 1U);
}

TEST(EthernetUdp, KeepsToItsVlanWhoeverStripsTheTag) {
    Station station(dual_stack(5));
    const auto takes = [&](int inner) {
        return !station.take(Link{.vlan = inner}.udp(far4, server4, hello)).empty();
    };
    EXPECT_TRUE(takes(0xe005)) << "priority bits are no part of the number";
    EXPECT_FALSE(takes(0));
    EXPECT_FALSE(takes(4));
    station.queue.stripped_vlan = 5;
    EXPECT_TRUE(takes(0));
    EXPECT_FALSE(takes(5));
    station.queue.stripped_vlan = 4;
    EXPECT_FALSE(takes(0));
    EXPECT_FALSE(takes(1));
}

TEST(EthernetUdp, ReadsPastAFloodOfJunkButNotForEver) {
    Station station;
    const ByteVector good = Link{}.udp(far4, server4, hello);
    station.queue.arriving.assign(1000, noise(60));
    EXPECT_EQ(station.take(good).size(), 1U);
    station.queue.arriving.assign(10'000, noise(60));
    EXPECT_TRUE(station.take(good).empty());
}

TEST(EthernetUdp, CountsAndSurvivesAFullRingAndAnEmptyPool) {
    Station station;
    station.settle();
    station.queue.ring_is_full = true;
    station.send(far4, hello);
    EXPECT_EQ(station.sent(), Frames{});
    station.queue.ring_is_full = false;
    station.queue.pool_is_empty = true;
    station.send(far4, noise(1200));
    station.take(Link{}.arp(1, near4, server4));
    EXPECT_EQ(station.sent(), Frames{});
    EXPECT_EQ(station.dropped(EthernetDrop::ring_full), 1U);
    EXPECT_EQ(station.dropped(EthernetDrop::pool_empty), 2U);
    EXPECT_EQ(station.counters.send_failures.value(), 2U);

    station.queue.pool_is_empty = false;
    station.send(far4, hello);
    EXPECT_EQ(station.sent(), Frames{to_router.udp(server4, far4, hello)});
}

TEST(EthernetUdp, HasNoRouteWithoutAGatewayOrInAFamilyThatItLacks) {
    Station station({.ipv4 = Subnet::parse("192.0.2.7/24"), .port = 7777});
    station.send(far4, hello);
    station.send(near6, hello);
    EXPECT_EQ(station.dropped(EthernetDrop::no_route), 2U);
}

TEST(EthernetUdp, CanStandForEveryAddress) {
    Interface everyone = dual_stack();
    everyone.stands_for_all = true;
    Station station(everyone);
    station.settle();
    const Address player = at("198.51.100.3:9");
    ASSERT_EQ(station.take(Link{}.udp(far4, player, hello)).size(), 1U);
    EXPECT_EQ(station.transport.destination(0), player);
    std::ranges::copy(hello, station.transport.prepare().begin());
    station.transport.send_from(player, far4, hello.size());
    EXPECT_EQ(station.sent(), Frames{to_router.udp(player, far4, hello)});
}

}  // namespace
}  // namespace tactus::detail::frames
