// How a native client reaches its server: by name, through NAT64, and by WebSocket.
#include <tactus/app/loadgen/bot_network.hpp>

#include "client/fake_network.hpp"

namespace trial {
namespace {

class Names : public NativePlayer {};
class Fallback : public NativePlayer {};

TEST_F(Names, AnAddressThatAnswersCostsNoLookupProbeOrWebSocket) {
    start();
    ASSERT_TRUE(plays_within(1s));
    const std::uint64_t extra = network.udp_sent - client->stats().packets_sent;
    EXPECT_EQ(extra, 2U) << "one Knock and one Hello";
    run_for(5s);
    EXPECT_EQ(network.udp_sent - client->stats().packets_sent, extra);
    EXPECT_TRUE(network.asked.empty());
    EXPECT_EQ(network.websockets_opened(), 0U);
}

TEST_F(Names, AnOldServerThatAnswersFromAnotherAddressIsNotProbedForEver) {
    network.answers_from = ip("10.0.0.9");
    start();
    run_for(2s);
    const std::uint64_t extra = network.udp_sent - client->stats().packets_sent;
    expect_nothing_lost();
    EXPECT_EQ(network.udp_sent - client->stats().packets_sent, extra);
    EXPECT_EQ(network.websockets_opened(), 0U);
}

TEST_F(Names, ASlowLookupIsWaitedForAndMadeOnce) {
    network.dns["play.example"] = {ip("10.0.0.1")};
    network.dns_delay = 5s;
    start("play.example");
    EXPECT_FALSE(plays_within(5s));
    EXPECT_EQ(network.asked.size(), 1U);
    EXPECT_TRUE(plays_within(300ms));
    EXPECT_EQ(network.websockets_opened(), 0U);
}

TEST_F(Names, DeadAddressesOfEitherFamilyCostNoWait) {
    network.dns["play.example"] = {ip("[2001:db8::1]"), ip("10.0.0.7"), ip("10.0.0.8"),
                                   ip("[2001:db8::2]")};
    network.reachable = {ip("[2001:db8::2]").ip};
    start("play.example");
    EXPECT_TRUE(plays_within(300ms));
    expect_nothing_lost();
}

TEST_F(Names, AnAddressThatNowBelongsToAStrangersServerIsPassedOver) {
    network.dns["play.example"] = {ip("10.0.0.7"), ip("10.0.0.1")};
    network.reachable.insert(ip("10.0.0.7").ip);
    network.diverted[ip("10.0.0.7").ip] = 2;
    fleet.machines[1].shard.rekey(ClusterKey(Key{9}));
    start("play.example");
    EXPECT_FALSE(plays_within(1s));
    EXPECT_TRUE(plays_within(2s));
}

TEST_F(Names, AHostWhoseAddressChangesIsLookedUpAgain) {
    network.dns["play.example"] = {ip("10.0.0.1")};
    start("play.example");
    run_for(3s);
    network.dns["play.example"] = {ip("10.0.0.2")};
    network.reachable = {ip("10.0.0.2").ip};
    run_for(2s);
    expect_nothing_lost();
}

TEST_F(Names, OneThatChangesDuringALongOutageIsFoundOnReconnecting) {
    network.dns["play.example"] = {ip("10.0.0.1")};
    start("play.example");
    ASSERT_TRUE(plays_within(1s));
    network.reachable = {ip("10.0.0.2").ip};
    run_for(10s);
    ASSERT_EQ(client->state(), ClientState::reconnecting);
    network.dns["play.example"] = {ip("10.0.0.2")};
    EXPECT_TRUE(plays_within(3s));
}

TEST_F(Names, OneThatDoesNotResolveIsNamedInTheProblemUntilItDoes) {
    start("play.example");
    run_for(1s);
    EXPECT_EQ(driver->problem(), "cannot look up play.example: no such name");
    network.dns["play.example"] = {ip("10.0.0.1")};
    EXPECT_TRUE(plays_within(2s));
    EXPECT_EQ(driver->problem(), "");
}

TEST_F(Names, OnAnIpv6OnlyNetworkAMoveToAnIpv4AddressGoesThroughNat64) {
    network.has_ipv4 = false;
    network.dns["play.example"] = {ip("10.0.0.1"), ip("[64:ff9b::10.0.0.1]")};
    network.dns["ipv4only.arpa"] = {ip("192.0.0.170"), ip("[64:ff9b::192.0.0.170]")};
    network.reachable = {ip("[64:ff9b::10.0.0.1]").ip};
    start("play.example");
    run_for(1s);
    fleet.move(fleet.machines[0], fleet.machines[1]);
    expect_nothing_lost(1);
    EXPECT_LT(client->stats().longest_snapshot_gap, 500ms);
}

TEST_F(Names, Nat64IsFoundThoughTheSocketReportsNoFailure) {
    network.has_ipv4 = network.reports_failures = false;
    network.dns["ipv4only.arpa"] = {ip("[64:ff9b::192.0.0.171]")};
    network.reachable = {ip("[64:ff9b::10.0.0.1]").ip};
    start();
    EXPECT_TRUE(plays_within(2500ms));
    EXPECT_FALSE(driver->is_on_websocket());
}

TEST_F(Names, EveryLengthOfNat64PrefixGivesTheAddressInRfc6052) {
    const std::vector<std::pair<std::string, std::string>> examples{
        {"[2001:db8:c000:aa::]", "[2001:db8:c000:221::]"},
        {"[2001:db8:1c0:0:aa::]", "[2001:db8:1c0:2:21::]"},
        {"[2001:db8:122:c000:0:aa00::]", "[2001:db8:122:c000:2:2100::]"},
        {"[2001:db8:122:3c0:0:aa::]", "[2001:db8:122:3c0:0:221::]"},
        {"[2001:db8:122:344:c0:0:aa00:0]", "[2001:db8:122:344:c0:2:2100:0]"},
        {"[2001:db8:122:344::192.0.0.170]", "[2001:db8:122:344::192.0.2.33]"}};
    network.dns_delay = {};
    for (const auto& [known, wanted] : examples) {
        network.dns["ipv4only.arpa"] = {ip(known), ip("[2001:db8::1]")};
        HostNames names(network, {});
        std::string problem;
        names.look_for_nat64(ip("192.0.2.33"), fleet.now());
        names.collect(problem);
        EXPECT_EQ(names.addresses_of(ip("192.0.2.33")), (std::vector{ip("192.0.2.33"), ip(wanted)}))
            << known;
        EXPECT_EQ(names.addresses_of(ip("127.0.0.1")).size(), 1U);
    }
}

TEST_F(Names, TheLoadGeneratorsBotsAreGivenAddressesInTheirPlace) {
    const Route plain{Address::ipv4({10, 0, 0, 1}, 9), 2};
    const Ticket named{{{Ticket::placeholder(0, 7777), 1}, plain}, Key{3}, {4}, {"localhost"}};
    const Ticket resolved{{{Address::ipv4({127, 0, 0, 1}, 7777), 1}, plain}, Key{3}, {4}};
    EXPECT_EQ(with_names_resolved(named.to_text()), resolved.to_text());
    EXPECT_EQ(with_names_resolved(resolved.to_text()), resolved.to_text());
}

TEST_F(Fallback, AClientJoinsByWebSocketAndTakesUdpOnceThatWorks) {
    network.blocks_udp = true;
    start();
    ASSERT_TRUE(plays_within(2s));
    run_for(3s);
    EXPECT_TRUE(driver->is_on_websocket());

    network.blocks_udp = false;
    EXPECT_TRUE(run_until([&] { return !driver->is_on_websocket(); }, 4s));
    expect_nothing_lost();
    EXPECT_LT(client->stats().longest_snapshot_gap, 120ms);
    EXPECT_EQ(network.websockets_opened(), 1U);
    EXPECT_EQ(network.websockets_open, 0);
}

TEST_F(Fallback, UdpThatIsBlockedDuringPlayLosesNoEventOrCommand) {
    start();
    run_for(1s);
    network.blocks_udp = true;
    EXPECT_TRUE(run_until([&] { return driver->is_on_websocket(); }, 2s));
    expect_nothing_lost();
}

TEST_F(Fallback, AWebSocketThatDropsIsOpenedAgain) {
    network.blocks_udp = true;
    start();
    run_for(5s);
    network.blocks_tcp = true;
    run_for(10ms);
    network.blocks_tcp = false;
    expect_nothing_lost();
    EXPECT_EQ(network.websockets_opened(), 2U);
}

TEST_F(Fallback, AMoveDoesNotWaitForUdpToFailAgain) {
    network.blocks_udp = true;
    start();
    run_for(3s);
    fleet.move(fleet.machines[0], fleet.machines[1]);
    expect_nothing_lost(1);
    run_for(1s);
    EXPECT_LT(client->stats().longest_snapshot_gap, 400ms);
    EXPECT_EQ(network.websockets_open, 1);
}

TEST_F(Fallback, UdpThatKeepsFailingIsTrustedMoreSlowly) {
    start();
    run_for(1s);
    std::vector<Duration> waits;
    for (int round = 0; round < 3; ++round) {
        network.blocks_udp = true;
        ASSERT_TRUE(run_until([&] { return driver->is_on_websocket(); }, 2s));
        network.blocks_udp = false;
        const Instant since = fleet.now();
        ASSERT_TRUE(run_until([&] { return !driver->is_on_websocket(); }, 15s));
        waits.push_back(fleet.now() - since);
    }
    EXPECT_GT(waits[1], 2 * waits[0] - 1s);
    EXPECT_GT(waits[2], 2 * waits[1] - 1s);
    expect_nothing_lost();
}

TEST_F(Fallback, NeitherLossNorAFrozenMatchOpensAWebSocket) {
    fleet.loss = 0.1;
    start();
    run_for(10s);
    fleet.machines[0].match().scheduler().freeze();
    run_for(3s);
    fleet.machines[0].match().scheduler().thaw();
    expect_nothing_lost();
    EXPECT_EQ(network.websockets_opened(), 0U);
}

TEST_F(Fallback, AClientWithNoWayInSaysWhyAndDoesNotHammerTheServer) {
    network.blocks_udp = network.blocks_tcp = true;
    start();
    run_for(31s);
    EXPECT_EQ(client->reason(), DisconnectReason::no_answer);
    EXPECT_EQ(driver->problem(),
              "the server does not answer by UDP, and its WebSocket failed: refused");
    EXPECT_LE(network.websockets_opened(), 15U);
}

TEST_F(Fallback, CanBeTurnedOff) {
    network.blocks_udp = true;
    start();
    driver->allow_websocket(false);
    EXPECT_FALSE(plays_within(5s));
    EXPECT_EQ(network.websockets_opened(), 0U);
}

}  // namespace
}  // namespace trial
