// How players and members reach a cluster: by names, and by TLS.
#include <csignal>
#include <regex>

#include <gtest/gtest.h>

#include <tactus/control/coordinator/coordinator.hpp>
#include <tactus/control/host/server.hpp>
#include <tactus/net/io/address_text.hpp>

#include "cluster/rig.hpp"
#include "control/browser_connection.hpp"
#include "control/certificates.hpp"
#include "control/failure.hpp"
#include "support/bundled_maps.hpp"
#include "support/port.hpp"

namespace tactus::detail {
namespace {

using Json = nlohmann::json;

/// Its members are in this process, so that the test can stand in for DNS.
class Reach : public testing::Test {
protected:
    ServerConfig config_with(const std::string& text) {
        ServerConfig config = read_server_config(ConfigTable::parse(
            "udp = '127.0.0.1:0'\nhttp = '127.0.0.1:0'\nshards = { count = 1, pin = false }\n"
            "cluster.lease_ms = 4000\n" +
                text,
            rig.folder.path() / "server.toml"));
        apply({.redis = rig.redis.url(), .database = rig.postgres.url()}, config);
        config.data_dir = rig.folder.path() / std::to_string(hosts.size());
        config.watchdog.reset();
        config.resolve_interval = 20ms;
        config.resolver = [this](const std::string&) {
            return std::vector{Address::ipv4({127, 0, 0, last_octet}, 0)};
        };
        return config;
    }

    Server& add_host(const std::string& config) {
        return hosts.emplace_back(config_with(config), MapsByName{{"test", bundled_map("duel")}},
                                  rig.keys);
    }

    HttpResponse request(const std::string& url, const char* method, const std::string& path,
                         std::string_view body = "") {
        return HttpClient(url, rig.keys.api, test_patience, &trust).request(method, path, body);
    }

    Json create_match(const std::string& url) {
        const HttpResponse made =
            request(url, "POST", "/v1/matches", R"({"map": "test", "roster": [{"player": "p"}]})");
        EXPECT_EQ(made.status, 201) << made.body;
        return Json::parse(made.body);
    }

    static Ticket ticket_in(const Json& match) {
        return Ticket::from_text(match.at("tickets").at(0).at("ticket").get<std::string>()).value();
    }

    /// Shakes hands with the locator, as a browser does.
    std::optional<CloseMessage> locate(const std::string& url, const Ticket& ticket) {
        std::array<std::uint8_t, max_datagram_bytes> buffer{};
        const auto exchange = [&](const ByteWriter& packet) {
            const std::string answer =
                request(url, "POST", "/locator", text_of(packet.written())).body;
            return std::vector<std::uint8_t>(answer.begin(), answer.end());
        };
        ByteWriter knock(buffer);
        Knock{Route::no_shard, 1}.write(knock);
        const Cookie cookie = CookieReply::read(exchange(knock)).value().cookie;
        ByteWriter hello(buffer);
        Hello{.cookie = cookie, .token = ticket.token}.write(ticket.secret, hello);
        std::vector<std::uint8_t> answer = exchange(hello);
        return read_refusal(answer, Attempt::of(hello.written()), ticket.secret);
    }

    ClusterRig rig;
    TestAuthority authority{rig.folder};
    TlsTrust trust = authority.trust();
    std::atomic<std::uint8_t> last_octet{1};
    int spare_port = 0;
    Descriptor port_holder = reserve_port(spare_port);
    std::list<Server> hosts;
};

TEST_F(Reach, OnlyAHostWithANameGivesTicketsWithNames) {
    const Coordinator coordinator(config_with("advertise = ['find.example:9']"), {}, rig.keys);
    const Ticket plain = ticket_in(create_match(add_host("").url()));
    EXPECT_TRUE(plain.names.empty());
    EXPECT_EQ(to_string(plain.routes.at(1).address), "127.0.0.1:9");

    const Server& host = add_host("advertise = ['play.example']");
    const std::uint16_t port = host.shard_pool().address().port;
    const Json match = create_match(host.url());
    EXPECT_EQ(match["host"], "play.example:" + std::to_string(port));
    const Ticket named = ticket_in(match);
    EXPECT_EQ(named.names, (std::vector<std::string>{"play.example", "find.example"}));
    EXPECT_EQ(named.routes, (std::vector<Route>{{Ticket::placeholder(0, port), 0},
                                                {Ticket::placeholder(1, 9), Route::no_shard}}));
}

TEST_F(Reach, TheLocatorFollowsANameAndTellsABrowserTheWayIn) {
    const Coordinator coordinator(config_with(""), {}, rig.keys);
    const Server& host = add_host(
        "advertise = ['play.example:7']\n"
        "webtransport = { enabled = true, listen = '127.0.0.1:0', public_port = 443 }");
    const Ticket ticket = ticket_in(create_match(host.url()));
    for (const std::uint8_t octet : {1, 2}) {
        last_octet = octet;
        EXPECT_TRUE(comes_true([&] {
            const std::optional<CloseMessage> answer = locate(coordinator.url(), ticket);
            return answer && answer->route.address == Address::ipv4({127, 0, 0, octet}, 7);
        }));
    }
    const auto way_in = [&](const std::string& address) {
        return HttpClient(coordinator.url(), "", test_patience)
            .request("GET", "/locator/host?address=" + address);
    };
    EXPECT_EQ(Json::parse(way_in("127.0.0.2:7").body),
              (Json{{"name", "play.example"}, {"webtransport_port", 443}}));
    EXPECT_EQ(way_in("127.0.0.2:8").status, 404);
    EXPECT_EQ(way_in("nowhere").status, 400);

    Ticket forged = ticket;
    forged.token.back() ^= 1;
    EXPECT_FALSE(locate(coordinator.url(), forged));
}

TEST_F(Reach, ACoordinatorWhoseApiIsElsewhereServesBrowsersTheLocatorAlone) {
    const Address locator = Address::ipv4({127, 0, 0, 1}, spare_port);
    const Coordinator coordinator(config_with("websocket.enabled = true"), locator, rig.keys);
    const Ticket ticket = ticket_in(create_match(add_host("").url()));
    const std::string url = "http://" + to_string(locator);
    EXPECT_TRUE(comes_true([&] { return locate(url, ticket).has_value(); }));
    EXPECT_EQ(request(url, "GET", "/v1/hosts").status, 404);
}

TEST_F(Reach, MembersCallEachOtherByTlsAndSayWhenTheyCannot) {
    authority.issue("member", {"127.0.0.1", "hosts.example"});
    const std::string tls = "[tls]\ncertificate = 'member.pem'\nkey = 'member.key'\n";
    const std::string config = tls + "ca_file = 'ca.pem'\npeer_name = 'hosts.example'";
    const Server& first = add_host(config);
    const Server& second = add_host(config);
    const Coordinator coordinator(config_with(config), {}, rig.keys);
    EXPECT_TRUE(coordinator.url().starts_with("https://"));
    create_match(coordinator.url());

    const std::string path = "/v1/matches/" + create_match(first.url())["id"].get<std::string>();
    const Json move{{"host", second.describe().id}};
    EXPECT_EQ(request(first.url(), "POST", path + "/move", move.dump()).status, 200);
    EXPECT_EQ(Json::parse(request(second.url(), "GET", path).body)["epoch"], 2);

    const TestAuthority stranger(rig.folder, "stranger");
    const Coordinator wary(config_with(tls + "ca_file = 'stranger.pem'"), {}, rig.keys);
    EXPECT_TRUE(mentions(request(wary.url(), "DELETE", path).body, "stranger.pem"));
    const Coordinator plain(config_with(""), {}, rig.keys);
    EXPECT_TRUE(mentions(request(plain.url(), "DELETE", path).body, "takes HTTPS only"));
}

TEST_F(Reach, WebTransportCanUseTheOperatorsCertificateIfThatHasTheName) {
    const std::string config =
        "advertise = ['play.example']\n"
        "tls = { browser_certificate = 'public.pem', browser_key = 'public.key' }\n"
        "webtransport = { enabled = true, listen = '127.0.0.1:0', certificate = 'tls' }";
    authority.issue("public", {"other.example"});
    EXPECT_TRUE(mentions(failure_of([&] { add_host(config); }),
                         "public.pem: the certificate is not for play.example"));

    authority.issue("public", {"play.example"});
    Server& host = add_host(config + "\nwebsocket = { enabled = true, listen = '127.0.0.1:" +
                            std::to_string(spare_port) + "' }");
    const Ticket ticket = ticket_in(create_match(host.url()));
    EXPECT_TRUE(ticket.certificates.empty());
    const auto served = [](std::unique_ptr<BrowserConnection> browser) {
        EXPECT_TRUE(comes_true([&] {
            browser->poll([](Bytes) {});
            return browser->is_open();
        }));
        return browser->certificate_hash;
    };
    const Address webtransport = Address::ipv4({127, 0, 0, 1}, ticket.webtransport_port);
    const Digest first = served(open_webtransport(webtransport));
    authority.issue("public", {"play.example"});
    host.reload();
    const Digest second = served(open_webtransport(webtransport));
    EXPECT_NE(second, first);
    EXPECT_EQ(second, served(open_websocket(Address::ipv4({127, 0, 0, 1}, spare_port), true)));
}

TEST(ServeWithTls, ReloadsOnSighupKeepsItsCertificateForABadOneAndServesLoadgen) {
    const WorkFolder folder;
    const TestAuthority first(folder, "first");
    const TestAuthority second(folder, "second");
    const std::string key = "TACTUS_API_KEY=sesame";
    folder.write("maps/duel.toml", "game = 'duel'\nmax_players = 2");
    folder.write("server.toml",
                 "udp = '127.0.0.1:0'\nhttp = '127.0.0.1:0'\nmaps = 'maps'\nshards.count = 1");
    const Words serve{"serve", "--config=server.toml", "--tls-certificate=own.pem",
                      "--tls-key=own.key"};
    first.issue("own", {"127.0.0.1"}, -48h, -24h);
    Child refused(folder, serve, {key});
    EXPECT_EQ(refused.status(), 2);
    EXPECT_TRUE(mentions(refused.err(), "own.pem: the certificate expired"));

    first.issue("own");
    const Child host(folder, serve, {key});
    const auto comes_to_log = [&](const char* text) {
        return comes_true([&] { return mentions(host.err(), text); });
    };
    ASSERT_TRUE(comes_to_log("shard(s)"));
    const std::string log = host.err();
    std::smatch url;
    ASSERT_TRUE(std::regex_search(log, url, std::regex("https://[^;]+")));

    folder.write("own.key", "mislaid");
    host.signal(SIGHUP);
    ASSERT_TRUE(comes_to_log("the old certificates stay: own.key: it holds no private key"));
    const TlsTrust trust = first.trust();
    EXPECT_TRUE(
        mentions(HttpClient(url.str(), "", test_patience, &trust).request("GET", "/metrics").body,
                 "\ntactus_tls_certificate_expiry_timestamp_seconds "));

    second.issue("own");
    host.signal(SIGHUP);
    ASSERT_TRUE(comes_to_log("reloaded the certificates"));
    const Words load{"loadgen",   "--url", url.str(),   "--matches", "1",
                     "--players", "1",     "--seconds", "0.5"};
    Child misled(folder, load, {key, "TACTUS_CA_FILE=first.pem"});
    EXPECT_NE(misled.status(), 0);
    EXPECT_TRUE(mentions(misled.err(), "is refused, going by first.pem"));
    Child trusting(folder, load, {key, "TACTUS_CA_FILE=second.pem"});
    EXPECT_EQ(trusting.status(), 0) << trusting.err();
}

}  // namespace
}  // namespace tactus::detail
