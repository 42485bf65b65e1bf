// The commands, their output and their exit status, as a script sees them.
#include <csignal>

#include <nlohmann/json.hpp>

#include <tactus/control/http/client.hpp>

#include "cli/child.hpp"
#include "control/failure.hpp"
#include "shard/players.hpp"

namespace tactus::detail {
namespace {

using Json = nlohmann::json;

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Waits for the child to log `before`, and gives what follows up to a space or a semicolon.
std::string logged_after(Child& child, const std::string& before) {
    comes_true([&] { return mentions(child.err(), before) || child.has_ended(); });
    const std::string log = child.err();
    if (!mentions(log, before)) {
        throw std::runtime_error("<" + before + "> was never logged: " + log);
    }
    const std::size_t start = log.find(before) + before.size();
    return log.substr(start, log.find_first_of(" ;", start) - start);
}

std::string url_of(Child& server) {
    return "http://" + logged_after(server, " and http://");
}

void expect_clean_load_report(Child& child, int players) {
    ASSERT_EQ(child.status(), 0) << child.err();
    const Json report = Json::parse(child.out());
    EXPECT_EQ(report.at("players_connected"), players);
    EXPECT_GT(report.at("inputs_sent"), 0);
    EXPECT_GT(report.at("snapshots_received"), 0);
    EXPECT_GT(report.at("snapshot_bytes_mean"), 0);
    EXPECT_GT(report.at("snapshot_gap_ms_max"), 0);
    EXPECT_EQ(report.at("decode_errors"), 0);
    EXPECT_EQ(report.at("disconnects"), 0);
}

class Program : public testing::Test {
protected:
    Program() { folder.write("maps/room.toml", room_map); }

    void expect_refusal(int status, const Words& arguments, std::string_view why,
                        const Words& variables = {}) {
        Child child(folder, arguments, variables);
        EXPECT_EQ(child.status(), status) << why;
        EXPECT_TRUE(mentions(child.err(), why));
        EXPECT_EQ(child.out(), "");
    }

    static Words loadgen(Child& server, const std::string& seconds) {
        return {"loadgen",   "--url", url_of(server), "--matches", "2", "--json",
                "--players", "3",     "--seconds",    seconds};
    }

    void expect_clean_shutdown_on(int signal) {
        Child server(folder, serve, {"TACTUS_API_KEY=sesame"});
        HttpClient api(url_of(server), "sesame", test_patience);
        const std::string match =
            api.request("POST", "/v1/matches", R"({"map": "room"})").headers["location"];
        const HttpResponse issued = api.request("POST", match + "/tickets", R"({"player": "ada"})");
        LivePlayers players;
        const LivePlayer& ada =
            players.join(Json::parse(issued.body).at("ticket").get<std::string>());
        ASSERT_TRUE(players.play_snapshots(1));

        server.signal(signal);
        EXPECT_EQ(players.fate_of(ada), "server_shutdown");
        EXPECT_EQ(server.status(), 0) << server.err();
    }

    WorkFolder folder;
    const Words serve_anywhere{"serve", "--maps", "maps"};
    const Words serve = serve_anywhere + Words{"--udp", "127.0.0.1:0", "--http", "127.0.0.1:0"};
};

TEST_F(Program, LoadgenPlaysAgainstServeWithTheKeyFromItsDataFolder) {
    Child server(folder, serve + Words{"--shards", "2"});
    Child load(folder, loadgen(server, "2"));
    expect_clean_load_report(load, 6);

    server.signal(SIGTERM);
    EXPECT_EQ(server.status(), 0) << server.err();
}

TEST_F(Program, BotPlaysTheSeatOfATicketInWhicheverGameThatIs) {
    folder.write("maps/ring.toml", "game = 'duel'\nmax_players = 2");
    Child server(folder, serve, {"TACTUS_API_KEY=sesame"});
    HttpClient api(url_of(server), "sesame", test_patience);
    const Json match = Json::parse(
        api.request("POST", "/v1/matches",
                    R"({"map": "ring", "roster": [{"player": "ada"}, {"player": "bob"}]})")
            .body);
    const auto bot = [&](int seat) {
        return Words{"bot", "--json", "--ticket", match.at("tickets").at(seat).at("ticket")};
    };

    Child first(folder, bot(1) + Words{"--seconds", "0.5", "--keep-seat"});
    ASSERT_EQ(first.status(), 0) << first.err();
    const Json report = Json::parse(first.out());
    EXPECT_EQ(report.at("game"), "duel");
    EXPECT_EQ(report.at("seat"), 1);
    EXPECT_GT(report.at("snapshots_received"), 0);

    Child of_another_game(folder, bot(1) + Words{"--game", "arena"});
    EXPECT_EQ(of_another_game.status(), 1);
    EXPECT_TRUE(mentions(of_another_game.err(), "wrong_build"));

    Child interrupted(folder, bot(1));
    logged_after(interrupted, "playing duel on ring");
    interrupted.signal(SIGINT);
    EXPECT_EQ(interrupted.status(), 0) << interrupted.err();

    Child to_the_end(folder, bot(0));
    logged_after(to_the_end, "playing duel on ring");
    api.request("DELETE", "/v1/matches/" + match.at("id").get<std::string>());
    ASSERT_EQ(to_the_end.status(), 0) << to_the_end.err();
    EXPECT_EQ(Json::parse(to_the_end.out()).at("disconnect_reason"), "match_ended");

    expect_refusal(2, {"bot", "--ticket", "nonsense"}, "that is not a ticket");
    expect_refusal(2, bot(0) + Words{"--game", "chess"}, "choose among arena, realm");
}

TEST_F(Program, DemoPlaysAndReports) {
    Child demo(folder, {"demo", "--maps", "maps", "--matches", "1", "--players", "4", "--seconds",
                        "2", "--json"});
    expect_clean_load_report(demo, 4);
}

TEST_F(Program, LoadgenExitsWith1WhenItsPlayersLoseTheirSeats) {
    Child server(folder, serve);
    Child load(folder, loadgen(server, "600"));
    logged_after(load, "6 of 6 players joined");
    server.signal(SIGTERM);
    ASSERT_EQ(load.status(), 1) << load.err();
    EXPECT_EQ(Json::parse(load.out()).at("disconnects"), 6);
}

TEST_F(Program, LoadgenSaysWhenTheKeyIsWrongOrMissing) {
    Child server(folder, serve, {"TACTUS_API_KEY=sesame"});
    expect_refusal(2, loadgen(server, "1"), "refused the API key", {"TACTUS_API_KEY=barley"});
    expect_refusal(2, loadgen(server, "1"), "there is no API key");
}

TEST_F(Program, SigtermTellsThePlayersAndExitsWith0) {
    expect_clean_shutdown_on(SIGTERM);
}

TEST_F(Program, SigintTellsThePlayersAndExitsWith0) {
    expect_clean_shutdown_on(SIGINT);
}

TEST_F(Program, SighupReloadsTheMapsAndABadFileLeavesTheServerRunning) {
    Child server(folder, serve);
    url_of(server);
    server.signal(SIGHUP);
    logged_after(server, "reloaded the maps");
    folder.write("maps/room.toml", "game = 'arena'\nmax_playres = 3\n");
    server.signal(SIGHUP);
    logged_after(server, "did you mean");
    server.signal(SIGTERM);
    EXPECT_EQ(server.status(), 0) << server.err();
}

TEST_F(Program, FlagsOverrideVariablesWhichOverrideTheFile) {
    folder.write("server.toml", "[shards]\ncount = 3\n");
    const auto shards = [&](const Words& flags, const Words& variables) {
        Child server(folder, serve + Words{"--config", "server.toml"} + flags, variables);
        return logged_after(server, url_of(server) + "; ");
    };
    EXPECT_EQ(shards({}, {}), "3");
    EXPECT_EQ(shards({}, {"TACTUS_SHARDS=2"}), "2");
    EXPECT_EQ(shards({"--shards", "1"}, {"TACTUS_SHARDS=2"}), "1");
}

TEST_F(Program, KeysAreMadeOnceKeptPrivateAndNeverLogged) {
    namespace fs = std::filesystem;
    const auto key_after_a_start = [&] {
        Child server(folder, serve + Words{"--data-dir", "data"});
        logged_after(server, "the API key is in ");
        const std::string key = folder.read("data/api.key").substr(0, 64);
        EXPECT_FALSE(mentions(server.err(), key));
        return folder.read("data/api.key") + folder.read("data/cluster.key");
    };
    const std::string first = key_after_a_start();
    EXPECT_EQ(key_after_a_start(), first);
    for (const char* file : {"data/api.key", "data/cluster.key"}) {
        EXPECT_EQ(fs::status(folder.path() / file).permissions(),
                  fs::perms::owner_read | fs::perms::owner_write);
    }
}

TEST_F(Program, APortInUseIsAClearError) {
    Child holder(folder, serve);
    const std::string udp = logged_after(holder, "serving udp ");
    const std::string http = logged_after(holder, " and http://");
    for (const Words& ports : {Words{"--udp", udp, "--http", "127.0.0.1:0"},
                               Words{"--http", http, "--udp", "127.0.0.1:0"}}) {
        Child second(folder, serve_anywhere + ports);
        EXPECT_EQ(second.status(), 1);
        EXPECT_TRUE(mentions(second.err(), ports[1]));
        EXPECT_TRUE(mentions(second.err(), "in use"));
    }
}

TEST_F(Program, BadInputExitsWith2AndSaysWhere) {
    folder.write("bad.toml", "[shards]\ncount = 0\n");
    expect_refusal(2, serve + Words{"--config", "bad.toml"}, "bad.toml:2: shards.count: ");
    expect_refusal(2, {"check", "bad.toml", "--json"}, "bad.toml:2: shards.count: ");
    expect_refusal(2, serve + Words{"--config", "absent.toml"}, "absent.toml");
    expect_refusal(2, serve, "TACTUS_SHARDS", {"TACTUS_SHARDS=many"});
    expect_refusal(2, serve, "64 hex digits", {"TACTUS_CLUSTER_KEY=abc"});
    expect_refusal(2, {"demo", "--maps", "maps", "--map", "rom"}, "did you mean \"room\"?");
    folder.write("maps/broken.toml", "game = 'chess'\n");
    expect_refusal(2, serve, "broken.toml:1: game: ");
}

TEST_F(Program, BadUsageExitsWith2) {
    expect_refusal(2, {}, "Usage");
    expect_refusal(2, {"sevre"}, "sevre");
    expect_refusal(2, {"loadgen"}, "--url is required");
    expect_refusal(2, {"demo", "--seconds", "0"}, "--seconds");
    expect_refusal(2, {"demo", "--seconds", "nan"}, "--seconds");
}

TEST_F(Program, CheckDoesNotPassAnEmptyFileAsAServerConfig) {
    folder.write("maps/lost.toml", "# nothing\n");
    expect_refusal(2, {"check", "maps/lost.toml"}, "has no keys");
}

TEST_F(Program, CheckListsTheHooksOfAMapsGame) {
    Child check(folder, {"check", TACTUS_SOURCE_DIR "/configs/maps/realm.toml", "--json"});
    ASSERT_EQ(check.status(), 0) << check.err();
    const auto hooks = Json::parse(check.out()).at("hooks").get<std::set<std::string>>();
    EXPECT_TRUE(hooks.contains("simulate") && hooks.contains("turned_back"));
    EXPECT_FALSE(hooks.contains("outcome"));
    EXPECT_EQ(check.err(), "");
}

TEST_F(Program, CheckPassesEveryBundledFileAsItsOwnKind) {
    namespace fs = std::filesystem;
    const fs::path configs = TACTUS_SOURCE_DIR "/configs";
    const std::map<fs::path, std::string> kinds{
        {"configs", "server"}, {"maps", "map"}, {"scenarios", "scenario"}};
    int checked = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(configs)) {
        if (const fs::path& file = entry.path(); file.extension() == ".toml") {
            Child check(folder, {"check", file, "--maps", configs / "maps", "--json"});
            ASSERT_EQ(check.status(), 0) << check.err();
            EXPECT_EQ(Json::parse(check.out()).at("kind"), kinds.at(file.parent_path().filename()));
            ++checked;
        }
    }
    EXPECT_GE(checked, 3);
}

}  // namespace
}  // namespace tactus::detail
