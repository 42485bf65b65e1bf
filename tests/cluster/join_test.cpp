// POST /v1/join, a match's own options, and exclusive seats: on a lone host, and through two
// coordinators in front of two hosts.
#include "cluster/join_fixture.hpp"

namespace tactus::detail {
namespace {

class Joining : public JoinTest, public testing::WithParamInterface<std::string> {
protected:
    Joining() {
        host = GetParam() == "lone" ? &rig.add_lone_host() : &rig.add_host();
        if (GetParam() != "lone") {
            rig.add_host();
        }
        api = GetParam() == "lone" ? host : &rig.add_coordinator();
        other_api = GetParam() == "lone" ? host : &rig.add_coordinator();
    }

    const Member& either(int index) const { return index % 2 == 0 ? *api : *other_api; }

    std::set<std::string> listed(const std::string& query) const {
        std::set<std::string> ids;
        // One to a page, so that paging is tried with every filter.
        for (Json page{{"next", "0"}}; !page["next"].is_null();) {
            page = api->get("/v1/matches?limit=1&" + query +
                            "&after=" + page["next"].get<std::string>());
            for (const Json& match : page["matches"]) {
                ids.insert(match["id"].get<std::string>());
            }
        }
        return ids;
    }

    const Member* host = nullptr;
    const Member* api = nullptr;
    const Member* other_api = nullptr;
};

TEST_P(Joining, APartyGoesWholeToTheFullestOpenMatchAndSeatsThatWereLeftAreFilled) {
    const Json first = join(201, *api, party("four", {"a", "b", "c"}));
    const Json second = join(201, *other_api, party("four", {"d", "e"}));
    EXPECT_EQ(join(200, *api, party("four", {"f"}))["id"], first["id"]);
    EXPECT_EQ(api->get(path_of(first))["joinable"], false);

    api->post(path_of(second) + "/commands", {{"type", "admit"}, {"data", {{"joins", false}}}});
    ASSERT_TRUE(comes_true([&] { return api->get(path_of(second))["joinable"] == false; }));
    api->post(path_of(first) + "/kick", {{"player", "a"}});
    EXPECT_EQ(join(200, *other_api, party("four", {"g"}))["id"], first["id"]);

    BeatCounter& leaver = listeners.join(first["tickets"][1]["ticket"]);
    ASSERT_TRUE(listeners.play_on(1));
    listeners.between_frames([&] { leaver.client.leave(); });
    ASSERT_TRUE(comes_true([&] { return api->get(path_of(first))["seats_taken"] == 3; }));
    EXPECT_EQ(join(200, *api, party("four", {"h"}))["id"], first["id"]);

    // A closed match still takes back its own players, and tickets.
    EXPECT_EQ(join(200, *api, party("four", {"d"}))["id"], second["id"]);
    api->post(path_of(second) + "/tickets", {{"player", "i"}});
    join(201, *api, party("four", {"j", "k", "l", "m"}));
    const Json fourth = join(201, *api, party("four", {"n"}));
    api->call("DELETE", path_of(fourth));
    api->post(path_of(second) + "/commands", {{"type", "admit"}, {"data", {{"joins", true}}}});
    ASSERT_TRUE(comes_true([&] { return api->get(path_of(second))["joinable"] == true; }));
    EXPECT_EQ(join(200, *api, party("four", {"n"}))["id"], second["id"]);

    // The first match of a persistent map is its world, and the next takes what does not fit.
    const Json hub = join(201, *api, party("hub", {"a"}));
    EXPECT_EQ(join(200, *other_api, party("hub", {"b"}))["id"], hub["id"]);
    join(201, *api, party("hub", {"c"}));
    api->post(path_of(hub) + "/kick", {{"player", "a"}});
    api->post(path_of(hub) + "/kick", {{"player", "b"}});
    EXPECT_EQ(join(200, *other_api, party("hub", {"d"}))["id"], hub["id"]);

    // Two who come at once must not wait in a match each.
    for (const ApiAnswer& answer : race(8, [&](int index) {
             return either(index).call(
                 "POST", "/v1/join",
                 party("four", {"p" + std::to_string(index)}, {{"tags", {"race"}}}));
         })) {
        EXPECT_EQ(answer.status / 100, 2) << answer.json;
    }
    EXPECT_EQ(listed("tag=race").size(), 2U);
}

TEST_P(Joining, ARepeatGetsTheSameSeatsAndAPlayerCanBeKeptToOne) {
    const Json body = party("four", {"ann", "bob"});
    std::multiset<int> statuses;
    const auto answers =
        race(6, [&](int index) { return either(index).call("POST", "/v1/join", body); });
    const Json& match = answers[0].json;
    for (const ApiAnswer& answer : answers) {
        statuses.insert(answer.status);
        ASSERT_EQ(answer.json.at("id"), match.at("id"));
        EXPECT_EQ(of_tickets(answer.json, "seat"), of_tickets(match, "seat"));
    }
    EXPECT_EQ(statuses, (std::multiset{200, 200, 200, 200, 200, 201}));
    EXPECT_EQ(join(200, *api, party("four", {"cy", "bob"}))["seats_taken"], 3);

    const HttpHeaders key{{"Idempotency-Key", "party-7"}};
    const Json keyed_body = party("four", {"di", "ed"});
    const Json keyed = join(201, *api, keyed_body, key);
    api->post(path_of(keyed) + "/kick", {{"player", "di"}});
    Json again = join(200, *other_api, keyed_body, key);
    ASSERT_EQ(again["tickets"].size(), 1U);
    EXPECT_EQ(again["tickets"][0]["seat"], keyed["tickets"][1]["seat"]);
    join(422, *other_api, party("four", {"di"}), key);
    api->call("DELETE", path_of(keyed));
    again = join(200, *other_api, keyed_body, key);
    EXPECT_EQ(again["id"], keyed["id"]);
    EXPECT_EQ(again["status"], "ended");

    // Every route that gives a seat, at once.
    const Json exclusive{{"exclusive", true}};
    const Json ticket{{"player", "zoe"}, {"exclusive", true}};
    const std::array others{create(*api, "beat"), create(*api, "beat")};
    statuses.clear();
    for (const ApiAnswer& answer : race(6, [&](int index) {
             const Json more{{"exclusive", true}, {"tags", {std::to_string(index)}}};
             return index < 2 ? either(index).call("POST", others[index].path + "/tickets", ticket)
                              : either(index).call("POST", index < 4 ? "/v1/join" : "/v1/matches",
                                                   party("four", {"zoe"}, more));
         })) {
        statuses.insert(answer.status);
    }
    EXPECT_EQ(statuses, (std::multiset{201, 409, 409, 409, 409, 409}));
    const Json seats = api->get("/v1/players/zoe")["seats"];
    ASSERT_EQ(seats.size(), 1U);
    const Json refusal = join(409, *api, party("hub", {"yan", "zoe"}, exclusive));
    EXPECT_EQ(refusal["player"], "zoe");
    EXPECT_EQ(refusal["match"], seats[0]["match"]["id"]);
    api->post(path_of(seats[0]["match"]) + "/tickets", ticket);
    api->post(path_of(seats[0]["match"]) + "/kick", {{"player", "zoe"}});
    const Json hub = join(201, *api, party("hub", {"yan", "zoe"}, exclusive));
    EXPECT_EQ(join(200, *other_api, party("hub", {"yan", "zoe"}, exclusive))["id"], hub["id"]);

    // A traveller's seat counts where they have gone, and not where they were.
    api->post(path_of(match) + "/kick", {{"player", "ann"}});
    send_through_portal(*api, create(*api, "town"));
    const Json traveller = join(409, *api, party("town", {"ann"}, exclusive));
    EXPECT_EQ(api->get("/v1/matches/" + traveller.value("match", ""))["map"], "world");
}

TEST_P(Joining, PartiesAreKeptOnOneTeamAndTeamsAreKeptEven) {
    using Teams = std::vector<int>;
    const Json sides{{"same_team", true}, {"teams", 2}};
    const Json match = join(201, *api, party("four", {"a"}, sides));
    EXPECT_EQ(of_tickets(match, "team"), Teams{1});
    EXPECT_EQ(of_tickets(join(200, *api, party("four", {"b"}, sides)), "team"), Teams{2});
    // Two seats are free, but one on each team.
    EXPECT_EQ(of_tickets(join(201, *api, party("four", {"c", "d"}, sides)), "team"), (Teams{1, 1}));
    EXPECT_EQ(of_tickets(join(200, *api, party("four", {"e", "b"}, sides)), "team"), (Teams{2, 2}));
    EXPECT_EQ(api->get(path_of(match) + "/players")["players"][2]["team"], 2);

    const Json squad{{"same_team", true}};
    EXPECT_EQ(of_tickets(join(201, *api, party("beat", {"a", "b"}, squad)), "team"), (Teams{1, 1}));
    EXPECT_EQ(of_tickets(join(200, *api, party("beat", {"c", "d"}, squad)), "team"), (Teams{2, 2}));
    EXPECT_EQ(of_tickets(join(200, *api, party("beat", {"e", "f", "g"}, {{"teams", 3}})), "team"),
              (Teams{3, 3, 1}));
    Json named = party("beat", {"h", "i"}, squad);
    named["roster"][1]["team"] = 9;
    EXPECT_EQ(of_tickets(join(200, *api, named), "team"), (Teams{9, 9}));

    const auto says = [&](int status, const Json& body, std::string_view why) {
        EXPECT_TRUE(mentions(join(status, *api, body).value("detail", ""), why));
    };
    named["roster"][0]["team"] = 8;
    says(400, named, "several teams");
    says(400, party("four", {"x", "y", "z"}, sides), "2 teams of 2");
    says(400, party("four", {"v", "w", "x", "y", "z"}), "4 seats");
    says(400, party("four", {}), "must list the party");
    says(400, party("fuor", {"x"}), "did you mean \"four\"?");
    says(400, party("four", {"x"}, {{"tags", {"a b"}}}), "no space or comma");
    says(400, party("four", {"x"}, {{"tags", "a"}}), "array of strings");
    says(400, party("four", {"x"}, {{"seed", -1}}), "whole number");
    says(400, party("four", {"x"}, {{"rules", {{"pitch", 2001}}}}), "from 20 to 2000");
    says(400, party("four", {"x"}, {{"rules", {{"pich", 30}}}}), "did you mean \"pitch\"?");
    says(503, party("four", {"x"}, {{"zone", "moon"}}), "zone");
    says(503, party("four", {"x"}, {{"build", "1"}}), "build");
    says(
        503,
        R"({"map": "four", "max_latency_ms": 50, "roster": [{"player": "x", "latency_ms": {"default": 51}}]})"_json,
        "max_latency_ms");
    EXPECT_EQ(listed("map=four").size(), 2U);
}

TEST_P(Joining, AMatchHasItsOwnTagsSeedAndRulesAndIsListedByThem) {
    const Json own{
        {"tags", {"ranked", "100%_"}}, {"seed", UINT64_MAX}, {"rules", {{"pitch", 880}}}};
    const Json ranked = api->post("/v1/matches", party("four", {}, own));
    EXPECT_EQ(ranked["tags"], (Json{"100%_", "ranked"}));
    EXPECT_EQ(ranked["seed"], UINT64_MAX);
    EXPECT_EQ(ranked["rules"], own["rules"]);
    const Json twin = api->post("/v1/matches", party("beat", {}, own));
    const Json loud = join(201, *api, party("four", {"a"}, {{"rules", {{"volume", 11}}}}));
    const Json plain = join(201, *api, party("four", {"b"}));
    const Json casual = join(201, *api, party("four", {"c"}, {{"tags", {"ranked"}}}));
    EXPECT_EQ(join(200, *api, party("four", {"d"}, {{"rules", {{"volume", 11}}}}))["id"],
              loud["id"]);
    EXPECT_EQ(join(200, *api, party("four", {"f"}, {{"rules", {{"volume", 11.0}}}}))["id"],
              loud["id"]);
    const Json joined = join(200, *other_api, party("four", {"e"}, {{"tags", own["tags"]}}));
    EXPECT_EQ(joined["id"], ranked["id"]);

    // What a client predicts with.
    BeatCounter& player = listeners.join(joined["tickets"][0]["ticket"]);
    ASSERT_TRUE(listeners.play_on(2));
    const metronome::Rules rules =
        listeners.between_frames([&] { return player.client.scene()->rules(); });
    EXPECT_EQ(rules.pitch, 880);
    EXPECT_EQ(rules.volume, 5);

    const Json roll{{"type", "sample"}, {"data", {{"random", true}}}};
    const HttpHeaders key{{"Idempotency-Key", "roll-1"}};
    for (const Json& match : {ranked, twin, plain}) {
        const auto answers = race(3, [&](int index) {
            return either(index).call("POST", path_of(match) + "/commands", roll, key);
        });
        EXPECT_EQ(answers[0].status, 202);
        EXPECT_EQ(answers[0].json, answers[2].json);
        EXPECT_EQ(api->call("POST", path_of(match) + "/commands", {{"type", "sample"}}, key).status,
                  422);
        api->post(path_of(match) + "/commands", {{"type", "sample"}});
    }
    const std::vector<int> rolled = echoes(*api, ranked, 2);
    EXPECT_EQ(rolled, (std::vector{echoes(*api, twin, 2).at(0), 880}));
    EXPECT_NE(echoes(*api, plain, 2).at(0), rolled.at(0));
    EXPECT_EQ(echoes(*api, plain, 2).at(1), 440);

    const auto ids = [](std::initializer_list<const Json*> matches) {
        std::set<std::string> all;
        for (const Json* match : matches) {
            all.insert(match->at("id").get<std::string>());
        }
        return all;
    };
    EXPECT_EQ(listed("tag=ranked"), ids({&ranked, &twin, &casual}));
    EXPECT_EQ(listed("tag=ranked,100%25_&map=four"), ids({&ranked}));
    EXPECT_EQ(listed("tag=100%25_&tag=ranked"), ids({&ranked, &twin}));
    EXPECT_EQ(api->call("GET", "/v1/matches?tags=ranked").status, 400);
    EXPECT_EQ(listed("tag=rank%25"), ids({}));
    EXPECT_EQ(listed("tag=RANKED"), ids({}));
    EXPECT_EQ(listed("status=active"), ids({&ranked}));
    EXPECT_EQ(listed("status=lobby&map=four"), ids({&loud, &plain, &casual}));
    api->call("DELETE", path_of(twin));
    EXPECT_TRUE(comes_true([&] { return listed("status=ended&tag=ranked") == ids({&twin}); }));
    EXPECT_EQ(api->get("/v1/history?tag=100%25_")["matches"].size(), 2U);
    EXPECT_EQ(api->call("GET", "/v1/matches?status=open").status, 400);
}

INSTANTIATE_TEST_SUITE_P(On, Joining, testing::Values("lone", "cluster"),
                         [](const auto& test) { return test.param; });

using JoiningZones = JoinTest;

TEST_F(JoiningZones, APartyGoesToItsNearestZoneOrToAnyThatIsNearEnough) {
    const Member& east = rig.add_host({"--zone", "east"});
    rig.add_host({"--zone", "west"});
    const Member& api = rig.add_coordinator();
    const auto from = [](const std::string& player, int east_ms, int west_ms,
                         const Json& more = Json::object()) {
        Json body = party("beat", {player}, more);
        body["roster"][0]["latency_ms"] = {{"east", east_ms}, {"west", west_ms}};
        return body;
    };
    EXPECT_EQ(join(201, api, from("a", 20, 80))["zone"], "east");
    EXPECT_EQ(join(200, api, party("beat", {"b"}))["zone"], "east");
    EXPECT_EQ(join(200, api, from("c", 60, 20, {{"max_latency_ms", 60}}))["zone"], "east");
    EXPECT_EQ(join(201, api, from("d", 60, 20))["zone"], "west");
    EXPECT_EQ(join(200, api, from("e", 20, 80, {{"zone", "west"}}))["zone"], "west");

    const auto to_hub = [](Json body) {
        body["map"] = "hub";
        return body;
    };
    const Json world = join(201, api, to_hub(from("h", 20, 80)));
    EXPECT_EQ(join(201, api, to_hub(from("i", 80, 20, {{"max_latency_ms", 50}})))["zone"], "west");
    EXPECT_EQ(join(200, api, to_hub(from("j", 21, 20)))["id"], world["id"]);

    const Json pinned = party("four", {"k"}, {{"zone", "east"}});
    const Json moved = join(201, api, pinned);
    EXPECT_EQ(api.post(path_of(moved) + "/move")["zone"], "west");
    EXPECT_EQ(join(200, api, pinned)["id"], moved["id"]);
    const Json stays = join(201, api, party("four", {"k", "l"}, {{"zone", "east"}}));

    east.post("/v1/cordon");
    EXPECT_EQ(api.get(path_of(stays))["joinable"], false);
    EXPECT_EQ(join(200, api, from("f", 20, 80))["zone"], "west");
    EXPECT_EQ(join(200, api, from("a", 20, 80))["zone"], "east");
    EXPECT_TRUE(
        mentions(join(503, api, from("g", 20, 80, {{"max_latency_ms", 50}})).dump(), "cordoned"));
}

}  // namespace
}  // namespace tactus::detail
