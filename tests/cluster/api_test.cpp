// What a backend and an operator ask of a lone host and of a coordinator alike. Every answer is
// checked against docs/openapi.json.
#include <future>

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include <tactus/control/api/operations.hpp>
#include <tactus/control/http/client.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/udp_socket.hpp>

#include "cluster/fixture.hpp"

namespace tactus::detail {
namespace {

const Json& specification() {
    static const Json spec = Json::parse(std::ifstream(TACTUS_SOURCE_DIR "/docs/openapi.json"));
    return spec;
}

testing::AssertionResult conforms(const Json& value, const Json& schema) {
    Json whole{{"allOf", {schema}}, {"components", specification()["components"]}};
    valijson::Schema parsed;
    valijson::SchemaParser().populateSchema(valijson::adapters::NlohmannJsonAdapter(whole), parsed);
    valijson::ValidationResults results;
    if (valijson::Validator().validate(parsed, valijson::adapters::NlohmannJsonAdapter(value),
                                       &results)) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << results.begin()->description << " in " << value;
}

TEST(OpenApi, ListsJustTheRoutesThatThereAreWithTheirScopes) {
    std::set<std::string> served;
    for (const Endpoint& endpoint : endpoints) {
        if (endpoint.scope != Scope::peer) {
            served.insert(lower_case(endpoint.method) + " " + std::string(endpoint.path) + " " +
                          std::string(scope_names[static_cast<int>(endpoint.scope)]));
        }
    }
    std::set<std::string> published;
    for (const auto& [path, methods] : specification()["paths"].items()) {
        for (const auto& [method, operation] : methods.items()) {
            published.insert(method + " " + path + " " +
                             operation.value("/security/0/key/0"_json_pointer, "anyone"));
        }
    }
    EXPECT_EQ(published, served);
}

class Api : public ClusterTest, public testing::WithParamInterface<std::string> {
protected:
    Api() : ClusterTest(30s) {
        rig.folder.write("data/backend.key", "backend-key");
        rig.folder.write("data/read.key", "read-key");
        const Words shards{"--shards", "2"};
        host = GetParam() == "lone" ? &rig.add_lone_host(shards) : &rig.add_host(shards);
        api = GetParam() == "lone" ? host : &rig.add_coordinator();
    }

    /// `route` is as published, and `subject` goes between its braces.
    Json ask(int status, const std::string& method, const std::string& route, const Json& body = {},
             const HttpHeaders& headers = {}) {
        std::string path = route;
        if (const std::size_t hole = path.find('{'); hole != std::string::npos) {
            path.replace(hole, path.find('}') + 1 - hole, percent_encoded(subject));
        }
        const ApiAnswer answer = api->call(method, path, body, headers);
        EXPECT_EQ(answer.status, status) << method << ' ' << path << ": " << answer.json;
        const Json& operation = specification()["paths"].at(route).at(lower_case(method));
        const Json& responses = operation["responses"];
        if (answer.status >= 400) {
            EXPECT_TRUE(conforms(answer.json, specification()["components"]["schemas"]["Problem"]));
        } else {
            EXPECT_TRUE(
                conforms(answer.json,
                         responses.at(std::to_string(answer.status))["content"].front()["schema"]));
            EXPECT_TRUE(body.is_null() ||
                        conforms(body, operation["requestBody"]["content"].front()["schema"]));
            used.insert(operation["operationId"].get<std::string>());
        }
        return answer.json;
    }

    const std::string match = "/v1/matches/{id}";
    const Member* host = nullptr;
    const Member* api = nullptr;
    std::string subject;
    std::set<std::string> used;
};

TEST_P(Api, EveryRouteAnswersAsPublished) {
    for (const char* route : {"/healthz", "/readyz", "/metrics", "/v1/hosts", "/v1/games"}) {
        ask(200, "GET", route);
    }
    EXPECT_EQ(ask(200, "GET", "/v1/status")["lost_hosts"], Json::array());
    const std::string name = "a/b %+\"'\n\u00e9";
    const Json roster{{{"player", name}, {"team", 2}, {"latency_ms", {{"default", 9}}}}};
    const Json build = ask(200, "GET", "/v1/maps")["maps"][0]["build"];
    Json made =
        ask(201, "POST", "/v1/matches", {{"map", "beat"}, {"build", build}, {"roster", roster}});
    subject = made["id"];
    listeners.join(made["tickets"][0]["ticket"]);
    ASSERT_TRUE(listeners.play_on());
    ask(201, "POST", match + "/tickets", {{"player", "bob"}, {"exclusive", true}});
    ask(200, "POST", "/v1/join", {{"map", "beat"}, {"roster", roster}, {"same_team", true}});
    ask(409, "POST", "/v1/join", {{"map", "town"}, {"roster", roster}, {"exclusive", true}});
    EXPECT_EQ(ask(200, "GET", match + "/players")["players"][0]["team"], 2);
    ask(200, "POST", match + "/kick", {{"player", "bob"}});
    listeners.join(ask(201, "POST", match + "/spectators")["ticket"]);
    ASSERT_TRUE(listeners.play_on());
    EXPECT_EQ(ask(200, "GET", match)["spectators"], 1);
    EXPECT_EQ(ask(200, "GET", match + "/profile")["status"], "none");
    ask(400, "POST", match + "/profile", {{"seconds", 0}});
    EXPECT_EQ(ask(200, "POST", match + "/profile", {{"seconds", 600}})["status"], "running");
    ASSERT_TRUE(comes_true([&] {
        return listeners.play_on() && ask(200, "GET", match + "/profile")["players_reporting"] == 1;
    }));
    const Json profile = ask(200, "DELETE", match + "/profile");
    EXPECT_EQ(profile["status"], "stopped");
    EXPECT_GT(profile["bytes_down"], 0);
    ask(202, "POST", match + "/commands", {{"type", "echo"}, {"data", {{"value", 5}}}});
    EXPECT_EQ(ask(200, "POST", match + "/move", {{"shard", 1}})["shard"], 1);
    EXPECT_EQ(ask(200, "GET", "/v1/matches")["matches"][0]["shard"], 1);
    ask(200, "POST", "/v1/reload");
    EXPECT_EQ(ask(200, "GET", match + "/level")["solids"].size(), 0U);
    EXPECT_EQ(ask(200, "GET", match + "/world")["kinds"][0]["entities"][0]["fields"]["waves"],
              false);
    subject = host->udp();
    EXPECT_EQ(ask(200, "GET", "/v1/hosts/{host}/shards")["shards"][1]["matches"], 1);
    subject = name;
    EXPECT_EQ(ask(200, "GET", "/v1/players/{player}")["seats"][0]["match"]["id"], made["id"]);

    subject = made["id"];
    ASSERT_TRUE(listeners.play_on(2));
    ask(200, "DELETE", match);
    ASSERT_TRUE(comes_true([&] { return ask(200, "GET", "/v1/outbox")["messages"].size() == 2; }));
    EXPECT_EQ(ask(200, "GET", "/v1/outbox")["messages"][0]["body"]["value"], 5);
    EXPECT_EQ(ask(200, "GET", match)["status"], "ended");
    EXPECT_EQ(ask(200, "GET", match + "/history")["end_reason"], "match_ended");
    EXPECT_EQ(ask(200, "GET", "/v1/history")["matches"].size(), 1U);
    EXPECT_EQ(ask(200, "GET", match + "/events")["events"][0]["type"], "beat");
    EXPECT_EQ(ask(200, "GET", match + "/sessions")["sessions"][0]["player"], name);
    ask(409, "POST", match + "/tickets", {{"player", "late"}});
    subject = ask(200, "GET", match + "/recordings")["recordings"].at(0)["name"];
    EXPECT_TRUE(
        ask(200, "GET", "/v1/recordings/{name}").get<std::string>().starts_with("TACTUSRC"));
    const std::string fork =
        ask(201, "POST", "/v1/matches", {{"map", "beat"}, {"fork_recording", subject}})["id"];
    api->call("DELETE", "/v1/matches/" + fork);
    ask(422, "POST", "/v1/matches", {{"map", "town"}, {"fork_recording", subject}});
    subject = "../signing-key";
    ask(404, "GET", "/v1/recordings/{name}");

    ask(200, "POST", "/v1/cordon", {{"host", host->udp()}});
    EXPECT_TRUE(mentions(ask(503, "POST", "/v1/matches", {{"map", "beat"}}).dump(), "cordoned"));
    ask(200, "POST", "/v1/cordon", {{"host", host->udp()}, {"cordoned", false}});
    ask(201, "POST", "/v1/matches",
        {{"map", "beat"}, {"tags", {"a"}}, {"seed", 1}, {"rules", {{"pitch", 30}}}});
    ask(202, "POST", "/v1/drain", {{"host", host->udp()}});
    EXPECT_EQ(std::ssize(used), std::ranges::count_if(endpoints, [](const Endpoint& endpoint) {
                  return endpoint.scope != Scope::peer;
              }));
}

TEST_P(Api, AKeyOpensJustTheRoutesOfItsScope) {
    const std::map<Scope, std::string> keys{
        {Scope::read, "read-key"}, {Scope::backend, "backend-key"}, {Scope::operate, rig.keys.api}};
    for (const auto& [scope, key] : keys) {
        HttpClient client(api->url(), key, test_patience);
        for (const Endpoint& endpoint : endpoints) {
            const int status = client.request(endpoint.method, endpoint.path, "not JSON").status;
            EXPECT_EQ(status == 403, scope < endpoint.scope) << endpoint.path << ' ' << status;
        }
    }
}

TEST_P(Api, CreationWithAKeyHappensOnceHoweverOftenItIsSent) {
    if (GetParam() != "lone") {
        rig.add_host();
        api->get("/v1/hosts");
    }
    const Json body{{"map", "beat"}, {"roster", {{{"player", "ann"}}, {{"player", "bob"}}}}};
    const HttpHeaders key{{"Idempotency-Key", "lobby-17"}};
    std::vector<std::future<ApiAnswer>> racing(6);
    for (std::future<ApiAnswer>& answer : racing) {
        answer = std::async(std::launch::async,
                            [&] { return api->call("POST", "/v1/matches", body, key); });
    }
    std::multiset<int> statuses;
    for (std::future<ApiAnswer>& future : racing) {
        ApiAnswer answer = future.get();
        statuses.insert(answer.status);
        subject = subject.empty() ? answer.json.value("id", "") : subject;
        EXPECT_EQ(answer.json["id"], subject);
        EXPECT_EQ(answer.json["tickets"].size(), 2U);
    }
    EXPECT_EQ(statuses, (std::multiset{200, 200, 200, 200, 200, 201}));
    EXPECT_EQ(ask(200, "GET", "/v1/matches")["matches"].size(), 1U);

    ask(200, "POST", match + "/kick", {{"player", "ann"}});
    Json again = ask(200, "POST", "/v1/matches", body, key);
    ASSERT_EQ(again["tickets"].size(), 1U);
    EXPECT_EQ(again["tickets"][0]["player"], "bob");
    ask(422, "POST", "/v1/matches", {{"map", "beat"}}, key);
}

TEST_P(Api, ABadRequestIsToldWhyAndMakesNothing) {
    const auto says = [&](int status, const std::string& route, const Json& body,
                          std::string_view why) {
        EXPECT_TRUE(mentions(ask(status, "POST", route, body).value("detail", ""), why));
    };
    const auto town = [](const Json& roster) { return Json{{"map", "town"}, {"roster", roster}}; };
    const Json ann{{"player", "ann"}};
    says(400, "/v1/matches", {{"map", "tonw"}}, "did you mean \"town\"?");
    says(400, "/v1/matches", town(ann), "must be an array");
    says(400, "/v1/matches", town({ann, ann}), "roster[1] is in the roster twice");
    says(400, "/v1/matches", town(R"([{"player": "a", "taem": 1}])"_json),
         "did you mean \"team\"?");
    says(400, "/v1/matches", town(R"([{"player": "a", "data": {"gold": -1}}])"_json), "gold");
    says(400, "/v1/matches", town(R"([{"player": "a", "latency_ms": {"eu": "low"}}])"_json),
         "milliseconds");
    says(
        400, "/v1/matches",
        town(
            R"([{"player": "a"}, {"player": "b"}, {"player": "c"}, {"player": "d"}, {"player": "e"}])"_json),
        "4 seats");
    says(503, "/v1/matches", {{"map", "town"}, {"zone", "moon"}}, "zone");
    says(503, "/v1/matches", {{"map", "town"}, {"build", "1"}}, "build");
    says(404, "/v1/drain", {{"host", "127.0.0.1:1"}}, "127.0.0.1:1");
    EXPECT_EQ(ask(200, "GET", "/v1/history")["matches"].size(), 0U);

    subject = "1";
    says(404, match + "/kick", ann, "no match");
    subject = create(*api, "town").id;
    says(400, match + "/commands", {{"type", "smite"}}, "it has grant");
    says(400, match + "/commands", {{"type", "grant"}, {"data", {{"glod", 1}}}}, "glod");
    for (const char* route : {"/tickets", "/spectators", "/kick", "/commands", "/move"}) {
        says(400, match + route, {{"unheard_of", 1}}, "unheard_of");
        says(400, match + route, Json::array({1}), "the body");
    }
    says(400, match + "/move", {{"shard", 2}}, "from 0 to 1");
}

INSTANTIATE_TEST_SUITE_P(On, Api, testing::Values("lone", "coordinator"),
                         [](const auto& test) { return test.param; });

class Coordination : public ClusterTest {
protected:
    Coordination() : ClusterTest(30s, "[api]\nrequests_per_second = 50") {}

    const Member& coordinator = rig.add_coordinator();
};

TEST_F(Coordination, AMatchGoesToItsPlayersZoneAndItsTicketsNameTheCoordinator) {
    const Member& east = rig.add_host({"--zone", "east"});
    const Member& west = rig.add_host({"--zone", "west"});
    coordinator.get("/v1/hosts");
    const Json request =
        R"({"map": "beat", "roster": [{"player": "a", "latency_ms": {"east": 80, "west": 20}}]})"_json;
    EXPECT_EQ(coordinator.post("/v1/matches", request)["host"], west.udp());
    const Json made = coordinator.post("/v1/matches", request);
    EXPECT_EQ(made["host"], west.udp());
    const Ticket ticket =
        Ticket::from_text(made["tickets"][0]["ticket"].get<std::string>()).value();
    EXPECT_EQ(to_string(ticket.routes.back().address), coordinator.udp());

    west.post("/v1/cordon");
    EXPECT_EQ(coordinator.post("/v1/matches", request)["host"], east.udp());

    listeners.join(made["tickets"][0]["ticket"]);
    ASSERT_TRUE(listeners.play_on(1));
    EXPECT_EQ(coordinator.post("/v1/matches/" + made["id"].get<std::string>() + "/move")["zone"],
              "east");
    ASSERT_TRUE(listeners.play_on());
    EXPECT_EQ(listeners.playing(), 1);
}

TEST_F(Coordination, AHostThatDropsPacketsIsGivenNoMatch) {
    Member& host = rig.add_host();
    host.process().signal(SIGSTOP);
    UdpSocket socket;
    // More than its socket's buffer holds.
    for (int count = 0; count < 20'000; ++count) {
        socket.send(parse_address(host.udp()).value(), std::array<std::uint8_t, 1000>{});
    }
    host.process().signal(SIGCONT);
    host.post("/v1/reload");  // Which renews its lease.
    EXPECT_EQ(coordinator.get("/v1/hosts")["hosts"][0]["status"], "dropping packets");
    EXPECT_EQ(coordinator.call("POST", "/v1/matches", {{"map", "beat"}}).status, 503);
}

TEST_F(Coordination, ACordonStaysWithItsHostWhicheverPartOfTheDataFolderThatComesBackTo) {
    Member& cordoned = rig.add_host();
    Member& open = rig.add_host();
    const auto status_of = [](const Member& host) {
        return host.get("/v1/hosts")["hosts"][0]["status"].get<std::string>();
    };
    cordoned.post("/v1/cordon");
    cordoned.kill();
    open.kill();
    open.restart();
    cordoned.restart();
    EXPECT_EQ(status_of(open), "open");
    EXPECT_EQ(status_of(cordoned), "cordoned");
    cordoned.post("/v1/cordon", {{"cordoned", false}});
    cordoned.kill();
    cordoned.restart();
    EXPECT_EQ(status_of(cordoned), "open");
}

TEST_F(Coordination, AHostsStatusTellsOfAShardThatHasStoppedWaking) {
    rig.folder.write("server.toml",
                     "maps = 'maps'\n[shards]\ncount = 1\npin = false\nwatchdog_s = 0\n");
    Member& host = rig.add_lone_host();
    const Made match = fill(host, 1);
    ASSERT_TRUE(listeners.play_on());
    host.post(match.path + "/commands",
              {{"type", "fault"}, {"data", {{"loops", true}, {"after_steps", 30}}}});
    EXPECT_TRUE(comes_true([&] { return mentions(host.get("/v1/status").dump(), "shards"); }));
    host.kill();
}

TEST_F(Coordination, ACallerPastTheRateIsRefusedAndOthersAreNot) {
    HttpClient stranger(coordinator.url(), "guess", test_patience);
    const Instant deadline = SystemClock().now() + test_patience;
    HttpResponse response;
    while (response.status != 429 && SystemClock().now() < deadline) {
        response = stranger.request("GET", "/v1/maps");
    }
    EXPECT_EQ(response.headers["retry-after"], "1");
    EXPECT_EQ(coordinator.call("GET", "/v1/maps").status, 200);
}

}  // namespace
}  // namespace tactus::detail
