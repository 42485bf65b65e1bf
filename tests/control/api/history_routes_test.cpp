#include <nlohmann/json.hpp>

#include <tactus/control/api/history_routes.hpp>

#include "control/storage/fixture.hpp"

namespace tactus::detail {
namespace {

using nlohmann::json;
using Parameters = std::map<std::string, std::string>;

json body_of(const HttpResponse& response) {
    return json::parse(response.body);
}

/// One member of each row, through all pages of two.
json all_pages(Parameters query, const char* list, const char* member, const auto& serve) {
    json found = json::array();
    query["limit"] = "2";
    for (;;) {
        const json page = body_of(serve(HttpRequest{.query = query}));
        for (const json& row : page[list]) {
            found.push_back(row[member]);
        }
        if (page["next"].is_null()) {
            return found;
        }
        query["after"] = page["next"];
    }
}

}  // namespace

TEST_P(HistoryOnBoth, EventsArePagedAndFiltered) {
    store.create(arena_match());
    HistoryBatch batch = hits(1, 6);
    batch.events[2].key.step = batch.events[3].key.step = Step{2};
    batch.events[4] = {
        {{5}, 1, 5},       WallTime{1'800'000'000'250ms}, "death", "", "cy", {{0.1f, 2, -3}},
        R"({"fell":true})"};
    write(batch);
    claim(1, 5);
    const auto serve = [&](const HttpRequest& request) {
        return serve_events(store, request, "11");
    };
    const auto found = [&](const Parameters& query) {
        return all_pages(query, "events", "step", serve);
    };
    EXPECT_EQ(found({}), json({1, 2, 2, 2, 5}));
    EXPECT_EQ(found({{"voided", "true"}, {"type", "hit"}}), json({1, 2, 2, 2, 6}));
    EXPECT_EQ(found({{"from_step", "2"}, {"to_step", "4"}}), json({2, 2, 2}));
    EXPECT_EQ(body_of(serve({.query = {{"player", "cy"}}}))["events"], json::parse(R"([{
        "step": 5, "epoch": 1, "time": "2027-01-15T08:00:00.250Z", "type": "death", "actor": null,
        "target": "cy", "position": {"x": 0.1, "y": 2, "z": -3}, "metadata": {"fell": true},
        "voided": false}])"));
}

TEST_P(HistoryOnBoth, MatchesArePagedAndFoundByPlayer) {
    for (std::uint64_t id = 1; id <= 5; ++id) {
        store.create(arena_match({id}));
    }
    HistoryBatch batch = with_result(hits(1, 1, 1, {2}), R"({"winner":0})");
    batch.sessions.push_back({{{1}, 1, 2}, wall_time_now(), "joined", "ada", {0}, "127.0.0.1:9"});
    write(batch);
    const auto found = [&](const Parameters& query) {
        return all_pages(query, "matches", "status",
                         [&](const auto& request) { return serve_past_matches(store, request); });
    };
    EXPECT_EQ(found({}), json({"lobby", "lobby", "lobby", "ended", "lobby"}));
    EXPECT_EQ(found({{"player", "ada"}}), json({"ended"}));
    EXPECT_EQ(found({{"status", "lobby"}, {"map", "arena"}, {"host", "host-a"}}).size(), 4);
    EXPECT_EQ(body_of(serve_match_history(store, "2"))["outcome"]["winner"], 0);
    EXPECT_EQ(body_of(serve_sessions(store, {}, "2"))["sessions"][0]["address"], "127.0.0.1:9");

    const json outbox = body_of(serve_outbox(store, {}));
    EXPECT_EQ(outbox["messages"][0]["key"], "0000000000000002:result");
    EXPECT_EQ(outbox["messages"][0]["body"],
              json::parse(R"({"status":"ended","reason":"match_ended","outcome":{"winner":0}})"));
    EXPECT_EQ(body_of(serve_outbox(store, {.query = {{"after", outbox["next"]}}})),
              json({{"messages", json::array()}, {"next", outbox["next"]}}));
}

TEST_F(HistoryOnPostgres, ABadQueryOrAnOutageIsNamed) {
    store.create(arena_match());
    const auto failure = [&](const Parameters& query, const char* match = "11") -> std::string {
        try {
            return std::to_string(serve_events(store, {.query = query}, match).status);
        } catch (const HttpError& error) {
            return std::to_string(error.status()) + " " + error.detail();
        }
    };
    EXPECT_EQ(failure({{"limit", "1001"}}), "400 \"limit\" must be from 1 to 1000");
    EXPECT_EQ(failure({{"after", "1.2"}}), "400 \"after\" must be a page's \"next\"");
    EXPECT_EQ(failure({{"to_step", "1e3"}}), "400 \"to_step\" must be a step's number");
    EXPECT_EQ(failure({{"voided", "yes"}}), "400 \"voided\" must be one of false, true");
    EXPECT_TRUE(mentions(failure({{"kind", "hit"}}), "400 unknown parameter \"kind\""));
    EXPECT_EQ(failure({}, "12"), "404 the history has no match \"12\"");
    EXPECT_EQ(failure({{"after", "1.4294967295.3"}}), "200");
    postgres->kill();
    EXPECT_TRUE(mentions(failure({}), "503 the history cannot be read: PostgreSQL at 127.0.0.1"));
}

}  // namespace tactus::detail
