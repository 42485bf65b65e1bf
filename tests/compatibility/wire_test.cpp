// The datagrams of a whole session of each release, played to today's client and to today's server.
//
// Every random byte here is the same, so the handshake gives the keys that it gave then. To keep a
// new release's session too, add a fixture, and run its tests with TACTUS_WRITE_WIRE set to a new
// file.
#include <fstream>

#include <gtest/gtest.h>
#include <sodium.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/control/maps/map_catalog.hpp>

#include "compatibility/0.1/game.hpp"
#include "compatibility/0.2/game.hpp"

namespace tactus::detail {
namespace {

constexpr Duration session_length = 4s;

/// One line of the file: when it arrived, at which end, and its bytes in hex.
struct Arrival {
    std::int64_t millisecond = 0;
    std::string end;
    std::string hex;
};

class OldSession : public testing::Test {
protected:
    OldSession(const std::string& release, const GameType& game, const std::string& map)
        : folder(TACTUS_SOURCE_DIR "/tests/compatibility/" + release),
          games{&game},
          rig(MapCatalog(folder + "/maps", games).load(map), 1) {}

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
        std::ifstream file(folder + "/wire.txt");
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

    void write_to(const char* path) {
        std::ofstream file(path);
        rig.network().arrival_tap = [&](const SimulatedNetwork::Packet& packet) {
            file << fmt::format("{} {} {:02x}\n", rig.elapsed() / 1ms,
                                packet.to_server ? "server" : "client",
                                fmt::join(packet.bytes, ""));
        };
        rig.run_for(session_length);
        rig.network().arrival_tap = {};
    }

    void expect_the_server_to_understand(std::uint64_t commands) {
        if (const char* path = std::getenv("TACTUS_WRITE_WIRE")) {
            write_to(path);
            GTEST_SKIP() << "wrote " << path;
        }
        play_to("server");
        const PlayCounters& counters = rig.metrics().play;
        EXPECT_GT(counters.inputs.value(), 200U);
        EXPECT_EQ(counters.commands.value(), commands);
        EXPECT_GT(counters.shots.value(), 0U);
        for (const Counter& dropped : counters.drops) {
            EXPECT_EQ(dropped.value(), 0U) << &dropped - counters.drops.data();
        }
    }

    void expect_the_client_to_understand(int events, std::uint64_t more_snapshots_than) {
        int heard = 0;
        player.on_event = [&](const AnyEvent& event) { heard += event.is_effect ? 0 : 1; };
        play_to("client");
        player.on_event = {};
        const ClientStats& stats = player.client().stats();
        ASSERT_EQ(player.client().state(), ClientState::playing);
        EXPECT_GT(stats.snapshots_received, more_snapshots_than);
        EXPECT_EQ(stats.decode_errors + stats.desyncs + stats.packets_dropped, 0U);
        EXPECT_EQ(heard, events);
    }

    std::string folder;
    std::array<const GameType*, 1> games;
    Rig rig;
    Rig::Player& player =
        rig.join({.round_trip = 40ms}, ClientOptions{.cipher = Cipher::chacha_poly});
};

class SessionOf01 : public OldSession {
protected:
    SessionOf01() : OldSession("0.1", game_type<relic::Relic>(), "vault") {}

    static constexpr int offerings = 2;
};

TEST_F(SessionOf01, IsUnderstoodByTodaysServer) {
    expect_the_server_to_understand(offerings);
}

TEST_F(SessionOf01, IsUnderstoodByTodaysClient) {
    ASSERT_NO_FATAL_FAILURE(expect_the_client_to_understand(offerings, 80));
    const WorldReader<relic::Relic> world(player.client().newest());
    EXPECT_EQ((*world.all<relic::Seeker>())->satchel.shards, -offerings);
}

/// It has a snapshot in pieces, lean inputs, and an unreliable command and event beside each fare.
class SessionOf02 : public OldSession {
protected:
    SessionOf02() : OldSession("0.2", game_type<ferry::Ferry>(), "harbour") {}

    static constexpr int fares = 2;
};

TEST_F(SessionOf02, IsUnderstoodByTodaysServer) {
    expect_the_server_to_understand(std::uint64_t{2} * fares);
}

TEST_F(SessionOf02, IsUnderstoodByTodaysClient) {
    ASSERT_NO_FATAL_FAILURE(expect_the_client_to_understand(2 * fares, 65));
    const WorldReader<ferry::Ferry> world(player.client().newest());
    EXPECT_EQ((*world.all<ferry::Sailor>())->hold.size(), 200U - fares);
}

}  // namespace
}  // namespace tactus::detail
