#include <gtest/gtest.h>

#include <tactus/net/io/socket_address.hpp>

#include "net/io/loopback.hpp"

namespace tactus::detail {
namespace {

Message next_message(const SocketGroup& group, int index = 0) {
    std::array<std::uint8_t, max_datagram_bytes> buffer{};
    SocketAddress from;
    socklen_t from_size = SocketAddress::capacity;
    ssize_t size = -1;
    const bool arrived = eventually([&] {
        size = recvfrom(group.descriptor(index), buffer.data(), buffer.size(), 0, from.data(),
                        &from_size);
        return size >= 0;
    });
    if (!arrived) {
        throw std::runtime_error("nothing arrived at the server");
    }
    return {from.address(), std::string{text_of(Bytes{buffer}.first(size))}};
}

void reply(const SocketGroup& group, const Address& to, const std::string& text) {
    const SocketAddress target{to};
    ASSERT_GE(
        sendto(group.descriptor(0), text.data(), text.size(), 0, target.data(), target.size()), 0);
}

TEST(AddressText, ReadsBackWhatItWrites) {
    for (const char* text :
         {"192.0.2.1:7777", "0.0.0.0:0", "[::1]:65535", "[::]:1", "[2001:db8::ff00:42:8329]:443"}) {
        EXPECT_EQ(to_string(parse_address(text).value()), text);
    }
}

TEST(AddressText, LocalhostAndMappedAddressesAreIpv4) {
    EXPECT_EQ(parse_address("localhost:80"), Address::ipv4({127, 0, 0, 1}, 80));
    EXPECT_EQ(parse_address("[::ffff:192.0.2.1]:80"), Address::ipv4({192, 0, 2, 1}, 80));
}

TEST(AddressText, RefusesAllButAnAddressAndAPort) {
    for (const char* text :
         {"", ":", ":80", "192.0.2.1", "192.0.2.1:", "192.0.2:80", "192.0.2.256:80",
          "192.0.2.1:65536", "192.0.2.1:-1", "192.0.2.1:+1", "192.0.2.1:80 ", " 192.0.2.1:80",
          "::1:80", "[::1]", "[::1:80", "[:80", "[]:80", "[192.0.2.1]:80", "example.com:80"}) {
        EXPECT_FALSE(parse_address(text)) << text;
    }
    EXPECT_FALSE(parse_address(std::string{"192.0.2.1"} + '\0' + "x:80"));
}

TEST(SystemClock, SleepLastsUntilItsDeadline) {
    const SystemClock clock;
    const Instant deadline = clock.now() + 2ms;
    sleep_until(deadline);
    EXPECT_GE(clock.now(), deadline);
    sleep_until(Instant::min());
}

TEST(SocketGroup, SteersByTheSecondByte) {
    constexpr int count = 3;
    const SocketGroup group{at("127.0.0.1"), count, true};
    UdpSocket client;
    for (int steering = 0; steering < 256; ++steering) {
        const std::string text{'x', static_cast<char>(steering)};
        ASSERT_TRUE(client.send(group.address(), bytes_of(text)));
        ASSERT_EQ(next_message(group, steering % count).text, text);
    }
    client.send(group.address(), bytes_of("x"));
    EXPECT_EQ(next_message(group, 0).text, "x");
}

TEST(SocketGroup, SteersBothFamiliesOnADualStackPort) {
    if (!has_ipv6()) {
        GTEST_SKIP() << "this machine has no IPv6";
    }
    const SocketGroup group{at("[::]"), 4, true};
    UdpSocket client;
    for (const char* host : {"127.0.0.1", "[::1]"}) {
        for (char steering = 0; steering < 4; ++steering) {
            client.send(at(host, group.address().port), bytes_of(std::string{'x', steering}));
            EXPECT_EQ(next_message(group, steering).from.ip, at(host).ip);
        }
    }
}

TEST(SocketGroup, RefusesAPortThatAnotherGroupHolds) {
    for (const int count : {1, 2}) {
        const SocketGroup holder{at("127.0.0.1"), count, true};
        const std::string failure = failure_of([&] { SocketGroup(holder.address(), count, true); });
        EXPECT_TRUE(mentions(failure, to_string(holder.address()))) << failure;
        EXPECT_TRUE(mentions(failure, "choose another port")) << failure;
    }
}

TEST(UdpSocket, ReceivesNothingBeforeItsFirstSend) {
    UdpSocket client;
    std::array<std::uint8_t, 8> buffer{};
    EXPECT_FALSE(client.receive(buffer));
    EXPECT_FALSE(client.last_error());
}

TEST(UdpSocket, TalksToBothFamilies) {
    if (!has_ipv6()) {
        GTEST_SKIP() << "this machine has no IPv6";
    }
    UdpSocket client;
    for (const char* host : {"127.0.0.1", "[::1]", "127.0.0.1"}) {
        const SocketGroup server{at(host), 1, false};
        ASSERT_TRUE(client.send(server.address(), bytes_of("ping")));
        reply(server, next_message(server).from, "pong");
        const Message answer = next_message(client);
        EXPECT_EQ(answer.from, server.address());
        EXPECT_EQ(answer.text, "pong");
    }
}

TEST(UdpSocket, SkipsOversizedDatagrams) {
    const SocketGroup server{at("127.0.0.1"), 1, false};
    UdpSocket client;
    client.send(server.address(), bytes_of("ping"));
    const Address from = next_message(server).from;
    reply(server, from, std::string(max_datagram_bytes + 1, 'x'));
    reply(server, from, "fits");
    EXPECT_EQ(next_message(client).text, "fits");
}

TEST(UdpSocket, IsNotDisturbedByAClosedPort) {
    const SocketGroup server{at("127.0.0.1"), 1, false};
    const Address closed = SocketGroup{at("127.0.0.1"), 1, false}.address();
    UdpSocket client;
    EXPECT_TRUE(client.send(closed, bytes_of("anyone?")));
    EXPECT_TRUE(client.send(server.address(), bytes_of("ping")));
    reply(server, next_message(server).from, "pong");
    EXPECT_EQ(next_message(client).text, "pong");
    EXPECT_FALSE(client.last_error());
}

TEST(SocketGroup, CountsWhatAFullBufferLoses) {
    const SocketGroup server{at("127.0.0.1"), 1, false};
    EXPECT_EQ(server.receive_drops(), 0U);
    UdpSocket client;
    const std::array<std::uint8_t, max_datagram_bytes> payload{};
    EXPECT_TRUE(eventually([&] {
        client.send(server.address(), payload);
        return server.receive_drops() > 0;
    }));
}

TEST(UdpSocket, SaysWhyASendFailed) {
    UdpSocket client;
    EXPECT_FALSE(client.send(at("127.0.0.1", 0), bytes_of("to no port")));
    EXPECT_EQ(client.last_error(), std::errc::invalid_argument);
}

TEST(UdpSocket, KeepsItsPortWhenMovedAndLosesItWhenClosed) {
    const SocketGroup server{at("127.0.0.1"), 1, false};
    UdpSocket original;
    original.send(server.address(), {});
    const Address first = next_message(server).from;

    UdpSocket moved = std::move(original);
    moved.send(server.address(), {});
    EXPECT_EQ(next_message(server).from, first);

    moved.close();
    const SocketGroup next_holder{first, 1, false};
    moved.send(server.address(), {});
    EXPECT_NE(next_message(server).from, first);
}

}  // namespace
}  // namespace tactus::detail
