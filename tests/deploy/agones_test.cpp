#include <atomic>

#include <gtest/gtest.h>

#include <tactus/control/cluster/agones.hpp>
#include <tactus/net/io/address_text.hpp>

#include "control/failure.hpp"
#include "support/agones_sidecar.hpp"

namespace tactus::detail {
namespace {

using GameServer = AgonesSidecar::GameServer;
using States = std::vector<std::string>;

struct UnderAgones : testing::Test {
    void start() {
        agones->start([this] { return AgonesStatus{matches, has_room}; });
    }

    bool counter_becomes(int count, int capacity) {
        return sidecar.sees([&](auto& it) { return it.count == count && it.capacity == capacity; });
    }

    std::atomic<int> matches = 0;
    std::atomic<bool> has_room = true;
    AgonesSidecar sidecar;
    std::optional<Agones> agones{std::in_place, sidecar.port(), 2ms};
};

}  // namespace

TEST_F(UnderAgones, AHostIsAllocatedWhileItHasMatchesAndCountsThem) {
    sidecar.with([](GameServer& it) { it.is_up = false; });
    start();
    ASSERT_TRUE(sidecar.sees([](GameServer& it) { return it.is_up = it.requests > 2; }));
    matches = 2;
    EXPECT_TRUE(counter_becomes(2, 3));
    has_room = false;
    EXPECT_TRUE(counter_becomes(2, 2));
    has_room = true;
    matches = 5;
    EXPECT_TRUE(counter_becomes(5, 5));
    matches = 0;
    EXPECT_TRUE(counter_becomes(0, 3));
    agones.reset();
    EXPECT_EQ(sidecar.with([](GameServer& it) { return it.states; }),
              (States{"ready", "allocate", "ready", "shutdown"}));
}

TEST_F(UnderAgones, AFleetWithNoCounterIsStillServed) {
    sidecar.with([](GameServer& it) { it.has_counter = false; });
    matches = 1;
    start();
    EXPECT_TRUE(sidecar.sees([](GameServer& it) {
        return it.health_pings > 3 && it.states == States{"ready", "allocate"};
    }));
}

TEST_F(UnderAgones, AStuckHostGivesNoSignOfHealth) {
    agones->start([this]() -> AgonesStatus {
        ++matches;
        throw std::runtime_error("a shard is stuck");
    });
    ASSERT_TRUE(comes_true([&] { return matches > 3; }));
    EXPECT_EQ(sidecar.with([](GameServer& it) { return it.requests; }), 0);
}

TEST_F(UnderAgones, ThePublicAddressIsAwaitedAndIsNeverAName) {
    sidecar.with([](GameServer& it) { it.status = R"({"address": "", "ports": [{"port": 1}]})"; });
    EXPECT_TRUE(mentions(failure_of<std::runtime_error>([&] { agones->public_address(0s); }),
                         "has no IP address and port); check its sidecar, or give --advertise"));
    const std::jthread scheduler([&] {
        sidecar.sees([](GameServer& it) { return it.requests > 3; });
        sidecar.with([](GameServer& it) {
            it.status = R"({"address": "node.example", "addresses": [
                {"type": "InternalIP", "address": "10.0.0.7"},
                {"type": "ExternalIP", "address": "2001:db8::7"}],
                "ports": [{"name": "voice", "port": 7001}, {"name": "game", "port": 7002}]})";
        });
    });
    EXPECT_EQ(to_string(agones->public_address().game), "[2001:db8::7]:7002");
}

}  // namespace tactus::detail
