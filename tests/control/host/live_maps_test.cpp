// A folder of maps under a real server: defaults, reloading, and travel from one map to another.
#include <fstream>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <tactus/control/host/server.hpp>
#include <tactus/control/http/client.hpp>
#include <tactus/control/support/input_error.hpp>

#include "shard/players.hpp"
#include "support/bundled_maps.hpp"

namespace tactus::detail {
namespace {

class LiveMaps : public testing::Test {
protected:
    using Traveller = GameClient<realm::Realm>;

    LiveMaps() {
        set_log_level(LogLevel::error);
        std::filesystem::create_directories(folder_);
        write("_defaults", "max_players = 3\n[connection]\ntimeout_s = 120");
        write("_realm",
              "[rules]\nwalk_speed = 4\n[level]\nsolids = [{min = [-9, -1, -1], max = [9, 0, 1]}]");
        write("town",
              "game = 'realm'\n[level]\nmarkers = [{type = 'spawn', at = [0, 0, 0]}, {type = "
              "'loot', at = [0, 0, 0]}, "
              "{type = 'portal', at = [0, 0, 0], name = 'cave'}]");
        write("cave", "game = 'realm'\nmax_players = 2\n[rules]\nwalk_speed = 2");
    }

    ~LiveMaps() override { std::filesystem::remove_all(folder_); }

    void write(const std::string& name, std::string_view text) const {
        std::ofstream(folder_ / (name + ".toml")) << text;
    }
    MapsByName load() const { return MapCatalog(folder_, bundled_games()).load_all(); }

    nlohmann::json call(std::string_view method, const std::string& path,
                        std::string_view body = {}) {
        if (!server_) {
            const ServerConfig config{.host = {.udp = any_loopback_port, .shards = 2, .pin = false},
                                      .http = any_loopback_port};
            server_.emplace(config, load(), keys_, [this] { return load(); });
        }
        return nlohmann::json::parse(
            HttpClient(server_->url(), keys_.api, test_patience).request(method, path, body).body);
    }

    std::string open_town() {
        return "/v1/matches/" +
               call("POST", "/v1/matches", R"({"map": "town"})").at("id").get<std::string>();
    }
    std::string ticket_to(const std::string& match) {
        return call("POST", match + "/tickets", R"({"player": "ann"})").at("ticket");
    }

    static bool plays_until(Traveller& client,
                            const std::function<bool(const Scene<realm::Realm>&)>& done) {
        return comes_true([&] {
            client.update();
            return client.state() == ClientState::playing &&
                   client.scene()->avatar<realm::Hero>() && done(*client.scene());
        });
    }

    static Fixed speed_in(const HostedMap& hosted) {
        return static_cast<const realm::Rules*>(hosted.map->rules())->walk_speed;
    }

private:
    std::filesystem::path folder_ =
        testing::TempDir() + "maps-" + std::to_string(secure_random<std::uint64_t>());
    Keys keys_ = Keys::random();
    std::optional<Server> server_;
};

TEST_F(LiveMaps, DefaultsApplyToAllAndNoMapsRulesLeakIntoAnother) {
    write("room", room_map);
    write("deep", "extends = 'cave'\nmax_players = 1");
    const MapsByName maps = load();
    EXPECT_EQ(maps.size(), 4);
    EXPECT_EQ(speed_in(maps.at("cave")), 2);
    EXPECT_EQ(speed_in(maps.at("deep")), 2);
    EXPECT_EQ(speed_in(maps.at("town")), 4);
    EXPECT_EQ(maps.at("town").map->seats(), 3);
    EXPECT_EQ(maps.at("deep").map->seats(), 1);
}

TEST_F(LiveMaps, MapsThatExtendEachOtherOrNothingAreRefused) {
    write("deep", "extends = 'deeper'");
    EXPECT_THROW(load(), InputError);
    write("deeper", "extends = 'deep'");
    EXPECT_THROW(load(), InputError);
}

TEST_F(LiveMaps, AReloadTunesRunningMatchesAndGivesItsRulesToNewOnesAndABadFileChangesNothing) {
    const std::string old_match = open_town();
    write("_defaults", "[connection]\ntimeout_s = 120\n[tick]\ninterval_ms = 80");
    write("_realm",
          "[rules]\nwalk_speed = 9\n[level]\nsolids = [{min = [-9, -1, -1], max = [9, 0, 1]}]");
    EXPECT_EQ(call("POST", "/v1/reload").at("matches_retuned"), 1);
    EXPECT_TRUE(comes_true([&] { return call("GET", old_match).at("tick_ms") == 80; }));
    EXPECT_EQ(call("GET", old_match).at("tick_reason"), "fixed");

    write("_defaults", "[tick]\nintervl_ms = 20");
    const nlohmann::json refusal = call("POST", "/v1/reload");
    EXPECT_EQ(refusal.at("status"), 422);
    EXPECT_NE(refusal.at("detail").get<std::string>().find("_defaults.toml:2"), std::string::npos);

    Traveller veteran(ticket_to(old_match));
    Traveller newcomer(ticket_to(open_town()));
    ASSERT_TRUE(plays_until(veteran, [](const auto&) { return true; }) &&
                plays_until(newcomer, [](const auto&) { return true; }));
    EXPECT_EQ(veteran.scene()->rules().walk_speed, 4);
    EXPECT_EQ(newcomer.scene()->rules().walk_speed, 9);
    EXPECT_EQ(newcomer.stats().tick_interval, 80ms);
}

TEST_F(LiveMaps, APortalTakesAHeroToAnotherMapWithTheirGoldAndEitherTicketFindsThemThere) {
    const std::string town = open_town();
    const std::string first_ticket = ticket_to(town);
    const auto is_in_the_cave_with_the_gold = [](const Scene<realm::Realm>& scene) {
        return scene.rules().walk_speed == 2 && scene.avatar<realm::Hero>()->belongings.gold == 10;
    };
    Traveller ann(first_ticket);
    ASSERT_TRUE(plays_until(ann, [](const Scene<realm::Realm>& scene) {
        return scene.avatar<realm::Hero>()->belongings.gold == 10;
    }));
    ASSERT_TRUE(plays_until(ann, [&](const Scene<realm::Realm>& scene) {
        ann.set_input({.enter = true});
        return is_in_the_cave_with_the_gold(scene);
    }));
    EXPECT_EQ(call("GET", town).at("players"), 0);
    EXPECT_EQ(call("GET", "/v1/matches").at("matches").size(), 2);

    for (const std::string& ticket : {ann.ticket(), first_ticket}) {
        Traveller restarted(ticket);
        EXPECT_TRUE(plays_until(restarted, is_in_the_cave_with_the_gold));
    }
}

}  // namespace
}  // namespace tactus::detail
