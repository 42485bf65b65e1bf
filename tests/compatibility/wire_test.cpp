// The datagrams of a whole session of release 0.1, played to today's client and to today's server.
//
// Every random byte here is the same, so the handshake gives the keys that it gave then. To keep a
// later release's session too, run this with TACTUS_WRITE_WIRE set to a new file.
#include <fstream>

#include <gtest/gtest.h>
#include <sodium.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/control/maps/map_catalog.hpp>

#include "compatibility/0.1/game.hpp"

namespace relic {

using namespace tactus::detail;

namespace {

const std::string release = TACTUS_SOURCE_DIR "/tests/compatibility/0.1";
constexpr Duration session_length = 4s;

/// One line of the file: when it arrived, at which end, and its bytes in hex.
struct Arrival {
    std::int64_t millisecond = 0;
    std::string end;
    std::string hex;
};

class OldSession : public testing::Test {
protected:
    static void SetUpTestSuite() {
        static randombytes_implementation constant{
            .implementation_name = [] { return "constant"; },
            .random = [] { return 0x42424242U; },
            .buf = [](void* bytes, std::size_t size) { std::memset(bytes, 0x42, size); }};
        randombytes_set_implementation(&constant);
    }

    /// With the live ends cut off from each other.
    void play_to(const std::string& end) {
        rig.network().tap = [](const auto&) { return false; };
        std::ifstream file(release + "/wire.txt");
        for (Arrival next; file >> next.millisecond >> next.end >> next.hex;) {
            while (rig.elapsed() / 1ms + 1 < next.millisecond) {
                rig.advance();
            }
            std::vector<std::uint8_t> bytes(next.hex.size() / 2);
            sodium_hex2bin(bytes.data(), bytes.size(), next.hex.data(), next.hex.size(), nullptr,
                           nullptr, nullptr);
            if (next.end == end && end == "server") {
                rig.network().inject(rig.network().address_of(0), bytes);
            } else if (next.end == end) {
                rig.network().inject_to(0, bytes);
            }
        }
        rig.run_for(100ms);
    }

    static constexpr int offerings = 2;
    std::array<const GameType*, 1> games{&game_type<Relic>()};
    Rig rig{MapCatalog(release + "/maps", games).load("vault"), 1};
    Rig::Player& player =
        rig.join({.round_trip = 40ms}, ClientOptions{.cipher = Cipher::chacha_poly});
};

TEST_F(OldSession, IsUnderstoodByTodaysServer) {
    if (const char* path = std::getenv("TACTUS_WRITE_WIRE")) {
        std::ofstream file(path);
        rig.network().arrival_tap = [&](const SimulatedNetwork::Packet& packet) {
            file << fmt::format("{} {} {:02x}\n", rig.elapsed() / 1ms,
                                packet.to_server ? "server" : "client",
                                fmt::join(packet.bytes, ""));
        };
        rig.run_for(session_length);
        GTEST_SKIP() << "wrote " << path;
    }
    play_to("server");
    const PlayCounters& counters = rig.metrics().play;
    EXPECT_GT(counters.inputs.value(), 200U);
    EXPECT_EQ(counters.commands.value(), offerings);
    EXPECT_GT(counters.shots.value(), 0U);
    for (const Counter& dropped : counters.drops) {
        EXPECT_EQ(dropped.value(), 0U) << &dropped - counters.drops.data();
    }
}

TEST_F(OldSession, IsUnderstoodByTodaysClient) {
    int heard = 0;
    player.on_event = [&](const AnyEvent& event) { heard += event.is_effect ? 0 : 1; };
    play_to("client");
    const ClientStats& stats = player.client().stats();
    ASSERT_EQ(player.client().state(), ClientState::playing);
    EXPECT_GT(stats.snapshots_received, 80U);
    EXPECT_EQ(stats.decode_errors + stats.desyncs + stats.packets_dropped, 0U);
    EXPECT_EQ(heard, offerings);
    EXPECT_EQ((*WorldReader<Relic>(player.client().newest()).all<Seeker>())->satchel.shards,
              -offerings);
}

}  // namespace
}  // namespace relic
