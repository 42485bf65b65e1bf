#include "cluster/fixture.hpp"

#include <numeric>

namespace tactus::detail {

void BeatCounter::play() {
    client.update();
    while (const auto event = client.poll_event()) {
        const int number = event->as<metronome::Beat>().value().number;
        irregular_beats += last_beat != 0 && number != last_beat + 1 ? 1 : 0;
        last_beat = number;
    }
}

void Adventurer::play() {
    client.set_input(input);
    client.update();
    while (const auto event = client.poll_event()) {
        banked += event->as<realm::Banked>().value_or(realm::Banked{}).gold;
    }
}

std::optional<int> Adventurer::gold() {
    const auto scene = client.state() == ClientState::playing ? client.scene() : std::nullopt;
    const auto hero =
        scene ? scene->avatar<realm::Hero>() : decltype(scene->avatar<realm::Hero>()){};
    return hero ? std::optional(hero->belongings.gold) : std::nullopt;
}

bool Adventurer::has_travelled() const {
    return Ticket::from_text(client.ticket())->token != Ticket::from_text(first_ticket)->token;
}

ClusterTest::ClusterTest(Duration lease_period, std::string_view more_config)
    : lease(lease_period),
      rig("maps = 'maps'\n[cluster]\nlease_ms = " + std::to_string(lease / 1ms) + "\n" +
              std::string(more_config) +
              "\n[history]\nflush_ms = 200\n[shards]\ncount = 1\npin = false\n",
          TACTUS_CLUSTER_SERVER) {
    // Nobody times out, however slow the machine is.
    rig.folder.write("maps/_defaults.toml", "[connection]\ntimeout_s = 120\n");
    rig.folder.write("maps/beat.toml", "game = 'metronome'\nmax_players = 64\n");
    rig.folder.write("maps/_realm.toml",
                     "[level]\nsolids = [{min = [-9, -1, -1], max = [9, 0, 1]}]\n");
    rig.folder.write("maps/town.toml",
                     "game = 'realm'\nmax_players = 4\n[level]\nmarkers = [{type = 'spawn', at = "
                     "[0, 0, 0]}, {type = 'portal', at = [0, 0, 0], name = 'world'}]\n");
    rig.folder.write("maps/world.toml",
                     "game = 'realm'\nmax_players = 8\nempty_timeout_s = 0\n[level]\nmarkers = "
                     "[{type = 'spawn', at = [0, 0, 0]}]\n");
}

void ClusterTest::TearDown() {
    const std::string logs = rig.logs();
    for (const std::string& secret :
         {rig.keys.api, rig.folder.read("data/cluster.key").substr(0, 64),
          peer_key(rig.keys.cluster), std::string("sesame")}) {
        EXPECT_TRUE(secret.empty() || logs.find(secret) == std::string::npos)
            << "a secret is logged";
    }
    EXPECT_EQ(logs.find("WARNING: ThreadSanitizer"), std::string::npos);
    if (HasFailure()) {
        std::cerr << logs;
    }
}

ClusterTest::Made ClusterTest::create(const Member& api, const std::string& map, int players) {
    Json roster = Json::array();
    for (int index = 0; index < players; ++index) {
        roster.push_back({{"player", "p" + std::to_string(index)}});
    }
    const Json match = api.post("/v1/matches", {{"map", map}, {"roster", roster}});
    Made made{match.at("id"), "/v1/matches/" + match.at("id").get<std::string>()};
    for (const Json& seat : match.value("tickets", Json::array())) {
        made.tickets.push_back(seat.at("ticket"));
    }
    return made;
}

ClusterTest::Made ClusterTest::fill(const Member& api, int players) {
    const Made match = create(api, "beat", players);
    for (const std::string& ticket : match.tickets) {
        listeners.join(ticket);
    }
    return match;
}

Adventurer& ClusterTest::send_through_portal(const Member& api, const Made& town) {
    Adventurer& ann = heroes.join(api.post(town.path + "/tickets", {{"player", "ann"}})["ticket"]);
    EXPECT_TRUE(heroes.wait_until([&] { return ann.gold() == 0; }));
    api.post(town.path + "/commands", {{"type", "grant"}, {"data", {{"seat", 0}, {"gold", 70}}}});
    EXPECT_TRUE(heroes.wait_until([&] { return ann.gold() == 70; }));
    EXPECT_TRUE(heroes.wait_until([&] {
        ann.input.enter = true;
        return ann.has_travelled() && ann.gold() == 70;
    }));
    return ann;
}

bool ClusterTest::moves_to(const Member& api, const Made& match, const Member& host) {
    return comes_true([&] {
        ApiAnswer answer = api.call("GET", match.path);
        return answer.status == 200 && answer.json["host"] == host.udp() &&
               !answer.json["shard"].is_null();
    });
}

std::vector<Json> ClusterTest::outbox(const Member& api, const Made& match, std::string_view type) {
    std::vector<Json> bodies;
    for (const Json& message : api.get_all("/v1/outbox", "messages")) {
        if (message.at("match") == match.id && message.at("type") == type) {
            bodies.push_back(message.at("body"));
        }
    }
    return bodies;
}

void ClusterTest::expect_one_whole_story(const Member& api, const Made& match) {
    const ApiAnswer ended = api.call("DELETE", match.path);
    ASSERT_EQ(ended.status, 200) << ended.json;
    ASSERT_TRUE(comes_true([&] { return !outbox(api, match, "result").empty(); }));
    const std::vector<Json> results = outbox(api, match, "result");
    ASSERT_EQ(results.size(), 1U);
    EXPECT_EQ(results[0].at("status"), "ended");

    std::vector<int> expected(ended.json.at("step").get<int>() / metronome::steps_in_a_beat);
    std::iota(expected.begin(), expected.end(), 1);
    std::vector<int> beats;
    // What an earlier host spooled may come after the result.
    comes_true([&] {
        beats.clear();
        for (const Json& event : api.get_all(match.path + "/events?type=beat", "events")) {
            beats.push_back(event.at("metadata").at("number"));
        }
        return beats.size() >= expected.size();
    });
    EXPECT_FALSE(expected.empty());
    EXPECT_EQ(beats, expected);
}

}  // namespace tactus::detail
