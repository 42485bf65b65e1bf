// `tactus serve --backend xdp` on one end of a veth pair, and ordinary clients on the other. Each
// end is in a namespace of the test's own. The server's end has no route beyond its link.
#include <csignal>
#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tactus/control/http/client.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/socket_group.hpp>
#include <tactus/net/io/udp_socket.hpp>

#include "cli/child.hpp"
#include "control/failure.hpp"
#include "net/io/dpdk/namespaces.hpp"
#include "shard/players.hpp"

namespace tactus::detail {
namespace {

class XdpVeth : public testing::Test {
protected:
    void SetUp() override {
        try {
            host.emplace();
            world.emplace();
        } catch (const std::system_error& error) {
            GTEST_SKIP() << error.what();
        }
        folder_.write("maps/room.toml", room_map);
        run(*host, "ip link set lo up");
    }

    void TearDown() override {
        if (server) {
            server->signal(SIGTERM);
            EXPECT_EQ(server->status(), 0) << server->err();
        }
    }

    static void run(const NetworkNamespace& place, const std::string& commands) {
        EXPECT_EQ(place.failure_of(commands), "");
    }

    void connect(int queues = 1) {
        run(*host,
            fmt::format("ip link add name inner up {0} type veth peer name outer {0} netns {1}"
                        "; ip address add 192.0.2.7/24 dev inner"
                        "; ip address add 192.0.2.8/24 dev inner label inner:1"
                        "; ip address add 2001:db8::7/64 nodad dev inner",
                        fmt::format("numrxqueues {0} numtxqueues {0}", queues), world->path()));
        run(*world,
            "ip link set lo up; ip link set outer up; ip address add 192.0.2.1/24 dev outer; "
            "ip address add 2001:db8::1/64 nodad dev outer");
    }

    /// With `capabilities`, as setpriv lists them, it has only those.
    std::unique_ptr<Child> start(Words arguments, const std::string& keys,
                                 const std::string& capabilities = "") {
        folder_.write("server.toml",
                      "backend = 'xdp'\nmaps = 'maps'\nhttp = '[::]:8080'\nshards.pin = false\n" +
                          keys + (keys.find("udp =") == keys.npos ? "\nudp = '[::]:7777'" : ""));
        arguments.insert(arguments.end(), {"--config", "server.toml"});
        if (!capabilities.empty()) {
            arguments.insert(arguments.begin(),
                             {"--bounding-set=" + capabilities, "--inh-caps=-all", TACTUS_PROGRAM});
        }
        const NetworkNamespace::Visit visit(*host);
        return std::make_unique<Child>(folder_, arguments, Words{"TACTUS_API_KEY=sesame"},
                                       capabilities.empty() ? "" : "setpriv");
    }

    void serve(const std::string& keys = "", int shards = 1, const std::string& capabilities = "") {
        server = start({"serve", "--shards", std::to_string(shards)}, keys, capabilities);
        comes_true([&] { return mentions(server->err(), "AF_XDP is on") || server->has_ended(); });
        ASSERT_TRUE(mentions(server->err(), "AF_XDP is on inner"));
    }

    /// What a server that does not start says. The doctor must find the same, at that `check`.
    std::string refusal(const std::string& keys, const std::string& check,
                        const std::string& capabilities = "") {
        if (!check.empty()) {
            const auto doctor = start({"doctor", "--shards", "1"}, keys, capabilities);
            EXPECT_EQ(doctor->status(), 1);
            EXPECT_TRUE(mentions(doctor->out(), "failure  " + check));
        }
        const auto refused =
            start({"serve", "--shards", "1", "--data-dir", "other"}, keys, capabilities);
        EXPECT_EQ(refused->status(), 1);
        return refused->err();
    }

    HttpResponse ask(const std::string& ip, const std::string& method, const std::string& path,
                     const std::string& body = "") {
        const NetworkNamespace::Visit visit(ip == "127.0.0.1" ? *host : *world);
        return HttpClient("http://" + ip + ":8080", "sesame", test_patience)
            .request(method, path, body);
    }

    /// -1 if there is no such series.
    double metric(const std::string& series) {
        const std::string all = ask("127.0.0.1", "GET", "/metrics").body;
        const std::size_t found = all.find("\ntactus_" + series + " ");
        return found == all.npos ? -1 : std::stod(all.substr(found + series.size() + 9));
    }

    /// Two players of a new match, whose tickets name the address by which the API was reached.
    void join(LivePlayers& players, const std::string& ip) {
        const std::string match =
            ask(ip, "POST", "/v1/matches", R"({"map": "room"})").headers["location"];
        for (const char* body : {R"({"player": "one"})", R"({"player": "two"})"}) {
            const auto answer =
                nlohmann::json::parse(ask(ip, "POST", match + "/tickets", body).body);
            players.join(answer.at("ticket").get<std::string>());
        }
    }

    void play(const std::vector<std::string>& ips) {
        const NetworkNamespace::Visit visit(ips[0] == "127.0.0.1" ? *host : *world);
        LivePlayers players;
        for (const std::string& ip : ips) {
            join(players, ip);
        }
        EXPECT_TRUE(players.play_snapshots(3));
        EXPECT_EQ(players.mishaps(), 0U);
    }

    static std::vector<std::uint8_t> datagram(std::uint8_t type, std::size_t size,
                                              std::uint8_t shard = 0) {
        std::vector<std::uint8_t> bytes{type, shard};
        bytes.resize(size);
        return bytes;
    }

    /// Whether each of so many Knocks, from as many ports, is answered from where it was sent to.
    bool answers(const std::string& address, std::size_t count = 1, std::uint8_t shard = 0) {
        const NetworkNamespace::Visit visit(*world);
        const Address to = parse_address(address).value();
        std::vector<UdpSocket> sockets(count);
        std::array<std::uint8_t, max_datagram_bytes> buffer{};
        return comes_true([&] {
            std::erase_if(sockets, [&](UdpSocket& socket) {
                const auto reply = socket.receive(buffer);
                if (!reply) {
                    socket.send(to, datagram(4, 32, shard));
                }
                return reply && reply->from == to;
            });
            return sockets.empty();
        });
    }

    bool has_filter() { return host->failure_of("ip link show inner | grep -q xdp").empty(); }

    std::optional<NetworkNamespace> host;
    std::optional<NetworkNamespace> world;
    std::unique_ptr<Child> server;

private:
    WorkFolder folder_;
};

TEST_F(XdpVeth, PlaysThroughTheCardWhileTheKernelKeepsTheApiAndPing) {
    connect();
    ASSERT_NO_FATAL_FAILURE(serve());
    run(*world, "ping -c1 -w60 192.0.2.7; ping -c1 -w60 2001:db8::7");
    play({"192.0.2.7", "192.0.2.8", "[2001:db8::7]"});

    // From beyond a router, and to each address.
    run(*world,
        "ip address add 203.0.113.9/32 dev lo; ip route add 192.0.2.8 dev outer src 203.0.113.9; "
        "ip address add 2001:db8:1::9/128 nodad dev outer; "
        "ip route add 2001:db8::7 dev outer src 2001:db8:1::9");
    EXPECT_TRUE(answers("192.0.2.8:7777"));
    EXPECT_TRUE(answers("[2001:db8::7]:7777"));

    EXPECT_EQ(metric(R"(xdp_info{interface="inner",mode="native",zero_copy="false"})"), 1);
    EXPECT_EQ(metric("xdp_passed_total"), 0);
    EXPECT_EQ(metric(R"(xdp_socket_sends_total{shard="0"})"), 0);
    for (const char* reason : {"unknown_type", "too_short", "too_long"}) {
        EXPECT_EQ(metric(fmt::format("xdp_junk_total{{reason=\"{}\"}}", reason)), 0);
    }

    play({"127.0.0.1"});
    EXPECT_GT(metric(R"(xdp_socket_sends_total{shard="0"})"), 0);
}

TEST_F(XdpVeth, DropsJunkBeforeAnyShardAndLeavesOtherPortsAndAddressesAlone) {
    connect();
    ASSERT_NO_FATAL_FAILURE(serve("udp = '192.0.2.7:7777'"));
    std::list<SocketGroup> others;
    for (const char* address : {"192.0.2.7:7778", "192.0.2.8:7777"}) {
        const NetworkNamespace::Visit visit(*host);
        others.emplace_back(parse_address(address).value(), 1, false);
    }
    const NetworkNamespace::Visit visit(*world);
    UdpSocket sender;
    for (const SocketGroup& other : others) {
        sender.send(other.address(), datagram(0x7f, 50));
        char first = 0;
        EXPECT_TRUE(comes_true([&] { return recv(other.descriptor(0), &first, 1, 0) == 1; }));
    }

    // Each bound, from both sides.
    const std::vector<std::pair<int, int>> junk{{0x7f, 50}, {0x0a, 50}, {9, 0},  {9, 1},   {9, 34},
                                                {4, 31},    {6, 77},    {4, 33}, {9, 1201}};
    const std::vector<std::pair<int, int>> plausible{{9, 35}, {9, 1200}, {4, 32}, {6, 78}};
    for (const auto& some : {junk, plausible}) {
        for (const auto& [type, size] : some) {
            sender.send(parse_address("192.0.2.7:7777").value(), datagram(type, size));
        }
    }
    EXPECT_TRUE(comes_true([&] { return metric(R"(packets_received_total{shard="0"})") >= 4; }));
    EXPECT_EQ(metric(R"(packets_received_total{shard="0"})"), 4);
    EXPECT_EQ(metric(R"(xdp_junk_total{reason="unknown_type"})"), 2);
    EXPECT_EQ(metric(R"(xdp_junk_total{reason="too_short"})"), 5);
    EXPECT_EQ(metric(R"(xdp_junk_total{reason="too_long"})"), 2);
}

TEST_F(XdpVeth, TwoShardsReadAllOfFiveQueuesAndUseEachBufferAgain) {
    connect(5);
    ASSERT_NO_FATAL_FAILURE(serve("xdp.ring = 256", 2));
    for (int round = 0; round < 16; ++round) {
        ASSERT_TRUE(answers("192.0.2.7:7777", 100, round % 2));
    }
    play({"192.0.2.7", "192.0.2.7"});
    EXPECT_EQ(metric("xdp_passed_total"), 0);
    for (const char* shard : {"{shard=\"0\"}", "{shard=\"1\"}"}) {
        EXPECT_GT(metric(std::string("packets_handed_off_total") + shard), 0);
        EXPECT_GT(metric(std::string("snapshots_total") + shard), 0);
        EXPECT_EQ(metric(std::string("xdp_socket_sends_total") + shard), 0);
    }
}

TEST_F(XdpVeth, AShardWithNoQueueUsesTheKernelAndSaysSo) {
    connect();
    const auto doctor = start({"doctor", "--shards", "2"}, "");
    EXPECT_EQ(doctor->status(), 0);
    EXPECT_TRUE(mentions(doctor->out(), "warning  xdp_queues"));
    EXPECT_FALSE(has_filter());

    ASSERT_NO_FATAL_FAILURE(serve("xdp.mode = 'generic'", 2));
    EXPECT_TRUE(mentions(server->err(), "ethtool -L inner combined 2"));
    EXPECT_TRUE(mentions(server->err(), "in generic mode"));
    play({"192.0.2.7", "192.0.2.7"});
    EXPECT_EQ(metric(R"(xdp_socket_sends_total{shard="0"})"), 0);
    EXPECT_GT(metric(R"(xdp_socket_sends_total{shard="1"})"), 0);
    EXPECT_EQ(metric(R"(packets_handed_off_total{shard="0"})"), 0);
}

TEST_F(XdpVeth, AnswersByTheKernelsRoutesWhenToldTo) {
    connect();
    ASSERT_NO_FATAL_FAILURE(serve("xdp.direct_send = false"));
    EXPECT_TRUE(answers("192.0.2.8:7777"));
    EXPECT_TRUE(answers("[2001:db8::7]:7777"));
    EXPECT_EQ(metric("xdp_passed_total"), 0);
    EXPECT_GE(metric(R"(xdp_socket_sends_total{shard="0"})"), 2);
}

TEST_F(XdpVeth, PlayersOutlastALinkThatGoesDownAndARouterThatIsReplaced) {
    connect();
    ASSERT_NO_FATAL_FAILURE(serve());
    const NetworkNamespace::Visit visit(*world);
    LivePlayers players;
    join(players, "192.0.2.7");
    ASSERT_TRUE(players.play_snapshots(2));

    run(*host, "ip link set inner down");
    EXPECT_EQ(metric("nic_link_up"), 0);
    players.play_until([] { return true; });  // Takes what had arrived.
    run(*world, "ip link set outer address 02:00:00:00:00:02");
    run(*host, "ip link set inner up");
    EXPECT_TRUE(players.play_snapshots(8));
    EXPECT_TRUE(comes_true([&] { return metric("nic_link_up") == 1; }));
    EXPECT_EQ(metric(R"(xdp_socket_sends_total{shard="0"})"), 0);
}

TEST_F(XdpVeth, AKilledServerLeavesNothingOnTheCardAndCanStartAgainAtOnce) {
    connect();
    ASSERT_NO_FATAL_FAILURE(serve());
    EXPECT_TRUE(has_filter());
    EXPECT_TRUE(mentions(refusal("udp = '[::]:7778'", "xdp_filter"), "an XDP program already"));

    server->signal(SIGKILL);
    server->status();
    EXPECT_TRUE(comes_true([&] { return !has_filter(); }));
    ASSERT_NO_FATAL_FAILURE(serve());
    EXPECT_TRUE(answers("192.0.2.7:7777"));
}

TEST_F(XdpVeth, NeedsEachCapabilityOfTheDropInAndNoOther) {
    std::ifstream drop_in(TACTUS_SOURCE_DIR "/deploy/systemd/xdp.conf");
    EXPECT_TRUE(mentions(std::string(std::istreambuf_iterator<char>(drop_in), {}),
                         "\nAmbientCapabilities=CAP_BPF CAP_NET_ADMIN CAP_NET_RAW\n"));
    connect();
    for (const char* two :
         {"-all,+bpf,+net_admin", "-all,+bpf,+net_raw", "-all,+net_admin,+net_raw"}) {
        EXPECT_TRUE(mentions(refusal("xdp.ring = 256", "xdp_filter", two), "It needs CAP_BPF"));
    }
    ASSERT_NO_FATAL_FAILURE(serve("xdp.ring = 256", 1, "-all,+bpf,+net_admin,+net_raw"));
    EXPECT_TRUE(answers("192.0.2.7:7777"));
    EXPECT_TRUE(answers("[2001:db8::7]:7777"));
    EXPECT_EQ(metric("xdp_passed_total"), 0);
}

TEST_F(XdpVeth, EachInterfaceThatWillNotDoIsMetWithItsFix) {
    EXPECT_TRUE(mentions(refusal("", "xdp_interface"), "no Ethernet interface is up"));
    connect();
    run(*host, "ip link add name spare type veth peer name stray");
    EXPECT_TRUE(mentions(refusal("xdp.interface = 'lo'", ""), "inner"));
    EXPECT_TRUE(mentions(refusal("xdp.interface = 'spare'", ""), "ip link set spare up"));
    run(*host, "ip link set spare up");
    EXPECT_TRUE(mentions(refusal("xdp.interface = 'spare'", ""), "spare has no address"));
    EXPECT_TRUE(mentions(refusal("zero_copy = 'on'", ""), "no zero copy"));
    run(*host, "ip address add 198.51.100.1/24 dev spare");
    EXPECT_TRUE(mentions(refusal("", ""), "one of: inner, spare"));
    EXPECT_FALSE(has_filter());
}

}  // namespace
}  // namespace tactus::detail
