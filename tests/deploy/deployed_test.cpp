// The files in deploy/, against real processes.
#include <csignal>
#include <set>

#include <gtest/gtest.h>

#include <tactus/control/http/client.hpp>
#include <tactus/net/protocol/ticket.hpp>

#include "cluster/rig.hpp"
#include "support/agones_sidecar.hpp"
#include "support/fake_object_store.hpp"

namespace tactus::detail {
namespace {

/// The words that look like the name of one of our series.
std::set<std::string> series_in(const std::string& text) {
    constexpr const char* letters = "abcdefghijklmnopqrstuvwxyz0123456789_";
    std::set<std::string> names;
    for (const char* prefix : {"tactus_", "process_"}) {
        for (std::size_t at = 0; (at = text.find(prefix, at)) != std::string::npos; ++at) {
            names.insert(text.substr(at, text.find_first_not_of(letters, at) - at));
        }
    }
    return names;
}

}  // namespace

TEST(Deployment, EverySeriesInTheAlertsDashboardAndRunbookExists) {
    const FakeObjectStore store;
    ClusterRig rig("[storage]\nbucket = 'bucket'\nendpoint = '" + store.url() + "'");
    rig.more_variables = {"AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=sesame"};
    std::string scraped;
    for (const Member* member : {&rig.add_host(), &rig.add_coordinator()}) {
        scraped += HttpClient(member->url(), "", test_patience).request("GET", "/metrics").body;
    }
    const std::set<std::string> served = series_in(scraped);
    for (const std::string file :
         {"deploy/prometheus/alerts.yaml", "deploy/grafana/tactus.json", "docs/runbook.md"}) {
        std::ostringstream text;
        text << std::ifstream(TACTUS_SOURCE_DIR "/" + file).rdbuf();
        const std::set<std::string> named = series_in(text.str());
        EXPECT_FALSE(named.empty()) << file;
        for (const std::string& name : named) {
            EXPECT_TRUE(served.contains(name)) << file << " names " << name;
        }
    }
}

TEST(Deployment, AHostUnderAgonesAdvertisesItsNodeAndCountsItsMatches) {
    AgonesSidecar sidecar;
    const WorkFolder folder;
    Member host(folder, {"serve", "--shards", "1"},
                {"TACTUS_API_KEY=a-key-for-this-test",
                 "AGONES_SDK_HTTP_PORT=" + std::to_string(sidecar.port())},
                "a-key-for-this-test", "");
    const std::string id = host.post("/v1/matches", {{"map", "arena"}})["id"];
    EXPECT_EQ(host.get("/v1/matches/" + id)["host"], "127.0.0.9:7042");
    ASSERT_TRUE(sidecar.sees([](auto& it) { return it.count == 1 && it.states.size() == 2; }));
    host.process().signal(SIGTERM);
    EXPECT_EQ(host.process().status(), 0);
    EXPECT_EQ(sidecar.with([](auto& it) { return it.states; }),
              (Words{"ready", "allocate", "shutdown"}));
}

TEST(Deployment, UnderAgonesATicketHasTheNodesPortsForANameAndForWebTransport) {
    AgonesSidecar sidecar;
    sidecar.with([](auto& it) {
        it.status = R"({"address": "127.0.0.9", "ports": [{"name": "webtransport", "port": 7050},
            {"name": "game-tcp", "port": 7042}, {"name": "game-udp", "port": 7042}]})";
    });
    const WorkFolder folder;
    folder.write("server.toml",
                 "advertise = ['node.example']\nwebtransport.enabled = true\n"
                 "webtransport.listen = '127.0.0.1:0'\n");
    Member host(folder, {"serve", "--shards", "1", "--config", folder.path() / "server.toml"},
                {"TACTUS_API_KEY=a-key-for-this-test",
                 "AGONES_SDK_HTTP_PORT=" + std::to_string(sidecar.port())},
                "a-key-for-this-test", "");
    const std::string id = host.post("/v1/matches", {{"map", "arena"}})["id"];
    const std::string text =
        host.post("/v1/matches/" + id + "/tickets", {{"player", "ada"}})["ticket"];
    const Ticket ticket = Ticket::from_text(text).value();
    EXPECT_EQ(ticket.routes.at(0).address.port, 7042);
    EXPECT_EQ(ticket.webtransport_port, 7050);
}

}  // namespace tactus::detail
