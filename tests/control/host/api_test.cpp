// The HTTP API of a real server, as a studio's backend calls it.
#include <set>
#include <sstream>

#include <nlohmann/json.hpp>

#include <tactus/control/host/notice_log.hpp>
#include <tactus/control/host/server.hpp>
#include <tactus/control/http/client.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/udp_socket.hpp>

#include "control/failure.hpp"
#include "shard/players.hpp"

namespace tactus::detail {
namespace {

using Json = nlohmann::json;

testing::AssertionResult is_problem(const HttpResponse& response, int status,
                                    std::string_view why) {
    if (response.status != status || response.content_type != "application/problem+json" ||
        Json::parse(response.body)["status"] != status) {
        return testing::AssertionFailure()
               << response.status << ' ' << response.content_type << ' ' << response.body;
    }
    return mentions(Json::parse(response.body)["detail"].get<std::string>(), why);
}

class HttpApi : public testing::Test {
protected:
    HttpApi() {
        set_log_level(LogLevel::error);
        config.host = {.udp = any_loopback_port, .pin = false};
        config.http = any_loopback_port;
        add_map("room", room_map);
    }

    void add_map(const std::string& name, std::string_view text) {
        maps_.emplace(name, read_map_config(ConfigTable::parse(text, name), only_arena()));
    }

    /// The first request starts the server, so a test may change `config` until then.
    HttpResponse ask_with(const std::string& key, std::string_view method, const std::string& path,
                          std::string_view body = {}) {
        if (!server) {
            server.emplace(config, maps_, keys);
        }
        return HttpClient(server->url(), key, test_patience).request(method, path, body);
    }

    HttpResponse ask(std::string_view method, const std::string& path, std::string_view body = {}) {
        return ask_with(keys.api, method, path, body);
    }

    Json expect(int status, std::string_view method, const std::string& path,
                std::string_view body = {}) {
        const HttpResponse response = ask(method, path, body);
        EXPECT_EQ(response.status, status) << method << ' ' << path << ": " << response.body;
        EXPECT_EQ(response.content_type, "application/json");
        return Json::parse(response.body);
    }

    Json get(const std::string& path) { return expect(200, "GET", path); }

    /// Returns the match's path.
    std::string create(const std::string& map = "room") {
        const Json match = expect(201, "POST", "/v1/matches", Json{{"map", map}}.dump());
        return "/v1/matches/" + match.at("id").get<std::string>();
    }

    std::string ticket(const std::string& match, const std::string& player) {
        return expect(201, "POST", match + "/tickets", Json{{"player", player}}.dump())
            .at("ticket");
    }

    /// The value of one series, or -1.
    double metric(const std::string& series) {
        const std::string text = ask("GET", "/metrics").body;
        const std::size_t line = text.find("\n" + series + " ");
        return line == std::string::npos ? -1 : std::stod(text.substr(line + series.size() + 2));
    }

    ServerConfig config;
    const Keys keys = Keys::random();
    std::optional<Server> server;
    LivePlayers players;

private:
    std::map<std::string, HostedMap> maps_;
};

TEST_F(HttpApi, HealthReadinessAndMetricsNeedNoKey) {
    for (const char* path : {"/healthz", "/readyz", "/metrics"}) {
        EXPECT_EQ(ask_with("", "GET", path).status, 200) << path;
    }
}

TEST_F(HttpApi, EveryOtherRouteRefusesAMissingOrWrongKeyAndChangesNothing) {
    const std::string match = create();
    const std::vector<std::pair<std::string, std::string>> routes{
        {"GET", "/v1/maps"},         {"GET", "/v1/matches"},
        {"POST", "/v1/matches"},     {"GET", match},
        {"DELETE", match},           {"POST", match + "/tickets"},
        {"GET", match + "/players"}, {"POST", match + "/kick"},
        {"GET", "/v1/unknown"}};
    for (const std::string& key : {std::string(), keys.api + "0", keys.api.substr(0, 63)}) {
        for (const auto& [method, path] : routes) {
            HttpResponse response = ask_with(key, method, path);
            EXPECT_TRUE(is_problem(response, 401, "Authorization: Bearer")) << path;
            EXPECT_EQ(response.headers["www-authenticate"], "Bearer");
        }
    }
    EXPECT_EQ(get(match)["status"], "lobby");
}

TEST_F(HttpApi, ListsItsMaps) {
    Json maps = get("/v1/maps")["maps"];
    EXPECT_EQ(std::stoull(maps[0].at("build").get<std::string>(), nullptr, 16),
              only_arena()[0]->build_id);
    maps[0].erase("build");
    EXPECT_EQ(maps, R"([{"name": "room", "game": "arena", "max_players": 16}])"_json);
}

TEST_F(HttpApi, AMatchGoesFromLobbyToActiveToEnded) {
    HttpResponse created = ask("POST", "/v1/matches", R"({"map": "room"})");
    ASSERT_EQ(created.status, 201);
    const std::string match = created.headers["location"];
    Json lobby = get(match);
    EXPECT_EQ(lobby["id"], Json::parse(created.body)["id"]);
    EXPECT_EQ(lobby["map"], "room");
    EXPECT_EQ(lobby["status"], "lobby");
    EXPECT_EQ(lobby["host"], to_string(server->shard_pool().address()));
    EXPECT_EQ(lobby["shard"], 0);
    EXPECT_EQ(lobby["players"], 0);
    EXPECT_EQ(lobby["tick_ms"], 50);

    const LivePlayer& player = players.join(ticket(match, "ada"));
    ASSERT_TRUE(players.play_snapshots(2));
    Json active = get(match);
    EXPECT_EQ(active["status"], "active");
    EXPECT_EQ(active["players"], 1);
    EXPECT_GT(active["step"], lobby["step"]);

    EXPECT_EQ(expect(200, "DELETE", match)["status"], "ended");
    EXPECT_EQ(players.fate_of(player), "match_ended");
    EXPECT_EQ(get("/v1/matches")["matches"], Json::array());
    ASSERT_TRUE(comes_true([&] { return metric(R"(tactus_matches{shard="0"})") == 0; }));
    EXPECT_EQ(get(match)["status"], "ended");
    EXPECT_EQ(expect(200, "DELETE", match)["status"], "ended");
    EXPECT_TRUE(is_problem(ask("POST", match + "/tickets", R"({"player": "bob"})"), 409, "ended"));
}

TEST_F(HttpApi, ABadRequestIsToldWhy) {
    struct Case {
        std::string method;
        std::string path;
        std::string body;
        int status;
        std::string why;
    };
    const std::string matches = "/v1/matches";
    const std::string match = create();
    const std::string tickets = match + "/tickets";
    const std::vector<Case> cases{
        {"POST", matches, "", 400, "not valid JSON"},
        {"POST", matches, "map=room", 400, R"(such as {"map": "..."})"},
        {"POST", matches, "{\"map\": \"\xff\"}", 400, "not valid JSON"},
        {"POST", matches, R"(["room"])", 400, "not a JSON object"},
        {"POST", matches, std::string(100, '['), 400, "nested"},
        {"POST", matches, R"({"map": 1e999})", 400, "too large"},
        {"POST", matches, "{}", 400, R"(needs "map")"},
        {"POST", matches, R"({"map": 7})", 400, "as a string"},
        {"POST", matches, R"({"maps": "room"})", 400, R"(did you mean "map"?)"},
        {"POST", matches, R"({"map": "rom"})", 400, R"(did you mean "room"?)"},
        {"POST", matches, R"({"map": "../../server"})", 400, "choose among room"},
        {"POST", matches, R"({"map": "room", "endless": 1})", 400, "true or false"},
        {"POST", tickets, R"({"player": ""})", 400, "1 to 64 bytes"},
        {"POST", tickets, Json{{"player", std::string(65, 'x')}}.dump(), 400, "1 to 64 bytes"},
        {"POST", tickets, R"({"player": "a", "team": -1})", 400, "whole number from 0"},
        {"POST", tickets, R"({"player": "a", "team": 4294967296})", 400, "whole number from 0"},
        {"POST", match + "/kick", R"({"player": "nobody"})", 404, R"(no player "nobody")"},
        {"GET", matches + "?limit=0", "", 400, "from 1 to 1000"},
        {"GET", matches + "?limit=1001", "", 400, "from 1 to 1000"},
        {"GET", matches + "?limit=ten", "", 400, "from 1 to 1000"},
        {"GET", matches + "?after=zz", "", 400, R"("after" must be)"},
        {"GET", matches + "/2", "", 404, R"(no match "2")"},
        {"DELETE", matches + "/not-hex", "", 404, R"(no match "not-hex")"},
        {"GET", matches + "/2/players", "", 404, "no match"},
        {"POST", matches + "/2/tickets", R"({"player": "a"})", 404, "no match"},
        {"GET", match + "/nothing", "", 404, "no route"},
        {"GET", "/nowhere", "", 404, "no route"},
        {"PUT", matches, "", 405, "takes GET, POST"},
        {"GET", tickets, "", 405, "takes POST"},
    };
    for (const Case& bad : cases) {
        EXPECT_TRUE(is_problem(ask(bad.method, bad.path, bad.body), bad.status, bad.why))
            << bad.method << ' ' << bad.path << ' ' << bad.body;
    }
    EXPECT_EQ(get(matches)["matches"].size(), 1U);
    EXPECT_EQ(get(match)["seats_taken"], 0);
}

TEST_F(HttpApi, PagesShowEachMatchOnceAcrossShards) {
    config.host.shards = 2;
    std::multiset<std::string> created;
    for (int count = 0; count < 6; ++count) {
        created.insert(create());
    }
    std::multiset<std::string> listed;
    int on_first_shard = 0;
    Json next = "0";
    for (const std::size_t size : {4, 2}) {
        Json page = get("/v1/matches?limit=4&after=" + next.get<std::string>());
        EXPECT_EQ(page["matches"].size(), size);
        for (Json& match : page["matches"]) {
            listed.insert("/v1/matches/" + match["id"].get<std::string>());
            on_first_shard += match["shard"] == 0 ? 1 : 0;
        }
        next = page["next"];
    }
    EXPECT_TRUE(next.is_null());
    EXPECT_EQ(listed, created);
    EXPECT_EQ(on_first_shard, 3);
}

TEST_F(HttpApi, MatchesCreatedAtTheSameMomentAreSpreadEvenly) {
    config.host.shards = 2;
    config.host.shard.wake_interval = 10ms;
    get("/v1/maps");
    {
        std::array<std::jthread, 8> backends;
        for (std::jthread& backend : backends) {
            backend = std::jthread([&] { create(); });
        }
    }
    EXPECT_EQ(metric(R"(tactus_matches{shard="0"})"), 4);
    EXPECT_EQ(metric(R"(tactus_matches{shard="1"})"), 4);
}

TEST_F(HttpApi, AFullMatchRefusesANewcomerButNotItsOwnPlayers) {
    const std::string match = create();
    for (int seat = 0; seat < 16; ++seat) {
        ticket(match, "p" + std::to_string(seat));
    }
    EXPECT_TRUE(is_problem(ask("POST", match + "/tickets", R"({"player": "late"})"), 409,
                           "full: all 16 seats"));
    EXPECT_EQ(expect(201, "POST", match + "/tickets", R"({"player": "p3"})")["seat"], 3);
}

TEST_F(HttpApi, AFullHostAnswers503UntilAMatchEnds) {
    config.host.shards = 2;
    config.host.shard.max_matches = 1;
    create();
    const std::string match = create();
    const auto another = [&] { return ask("POST", "/v1/matches", R"({"map": "room"})"); };
    EXPECT_TRUE(is_problem(another(), 503, "no room"));
    EXPECT_EQ(get("/v1/matches?limit=2")["next"], Json());

    expect(200, "DELETE", match);
    EXPECT_TRUE(comes_true([&] { return another().status == 201; }));
}

TEST_F(HttpApi, AMatchThatNobodyJoinsEndsByItself) {
    add_map("brief", "empty_timeout_s = 0.001\n" + std::string(room_map));
    const std::string match = create("brief");
    EXPECT_TRUE(comes_true([&] { return get(match)["status"] == "ended"; }));
}

TEST_F(HttpApi, AKickEndsATicketForGood) {
    const std::string match = create();
    const std::string old_ticket = ticket(match, "ada");
    const LivePlayer& ada = players.join(old_ticket);
    ASSERT_TRUE(players.play_snapshots(1));
    Json listed = get(match + "/players")["players"][0];
    EXPECT_EQ(listed["player"], "ada");
    EXPECT_EQ(listed["status"], "connected");

    expect(200, "POST", match + "/kick", R"({"player": "ada"})");
    EXPECT_EQ(players.fate_of(ada), "kicked");
    EXPECT_EQ(players.fate_of(players.join(old_ticket)), "kicked");

    // Not even when the same name has the same seat again.
    for (int seat = 1; seat < 16; ++seat) {
        ticket(match, "p" + std::to_string(seat));
    }
    const LivePlayer& forgiven = players.join(ticket(match, "ada"));
    ASSERT_TRUE(players.play_until([&] { return forgiven.is_playing(); }));
    EXPECT_EQ(players.fate_of(players.join(old_ticket)), "seat_lost");
    EXPECT_TRUE(forgiven.is_playing());
}

TEST_F(HttpApi, TicketsNameTheAdvertisedAddressesInOrder) {
    config.advertise = {parse_address("127.0.0.2:0").value(), parse_address("[::1]:9").value()};
    const std::vector<Route> routes = Ticket::from_text(ticket(create(), "ada")).value().routes;
    ASSERT_EQ(routes.size(), 2U);
    EXPECT_EQ(routes[0].address,
              Address::ipv4({127, 0, 0, 2}, server->shard_pool().address().port));
    EXPECT_EQ(routes[1].address, config.advertise[1].address);
}

TEST_F(HttpApi, HostilePlayerNamesStayText) {
    const std::vector<std::string> names{R"(", "seat": 9, "x": ")",
                                         "a\r\nSet-Cookie: b",
                                         "\x1b[2J{}%s%n",
                                         std::string("nul\0byte", 8),
                                         "nul",
                                         std::string(60, 'x') + "\U0001F3AE"};
    const std::string match = create();
    for (const std::string& name : names) {
        players.join(ticket(match, name));
    }
    ASSERT_TRUE(players.play_snapshots(2));
    EXPECT_EQ(players.mishaps(), 0U);

    Json listed = get(match + "/players")["players"];
    ASSERT_EQ(listed.size(), names.size());
    for (std::size_t seat = 0; seat < names.size(); ++seat) {
        const std::string& name = names[seat];
        EXPECT_EQ(listed[seat]["player"], name);
        EXPECT_EQ(expect(200, "POST", match + "/kick", Json{{"player", name}}.dump())["seat"],
                  seat);
        const std::string line = describe(Notice{.player = std::string_view(name)});
        EXPECT_TRUE(std::ranges::none_of(line, [](unsigned char c) { return c < ' '; })) << line;
    }
}

TEST_F(HttpApi, MetricsFollowThePlay) {
    players.join(ticket(create(), "ada"));
    ASSERT_TRUE(players.play_snapshots(3));
    UdpSocket().send(server->shard_pool().address(),
                     std::vector<std::uint8_t>(max_datagram_bytes + 1));

    const std::string oversized = R"(tactus_packets_dropped_total{shard="0",reason="oversized"})";
    EXPECT_TRUE(players.play_until([&] { return metric(oversized) == 1; }));
    EXPECT_TRUE(players.play_until([&] { return metric(R"(tactus_players{shard="0"})") == 1; }));
    EXPECT_EQ(metric(R"(tactus_connections_total{shard="0"})"), 1);
    EXPECT_GE(metric(R"(tactus_packets_received_total{shard="0"})"), 3);
    EXPECT_GE(metric(R"(tactus_tick_seconds_bucket{shard="0",le="+Inf"})"), 3);
    EXPECT_GE(metric(R"(tactus_tick_lateness_seconds_count{shard="0"})"), 3);
    EXPECT_GE(metric(R"(tactus_tick_phase_seconds_count{shard="0",phase="simulate"})"), 3);
    EXPECT_GE(metric(R"(tactus_tick_overruns_total{shard="0"})"), 0);
}

TEST_F(HttpApi, MetricsDeclareEachFamilyAndSeriesOnce) {
    config.host.shards = 2;
    const HttpResponse response = ask("GET", "/metrics");
    EXPECT_EQ(response.content_type, "text/plain; version=0.0.4");
    std::istringstream text(response.body);
    std::set<std::string> seen;
    std::string family = "(none)";
    for (std::string line; std::getline(text, line);) {
        const std::string name = line.substr(0, line.rfind(' '));
        EXPECT_TRUE(seen.insert(name).second) << line;
        if (name.starts_with("# TYPE ")) {
            family = name.substr(7);
        } else if (!name.starts_with("# HELP ")) {
            EXPECT_TRUE(name.starts_with(family)) << line;
        }
    }
    EXPECT_TRUE(seen.contains(R"(tactus_matches{shard="1"})"));
}

}  // namespace
}  // namespace tactus::detail
