// Both kinds of browser connection over real sockets, with the test in the place of the shards.
#include <gtest/gtest.h>

#include <tactus/control/http/websocket_server.hpp>
#include <tactus/control/webtransport/generated_certificates.hpp>
#include <tactus/control/webtransport/webtransport_server.hpp>
#include <tactus/net/io/udp_socket.hpp>

#include "control/browser_connection.hpp"
#include "support/port.hpp"
#include "support/waiting.hpp"

namespace tactus::detail {
namespace {

class Tunnels : public testing::Test {
protected:
    void make_groups(int threads, std::size_t capacity) {
        for (int thread = 0; thread < threads; ++thread) {
            groups.emplace_back(queues.add_tunnel_queues(capacity));
        }
    }

    Address serve_webtransport(const Address& bind = any_loopback_port) {
        return webtransport.emplace(bind, WebTransportSettings{}, certificate, groups).address();
    }

    static bool settles(BrowserConnection& browser) {
        return comes_true([&] {
            browser.poll([](Bytes) {});
            return browser.status != 0 || browser.is_closed;
        });
    }

    /// Whether a datagram of the largest size gets to the shard that it names, and back.
    bool echoes(BrowserConnection& browser, int shard) {
        std::vector<std::uint8_t> sent(max_datagram_bytes, ++last_mark);
        sent[steering_offset] = static_cast<std::uint8_t>(shard);
        bool has_come_back = false;
        return comes_true([&] {
                   browser.send(sent);
                   queues.each_handed_off(shard, [&](const Datagram& datagram) {
                       queues.tunnel_out(shard, datagram);
                   });
                   browser.poll(
                       [&](Bytes bytes) { has_come_back |= std::ranges::equal(bytes, sent); });
                   return has_come_back || browser.is_closed;
               }) &&
               has_come_back;
    }

    bool comes_to_have(std::uint64_t connections) {
        return comes_true(
            [&] { return total_of(groups, &TunnelGroup::connections) == connections; });
    }

    std::uint8_t last_mark = 0;
    WallTime now = wall_time_now();
    LiveKeys keys{Keys::random()};
    GeneratedCertificates generated{keys};
    CertificateSource certificate = [this] { return generated.to_serve(now); };
    ShardQueues queues{2, true};
    TunnelGroups groups;
    std::optional<WebTransportServer> webtransport;
};

TEST_F(Tunnels, WebTransportSpreadsOverThreadsAndCarriesWholeDatagramsToEachShard) {
    make_groups(3, 200);
    const Address server = serve_webtransport();
    std::vector<std::unique_ptr<BrowserConnection>> browsers;
    // Each goes to a random thread, so the limit is never reached unless one thread gets none.
    while (std::ranges::any_of(groups, [](auto& group) { return group.sent.value() == 0; })) {
        ASSERT_LT(browsers.size(), 100U);
        BrowserConnection& browser = *browsers.emplace_back(open_webtransport(server));
        ASSERT_TRUE(echoes(browser, browsers.size() % 2));
        EXPECT_EQ(browser.certificate_hash, generated.hashes_for_ticket(now).front());
    }
    browsers.clear();
    EXPECT_TRUE(comes_to_have(0));
}

TEST_F(Tunnels, WebTransportAnswersFromTheAddressThatWasUsed) {
    make_groups(1, 1);
    const std::uint16_t port = serve_webtransport(Address::ipv4({}, 0)).port;
    // A QUIC client ignores packets that come from any other.
    EXPECT_TRUE(echoes(*open_webtransport(Address::ipv4({127, 0, 0, 2}, port)), 0));
}

TEST_F(Tunnels, WebTransportRefusesAStrangePageAndOneTooManyAndThenHasRoomAgain) {
    make_groups(1, 1);
    const Address server = serve_webtransport();
    auto strange = open_webtransport(server, "https://elsewhere.example");
    ASSERT_TRUE(settles(*strange));
    EXPECT_EQ(strange->status, 403);
    ASSERT_TRUE(comes_to_have(1));

    const auto extra = open_webtransport(server);
    ASSERT_TRUE(settles(*extra));
    EXPECT_TRUE(extra->is_closed);
    EXPECT_GE(total_of(groups, &TunnelGroup::refused), 2U);

    strange.reset();
    ASSERT_TRUE(comes_to_have(0));
    const auto last = open_webtransport(server, "https://game.example");
    EXPECT_TRUE(echoes(*last, 0));
    webtransport.reset();
    EXPECT_TRUE(comes_true([&] {
        last->poll([](Bytes) {});
        return last->is_closed;
    }));
}

TEST_F(Tunnels, WebTransportOffersItsVersionOnlyForAPacketOfFullSize) {
    make_groups(1, 1);
    const Address server = serve_webtransport();
    UdpSocket socket;
    const auto send_with_id = [&](std::uint8_t id, std::size_t size) {
        std::vector<std::uint8_t> packet{0xc0, 0x1a, 0x1a, 0x1a, 0x1a, 0, 1, id};
        packet.resize(size);
        socket.send(server, packet);
    };
    send_with_id(7, 1199);
    send_with_id(8, 1200);
    std::array<std::uint8_t, 1500> buffer{};
    std::optional<UdpSocket::Received> answer;
    ASSERT_TRUE(comes_true([&] { return (answer = socket.receive(buffer)).has_value(); }));
    EXPECT_EQ(std::vector(answer->bytes.begin() + 1, answer->bytes.end()),
              (std::vector<std::uint8_t>{0, 0, 0, 0, 1, 8, 0, 0, 0, 0, 1}));
}

TEST_F(Tunnels, WebSocketsSpreadEvenlyAndOnePortTakesThemWithAndWithoutTls) {
    make_groups(2, 2);
    int port = 0;
    const Descriptor port_holder = reserve_port(port);
    const Address address = Address::ipv4({127, 0, 0, 1}, port);
    const WebSocketServer server(address, {}, certificate, groups);
    std::vector<std::unique_ptr<BrowserConnection>> browsers;
    for (int index = 0; index < 4; ++index) {
        ASSERT_TRUE(echoes(*browsers.emplace_back(open_websocket(address, index < 2)), index % 2));
    }
    EXPECT_EQ(browsers.front()->certificate_hash, generated.hashes_for_ticket(now).front());
    ASSERT_TRUE(comes_to_have(4));
    EXPECT_EQ(groups.front().connections.value(), 2U);
    browsers.clear();
    EXPECT_TRUE(comes_to_have(0));
}

}  // namespace
}  // namespace tactus::detail
