// Players who come by WebSocket, over real sockets, and the pages that a host serves.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <tactus/client/client.hpp>
#include <tactus/control/host/server.hpp>
#include <tactus/control/http/backlog.hpp>
#include <tactus/control/http/client.hpp>

#include "control/failure.hpp"
#include "control/raw_socket.hpp"
#include "support/bundled_maps.hpp"
#include "support/port.hpp"
#include "support/waiting.hpp"
#include "support/work_folder.hpp"

namespace tactus::detail {
namespace {

std::string ask_for_upgrade(RawSocket& socket, const std::string& more_headers) {
    socket.send(
        "GET / HTTP/1.1\r\nHost: game.example:7777\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n" +
        more_headers + "\r\n");
    return socket.read("\r\n\r\n").substr(0, 12);
}

/// A real client, whose datagrams go as a browser's would.
class Browser final : public DatagramSink {
public:
    Browser(const Address& server, const std::string& ticket, const std::string& headers = "")
        : client(game_type<arena::Arena>(), ticket, {}, SystemClock().now()) {
        socket.narrow_window();
        socket.connect(server);
        EXPECT_EQ(ask_for_upgrade(socket, headers), "HTTP/1.1 101");
    }

    MutableBytes prepare() override { return buffer_; }

    /// A binary frame, with a mask of zeros.
    void send(const Address&, std::size_t size) override {
        const std::string length =
            size < 126 ? std::string{static_cast<char>(0x80 | size)}
                       : std::string{'\xfe', static_cast<char>(size >> 8), static_cast<char>(size)};
        socket.send("\x82" + length + std::string(4, '\0') +
                    std::string(text_of(Bytes(buffer_).first(size))));
    }

    void play(bool reads = true) {
        for (arrived_ += reads ? socket.read_waiting() : ""; arrived_.size() >= 4;) {
            const Bytes bytes = bytes_of(arrived_);
            const std::size_t header = bytes[1] < 126 ? 2 : 4;
            const std::size_t size = bytes[1] < 126 ? bytes[1] : bytes[2] << 8 | bytes[3];
            if (bytes.size() < header + size) {
                break;
            }
            std::vector<std::uint8_t> datagram(&bytes[header], &bytes[header] + size);
            arrived_.erase(0, header + size);
            client.receive(datagram, SystemClock().now());
        }
        client.update(*this, SystemClock().now());
    }

    bool plays_until(const auto& done) {
        return comes_true([&] {
            play();
            return client.state() == ClientState::playing && done();
        });
    }

    RawSocket socket;
    Client client;

private:
    std::array<std::uint8_t, max_datagram_bytes> buffer_{};
    std::string arrived_;
};

class WebHost : public testing::Test {
protected:
    void start(const std::string& websocket_keys = "") {
        folder.write("pages/index.html", "<p>home");
        folder.write("pages/secret.key", "no page");
        const std::string text = fmt::format(
            "udp = '127.0.0.1:0'\nhttp = '127.0.0.1:0'\npages = 'pages'\n[shards]\ncount = 2\n"
            "pin = false\nwatchdog_s = 0\n[websocket]\nenabled = true\nlisten = '{}'\n{}",
            to_string(address), websocket_keys);
        ServerConfig config =
            read_server_config(ConfigTable::parse(text, folder.path() / "s.toml"));
        config.data_dir = folder.path() / "data";
        config.watchdog.reset();
        const HostedMap room = bundled_map(
            "arena", "[tick]\ninterval_ms = 10\nmin_ms = 10\n[connection]\ntimeout_s = 120");
        server.emplace(config, MapsByName{{"room", room}}, keys);
        api.emplace(server->url(), keys.api, test_patience);
    }

    nlohmann::json call(const char* method, const std::string& path, const std::string& body = "") {
        return nlohmann::json::parse(api->request(method, path, body).body);
    }

    std::string ticket_for(const std::string& player) {
        const nlohmann::json request{{"map", "room"}, {"roster", {{{"player", player}}}}};
        return call("POST", "/v1/matches", request.dump())["tickets"][0]["ticket"];
    }

    std::string answer_to(const std::string& headers) {
        RawSocket socket(address);
        return ask_for_upgrade(socket, headers);
    }

    bool has_counted(const std::string& name) {
        return !mentions(api->request("GET", "/metrics").body, "\n" + name + " 0\n");
    }

    int port = 0;
    Descriptor port_holder = reserve_port(port);
    Address address = Address::ipv4({127, 0, 0, 1}, port);
    WorkFolder folder;
    Keys keys = Keys::random();
    std::optional<Server> server;
    std::optional<HttpClient> api;
};

TEST_F(WebHost, CarriesPlayersToEachShardAndTellsThemOfAShutdown) {
    start();
    Browser ann(address, ticket_for("ann"));
    Browser bob(address, ticket_for("bob"));
    for (Browser* browser : {&ann, &bob}) {
        ASSERT_TRUE(browser->plays_until([&] { return browser->client.avatar(); }));
    }
    EXPECT_NE(call("GET", "/v1/players/ann")["seats"][0]["match"]["shard"],
              call("GET", "/v1/players/bob")["seats"][0]["match"]["shard"]);

    ann.play();
    std::jthread stopping([&] { server.reset(); });
    EXPECT_TRUE(comes_true([&] {
        ann.play();
        return ann.client.reason() == DisconnectReason::server_shutdown;
    }));
}

TEST_F(WebHost, TakesItsOwnHostsPagesAndNoOthersUnlessTold) {
    start();
    EXPECT_EQ(answer_to("Origin: http://game.example:8080\r\n"), "HTTP/1.1 101");
    EXPECT_EQ(answer_to("Origin: https://game.example.evil.example\r\n"), "HTTP/1.1 403");
    EXPECT_EQ(answer_to("Origin: null\r\n"), "HTTP/1.1 403");
    start("origins = ['HTTPS://Portal.example:443/']");
    EXPECT_EQ(answer_to("Origin: https://portal.example\r\n"), "HTTP/1.1 101");
    EXPECT_EQ(answer_to("Origin: http://game.example:8080\r\n"), "HTTP/1.1 403");
    EXPECT_TRUE(
        mentions(failure_of([&] { start("origins = ['portal.example']"); }), "is not an origin"));
}

TEST_F(WebHost, BelievesAProxyOnlyIfTold) {
    for (const bool trusts : {false, true}) {
        start(trusts ? "trust_proxy = true" : "");
        Browser ann(address, ticket_for("ann"), "X-Forwarded-For: 192.0.2.1, 203.0.113.9\r\n");
        ASSERT_TRUE(ann.plays_until([] { return true; }));
        EXPECT_TRUE(mentions(call("GET", "/v1/players/ann")["seats"][0].value("address", ""),
                             trusts ? "203.0.113.9:" : "127.0.0.1:"));
    }
}

TEST_F(WebHost, RefusesWhatIsNoWebSocketWhatIsTooLongAndOneTooMany) {
    start("max_connections = 2");
    EXPECT_EQ(HttpClient(url_of(port), "").request("GET", "/").status, 426);
    Browser first(address, "");
    Browser second(address, "");
    EXPECT_EQ(answer_to(""), "HTTP/1.1 503");
    first.socket.send("\x82\xfe\x04\xb1" + std::string(4 + 1201, '\0'));
    EXPECT_EQ(first.socket.read("\x03\xf1"),
              "\x88\x02\x03\xf1");  // Closed: the message is too big.
}

TEST_F(WebHost, ReplacesWhatAStalledReaderHasNotTaken) {
    start();
    Browser ann(address, ticket_for("ann"));
    ASSERT_TRUE(ann.plays_until([] { return true; }));
    ASSERT_FALSE(has_counted("tactus_websocket_packets_replaced_total"));
    ASSERT_TRUE(comes_true([&] {
        ann.play(false);
        return has_counted("tactus_websocket_packets_replaced_total");
    }));
    const Step now{call("GET", "/v1/matches")["matches"][0]["step"].get<std::int64_t>()};
    EXPECT_TRUE(ann.plays_until([&] { return ann.client.newest().step() > now; }));
    EXPECT_EQ(ann.client.stats().decode_errors, 0U);
}

TEST_F(WebHost, ServesItsPagesAndNoOtherFileAndGivesNoTicketWithoutAKey) {
    start();
    HttpClient stranger(server->url(), "", test_patience);
    HttpResponse home = stranger.request("GET", "/");
    EXPECT_EQ(home.body, "<p>home");
    EXPECT_TRUE(mentions(home.headers["content-security-policy"], "default-src 'self'"));
    EXPECT_EQ(stranger.request("GET", "/", "", {{"If-None-Match", home.headers["etag"]}}).status,
              304);
    for (const char* path : {"/secret.key", "/../data/api.key", "/demo/maps"}) {
        EXPECT_EQ(stranger.request("GET", path).status, 404) << path;
    }
    EXPECT_EQ(stranger.request("POST", "/demo/tickets", R"({"map": "room"})").status, 404);
}

TEST(Backlogs, KeepABurstWholeAndOtherwiseOnlyTheNewest) {
    Backlog backlog;
    int replaced = 0;
    for (std::uint8_t number = 0; number < 70; ++number) {
        replaced += backlog.push({&number, 1}, Instant{});
    }
    EXPECT_EQ(replaced, 6);
    EXPECT_EQ(backlog.pop().at(0), 6);
    EXPECT_EQ(backlog.push(bytes_of("new"), Instant{101ms}), 63);
    EXPECT_EQ(text_of(backlog.pop()), "new");
}

}  // namespace
}  // namespace tactus::detail
