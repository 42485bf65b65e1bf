// What server and map files mean, and that each mistake is met with its file, line, key and fix.
#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/maps/map_config.hpp>

#include "control/failure.hpp"
#include "shard/players.hpp"

namespace tactus::detail {
namespace {

struct Mistake {
    std::string text;
    std::string place;  ///< The line and the key.
    std::string fix;
};

void expect_explained(const std::vector<Mistake>& mistakes, const auto& read) {
    for (const Mistake& mistake : mistakes) {
        const std::string message =
            failure_of([&] { read(ConfigTable::parse(mistake.text, "mine.toml")); });
        EXPECT_TRUE(mentions(message, "mine.toml:" + mistake.place + ": "));
        EXPECT_TRUE(mentions(message, mistake.fix));
    }
}

HostedMap read_arena_map(const ConfigTable& file) {
    return read_map_config(file, only_arena());
}

TickSettings tick_of(const std::string& keys) {
    const std::string text = std::string(room_map) + "[tick]\n" + keys;
    return read_arena_map(ConfigTable::parse(text, "room")).settings.tick;
}

TEST(ServerFile, EachMistakeIsExplained) {
    expect_explained(
        {
            {"\nudp = '7777'", "2: udp", "127.0.0.1:7777"},
            {"http = 'example.com:80'", "1: http", "127.0.0.1:7777"},
            {"advertise = ['0.0.0.0:7777']", "1: advertise", "public address"},
            {"backend = 'urign'", "1: backend", "did you mean \"uring\"?"},
            {"log_levle = 'info'", "1: log_levle", "log_level"},
            {"[shards]\ncount = 0", "2: shards.count", "from 1 to 256"},
            {"[shards]\ncpus = [1023]", "2: shards.cpus", "choose among"},
            {"[shards]\n\nwake_us = '1000'", "3: shards.wake_us", "remove the quotes"},
            {"shards = 4", "1: shards", "[shards]"},
            {"[gateway]\nkey_exchanges_per_wake = 0", "2: gateway.key_exchanges_per_wake",
             "from 1"},
        },
        read_server_config);
}

TEST(ServerFile, TheBundledOneHoldsTheDefaults) {
    const ConfigTable bundled = ConfigTable::load(TACTUS_SOURCE_DIR "/configs/server.toml");
    const ConfigTable empty = ConfigTable::parse("", "empty.toml");
    read_server_config(bundled);
    read_server_config(empty);
    EXPECT_EQ(bundled.effective_json(), empty.effective_json());
}

TEST(ServerFile, RelativePathsStartFromItsOwnFolder) {
    const ServerConfig config = read_server_config(
        ConfigTable::parse("maps = 'levels'\ndata_dir = '/srv/keys'", "/etc/game/server.toml"));
    EXPECT_EQ(config.maps, "/etc/game/levels");
    EXPECT_EQ(config.data_dir, "/srv/keys");
}

TEST(ServerFile, ABadOverrideNamesItsFlagAndItsVariable) {
    const auto refusal = [](const ServerOverrides& overrides) {
        ServerConfig config;
        return failure_of([&] { apply(overrides, config); });
    };
    EXPECT_TRUE(mentions(refusal({.udp = "7777"}), "--udp (or TACTUS_UDP): "));
    EXPECT_TRUE(mentions(refusal({.advertise = {"[::]:1"}}), "public address"));
    EXPECT_TRUE(mentions(refusal({.shards = "2x"}), "from 1 to 256"));
    EXPECT_TRUE(mentions(refusal({.backend = "epoll"}), "one of auto, uring"));
    EXPECT_TRUE(mentions(refusal({.log_level = "loud"}), "--log-level (or TACTUS_LOG_LEVEL): "));
}

TEST(MapFile, EachMistakeIsExplained) {
    const std::string game = "game = 'arena'\n";
    expect_explained(
        {
            {"max_players = 4", "1: game", "game = \"arena\""},
            {"game = 'arnea'", "1: game", "did you mean \"arena\"?"},
            {game + "max_players = 0", "2: max_players", "from 1 to 4096"},
            {game + "[tick]\ninterval_ms = 50\nmin_ms = 60", "4: tick.min_ms", "in that order"},
            {game + "[tick]\ninterval = 50", "3: tick.interval", "interval_ms"},
            {game + "[rewind]\nbeyond = 'drop'", "3: rewind.beyond", "\"clamp\""},
            {game + "tick.interval_ms = 1000\nconnection.timeout_s = 2", "3: connection.timeout_s",
             "four of the longest ticks"},
            {game + "[rules]\ngravity = -9.8", "3: rules.gravity", "from 0 to 200"},
            {game + "[rules]\ngravty = 9.8", "3: rules.gravty", "gravity"},
            {game + "[[level.solids]]\nmin = [0, 0, 0]\nmax = [1, 0, 1]", "4: level.solids.max",
             "all three axes"},
            {game + "[[level.markers]]\ntype = 'spawn'\nat = [0, 0]", "4: level.markers.at",
             "give 3"},
            {game + "[level]\nsolids = []", "2: level", "spawn"},
        },
        read_arena_map);
}

TEST(MapFile, AnIntervalAloneFixesTheRate) {
    const TickSettings tick = tick_of("interval_ms = 25");
    EXPECT_EQ(tick.min, 25ms);
    EXPECT_EQ(tick.max, 25ms);
}

TEST(MapFile, ABoundAloneCarriesTheIntervalAlong) {
    EXPECT_EQ(tick_of("min_ms = 100").interval, 100ms);
    EXPECT_EQ(tick_of("max_ms = 20").interval, 20ms);
    EXPECT_EQ(tick_of("max_ms = 200").interval, 50ms);
}

}  // namespace
}  // namespace tactus::detail
