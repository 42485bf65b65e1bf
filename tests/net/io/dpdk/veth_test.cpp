// `tactus serve --backend dpdk` on one end of a veth pair, and the kernel's own stack, with
// ordinary clients, on the other. Each end is in a namespace of the test's own.
#include <csignal>

#include <linux/if_packet.h>
#include <net/if.h>
#include <nlohmann/json.hpp>
#include <sys/socket.h>

#include <tactus/control/http/client.hpp>

#include "cli/child.hpp"
#include "control/failure.hpp"
#include "net/io/dpdk/namespaces.hpp"
#include "net/io/ethernet/frames.hpp"
#include "shard/players.hpp"

namespace tactus::detail {
namespace {

const std::string on_veth = "device = \"net_af_packet0,iface=inner\"\n";
const std::string with_ipv4 = "ipv4 = \"192.0.2.7/24\"\n";
const std::string with_ipv6 = "ipv6 = \"2001:db8::7/64\"\n";

class Veth : public testing::Test {
protected:
    void SetUp() override {
        try {
            inside.emplace();
            outside.emplace();
        } catch (const std::system_error& error) {
            GTEST_SKIP() << error.what();
        }
        const std::string failure = inside->failure_of(
            "ip link set lo up; ip link add name inner address 02:00:00:00:00:07 up type veth "
            "peer name outer netns " +
            outside->path());
        if (!failure.empty()) {
            GTEST_SKIP() << failure;
        }
        run_outside("ip link set lo up; ip link set outer up");
    }

    void TearDown() override {
        if (server_) {
            server_->signal(SIGTERM);
            EXPECT_EQ(server_->status(), 0) << server_->err();
        }
    }

    void run_outside(const std::string& commands) { EXPECT_EQ(outside->failure_of(commands), ""); }

    /// Makes the far end a neighbour in the family, and checks that the server answers its ping.
    void join_ipv4(const std::string& device) {
        run_outside("ip address add 192.0.2.1/24 dev " + device + "; ping -c1 -w60 192.0.2.7");
    }

    void join_ipv6(const std::string& device) {
        run_outside("ip address add 2001:db8::1/64 nodad dev " + device +
                    "; ip address add fe80::1/64 nodad dev " + device +
                    "; ping -c1 -w60 2001:db8::7");
    }

    static bool has_ipv6() { return std::filesystem::exists("/proc/net/if_inet6"); }

    void serve(const std::string& dpdk_keys, int shards = 1) {
        folder_.write("maps/room.toml", room_map);
        folder_.write("server.toml",
                      "maps = \"maps\"\nshards.pin = false\n[dpdk]\nring = 1024\n" + dpdk_keys);
        const NetworkNamespace::Visit visit(*inside);
        server_.emplace(folder_,
                        Words{"serve", "--backend", "dpdk", "--config", "server.toml", "--shards",
                              std::to_string(shards)},
                        Words{"TACTUS_API_KEY=sesame"});
        comes_true([&] { return mentions(server_->err(), " on dpdk") || server_->has_ended(); });
        ASSERT_TRUE(mentions(server_->err(), " on dpdk"));
    }

    HttpResponse ask(const std::string& method, const std::string& path,
                     const std::string& body = "") {
        const NetworkNamespace::Visit visit(*inside);
        return HttpClient("http://127.0.0.1:8080", "sesame", test_patience)
            .request(method, path, body);
    }

    /// Fills a new match with players who shoot one another. Returns one of their tickets.
    Ticket play(int count = 2) {
        const std::string match =
            ask("POST", "/v1/matches", R"({"map": "room"})").headers["location"];
        const NetworkNamespace::Visit visit(*outside);
        LivePlayers players;
        std::string ticket;
        const LivePlayer* last = nullptr;
        for (int index = 0; index < count; ++index) {
            const nlohmann::json body{{"player", std::to_string(index)}};
            ticket = nlohmann::json::parse(ask("POST", match + "/tickets", body.dump()).body)
                         .at("ticket");
            last = &players.join(ticket);
        }
        EXPECT_TRUE(players.play_snapshots(5) &&
                    players.play_until([&] { return last->deaths_seen > 0; }));
        EXPECT_EQ(players.mishaps(), 0U);
        return Ticket::from_text(ticket).value();
    }

    std::optional<NetworkNamespace> inside;
    std::optional<NetworkNamespace> outside;

private:
    WorkFolder folder_;
    std::optional<Child> server_;
};

TEST_F(Veth, ServesIpv4PlayersOnTheLinkAndBehindTheGateway) {
    ASSERT_NO_FATAL_FAILURE(serve(on_veth + with_ipv4 + "ipv4_gateway = \"192.0.2.1\""));
    join_ipv4("outer");
    play();
    run_outside(
        "ip address add 203.0.113.9/32 dev lo; ip route add 192.0.2.7 dev outer src 203.0.113.9");
    play();
    const std::string metrics = ask("GET", "/metrics").body;
    EXPECT_TRUE(mentions(metrics, "tactus_nic_link_up 1"));
    EXPECT_TRUE(
        mentions(metrics, R"(tactus_frames_dropped_total{shard="0",reason="bad_checksum"} 0)"));
}

TEST_F(Veth, ServesIpv6PlayersOnTheLinkAndBehindTheGateway) {
    if (!has_ipv6()) {
        GTEST_SKIP() << "this kernel has no IPv6";
    }
    ASSERT_NO_FATAL_FAILURE(serve(on_veth + with_ipv6 + "ipv6_gateway = \"fe80::1\""));
    join_ipv6("outer");
    play();
    run_outside(
        "ip address add 2001:db8:1::9/128 nodad dev outer; "
        "ip route add 2001:db8::7 dev outer src 2001:db8:1::9");
    play();
}

TEST_F(Veth, PutsEachShardsPortAndBothAddressesInItsTickets) {
    ASSERT_NO_FATAL_FAILURE(serve(on_veth + with_ipv4 + with_ipv6 + "port_per_shard = true", 2));
    join_ipv4("outer");
    using frames::at;
    EXPECT_EQ(play(6).routes,
              (std::vector<Route>{{at("192.0.2.7:7777"), 0}, {at("[2001:db8::7]:7777"), 0}}));
    EXPECT_EQ(play(6).routes,
              (std::vector<Route>{{at("192.0.2.7:7778"), 1}, {at("[2001:db8::7]:7778"), 1}}));
}

// The tap driver offers checksum offload, and does the card's part by the flags that it is given.
TEST_F(Veth, LeavesChecksumsToADriverThatOffersThem) {
    if (access("/dev/net/tun", R_OK | W_OK) != 0 || !has_ipv6()) {
        GTEST_SKIP() << "it needs /dev/net/tun and IPv6";
    }
    ASSERT_NO_FATAL_FAILURE(serve("device = \"net_tap0,iface=tap\"\n" + with_ipv4 + with_ipv6));
    ASSERT_EQ(inside->failure_of("ip link set tap netns " + outside->path()), "");
    run_outside("ip link set tap up");
    join_ipv6("tap");
    play();
    join_ipv4("tap");
    play();
}

TEST_F(Veth, SaysThatAHostWithNoLinkIsUnfit) {
    ASSERT_NO_FATAL_FAILURE(serve("device = \"net_memif0,role=server\"\n" + with_ipv4));
    const auto host = nlohmann::json::parse(ask("GET", "/v1/hosts").body).at("hosts").at(0);
    EXPECT_EQ(host.at("status"), "link down");
    EXPECT_EQ(host.at("loss"), 1);
}

TEST_F(Veth, ServesPlayersOnAVlan) {
    const std::string failure =
        outside->failure_of("ip link add link outer name tagged up type vlan id 5");
    if (!failure.empty()) {
        GTEST_SKIP() << "this kernel has no VLAN devices: " << failure;
    }
    ASSERT_NO_FATAL_FAILURE(serve(on_veth + with_ipv4 + "vlan = 5"));
    join_ipv4("tagged");
    play();
}

// This needs no VLAN device. The kernel takes the tag off an arriving frame, and reports it aside.
TEST_F(Veth, AnswersATaggedFrameWithATaggedFrame) {
    ASSERT_NO_FATAL_FAILURE(serve(on_veth + with_ipv4 + "vlan = 5"));
    const NetworkNamespace::Visit visit(*outside);
    const Descriptor raw(socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK, 0));
    const sockaddr_ll link{AF_PACKET, big_endian(3 /* every protocol */),
                           static_cast<int>(if_nametoindex("outer"))};
    const int yes = 1;
    ASSERT_EQ(setsockopt(raw.number(), SOL_PACKET, PACKET_AUXDATA, &yes, sizeof yes), 0);
    ASSERT_EQ(bind(raw.number(), reinterpret_cast<const sockaddr*>(&link), sizeof link), 0);

    using namespace frames;
    const ByteVector ping = Link{our_mac, peer_mac, 5}.icmp(near4, server4, 8, hello);
    const ByteVector pong = Link{peer_mac, our_mac}.icmp(server4, near4, 0, hello);
    alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(tpacket_auxdata))> aside{};
    ASSERT_TRUE(comes_true([&] {
        ::send(raw.number(), ping.data(), ping.size(), 0);
        ByteVector frame(pong.size());
        iovec part{frame.data(), frame.size()};
        msghdr message{.msg_iov = &part,
                       .msg_iovlen = 1,
                       .msg_control = aside.data(),
                       .msg_controllen = aside.size()};
        return recvmsg(raw.number(), &message, 0) > 0 && frame == pong;
    }));
    EXPECT_EQ(load<tpacket_auxdata>(&aside[CMSG_LEN(0)]).tp_vlan_tci, 5);
}

}  // namespace
}  // namespace tactus::detail
