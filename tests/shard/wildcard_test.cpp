// A host that is bound to every address. The kernel would answer all of loopback from 127.0.0.1.
#include <tactus/client/client.hpp>
#include <tactus/net/io/udp_socket.hpp>

#include "shard/live_host.hpp"

namespace tactus::detail {
namespace {

/// A player behind a NAT, which lets in only what comes from where the player last wrote.
struct NatPlayer final : DatagramSink {
    NatPlayer(const std::string& ticket, std::uint8_t last_octet)
        : server(Address::ipv4({127, 0, 0, last_octet}, 0)),
          client(*only_arena()[0], ticket, ClientOptions{.connect_timeout = test_patience},
                 SystemClock().now()) {}

    MutableBytes prepare() override { return buffer; }
    void send(const Address& to, std::size_t size) override {
        server.port = to.port;
        socket.send(server, Bytes(buffer).first(size));
    }

    bool play_until(const auto& done) {
        return comes_true([&] {
            while (const auto received = socket.receive(buffer)) {
                if (received->from == server) {
                    client.receive(received->bytes, SystemClock().now());
                } else if (server.port != 0) {  // Or it is for the socket's last player.
                    ++turned_away;
                }
            }
            client.update(*this, SystemClock().now());
            return done();
        });
    }

    bool play_on() {
        const std::uint64_t goal = client.stats().snapshots_received + 5;
        return play_until([&] { return client.stats().snapshots_received >= goal; });
    }

    Address server;
    UdpSocket socket;
    Client client;
    int turned_away = 0;
    std::array<std::uint8_t, max_datagram_bytes> buffer{};
};

class WildcardHost : public LiveHost {};

TEST_P(WildcardHost, AnswersEachPlayerFromTheAddressTheyUsedAfterAHandOffToo) {
    start({.udp = Address::ipv4({}, 0), .shards = 2, .steer = false});
    // One socket's packets all reach one shard, so those for one of the matches are handed off.
    UdpSocket shared;
    for (const int shard : {0, 1}) {
        NatPlayer player(ticket(shard), 2);
        player.socket = std::move(shared);
        ASSERT_TRUE(player.play_on());
        with_match(shard,
                   [](Match& match, Instant now) { match.end(DisconnectReason::kicked, now); });
        ASSERT_TRUE(
            player.play_until([&] { return player.client.state() == ClientState::closed; }));
        EXPECT_EQ(player.turned_away, 0);
        shared = std::move(player.socket);
    }
    EXPECT_GT(total(&ShardMetrics::packets_handed_off), 0U);
}

TEST_P(WildcardHost, RefusesFromTheAddressThatWasUsed) {
    start({.udp = Address::ipv4({}, 0)});
    const std::string stale = ticket(0);
    with_match(0, [](Match& match, Instant now) {
        match.seats().release(seat_at(0), DisconnectReason::kicked, now);
    });
    NatPlayer player(stale, 3);
    ASSERT_TRUE(player.play_until([&] { return player.client.state() == ClientState::closed; }));
    EXPECT_EQ(player.client.reason(), DisconnectReason::kicked);
}

TEST_P(WildcardHost, FollowsAPlayerWhoChangesEitherEndsAddress) {
    start({.udp = Address::ipv4({}, 0)});
    NatPlayer player(ticket(0), 2);
    ASSERT_TRUE(player.play_on());
    player.socket.close();
    ASSERT_TRUE(player.play_on());
    EXPECT_EQ(player.turned_away, 0);

    player.server.ip.back() = 3;
    ASSERT_TRUE(player.play_on());
    EXPECT_EQ(player.client.stats().reconnects, 0U);
}

INSTANTIATE_TEST_SUITE_P(On, WildcardHost, both_backends);

}  // namespace
}  // namespace tactus::detail
