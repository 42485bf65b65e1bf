// Getting into a match, and back into it.
#include <fstream>

#include "support/trial_match.hpp"

namespace trial {
namespace {

DisconnectReason fate_of(TrialMatch& match, const Person& person, Duration limit = 2s) {
    EXPECT_TRUE(
        match.rig.run_until([&] { return person.client().state() == ClientState::closed; }, limit));
    return person.client().reason();
}

Person& start_with(TrialMatch& match, const std::string& ticket) {
    return match.steer(match.rig.start_client(ticket, {.round_trip = 100ms}));
}

TEST(Joining, ALostAnswerToTheHandshakeStillMakesOneConnection) {
    TrialMatch match;
    std::vector<std::vector<std::uint8_t>> accepts;
    match.rig.network().tap = [&](const Packet& packet) {
        if (!is_type(packet.bytes, PacketType::accept)) {
            return true;
        }
        accepts.emplace_back(packet.bytes.begin(), packet.bytes.end());
        return accepts.size() > 2;
    };
    match.join();
    ASSERT_GE(accepts.size(), 3);
    EXPECT_EQ(accepts.front(), accepts.back());
    EXPECT_EQ(match.counters().connections.value(), 1);
    EXPECT_EQ(match.counters().reconnections.value(), 0);
}

TEST(Joining, AClientWhoseFirstAddressIsDeadTriesTheNext) {
    TrialMatch match;
    Ticket ticket = match.rig.ticket_for({"ann"});
    ticket.routes.insert(ticket.routes.begin(), {Address::ipv4({192, 0, 2, 1}, 9), 0});
    const Person& ann = start_with(match, ticket.to_text());
    EXPECT_TRUE(match.rig.run_until([&] { return ann.is_playing(); }, 1500ms));
}

TEST(Joining, AnAddressIsNeverSentMoreThanItSentUntilItHasProvedItself) {
    TrialMatch match;
    std::array<std::size_t, 2> bytes{};
    match.rig.network().tap = [&](const Packet& packet) {
        bytes[packet.to_server ? 0 : 1] += packet.bytes.size();
        return packet.to_server;
    };
    const Person& ann = start_with(match, match.rig.ticket_for({"ann"}).to_text());
    EXPECT_EQ(fate_of(match, ann, 31s), DisconnectReason::no_answer);
    EXPECT_GT(bytes[1], 0);
    EXPECT_LT(bytes[1], bytes[0]);
}

TEST(Joining, ADamagedOrExpiredTicketSaysSo) {
    TrialMatch match("[connection]\nticket_lifetime_s = 5");
    const std::string ticket = match.rig.ticket_for({"ann"}).to_text();
    EXPECT_EQ(fate_of(match, start_with(match, ticket.substr(1))), DisconnectReason::bad_ticket);
    match.rig.run_for(6s);
    EXPECT_EQ(fate_of(match, start_with(match, ticket)), DisconnectReason::ticket_expired);
    EXPECT_EQ(match.rig.match().roster().taken(), 0);
}

TEST(Joining, ATicketThatWasUsedInTimeLastsAsLongAsTheSeat) {
    TrialMatch match("[connection]\nticket_lifetime_s = 5");
    const Person& ann = match.join();
    match.rig.run_for(10s);
    ann.process.restart();
    EXPECT_TRUE(match.rig.run_until([&] { return ann.is_playing(); }, 1s));
}

TEST(Joining, AClientOfAnotherBuildIsToldSo) {
    TrialMatch match;
    GameType patched = game_type<Trial>();
    ++patched.version;
    patched.seal();
    Rig::Player& wire = match.rig.start_client("", {.round_trip = 20ms});
    wire.frozen_until = Instant::max();
    Client client(patched, match.rig.ticket_for({"ann"}).to_text(), {}, match.rig.now());
    match.rig.run_until(
        [&] {
            match.rig.network().receive_at(0, [&](const Address&, MutableBytes packet) {
                client.receive(packet, match.rig.now());
            });
            client.update(wire, match.rig.now());
            return client.state() == ClientState::closed;
        },
        1s);
    EXPECT_EQ(client.reason(), DisconnectReason::wrong_build);
}

TEST(Joining, ALargeMapArrivesWholeThroughLossAndIsNotFetchedTwice) {
    std::string mesh(300'000, 0);
    Random random{1};
    std::ranges::generate(mesh, [&] { return static_cast<char>(random.next()); });
    const std::string path =
        testing::TempDir() + "mesh-" + std::to_string(secure_random<std::uint64_t>());
    std::ofstream(path, std::ios::binary) << mesh;
    TrialMatch match("[level.files]\nmesh = '" + path + "'");
    std::remove(path.c_str());

    const ClientOptions shared{.maps = std::make_shared<MapCache>()};
    const Person& ann =
        match.steer(match.rig.join({.round_trip = 100ms, .jitter = 10ms, .loss = 0.1}, shared));
    ASSERT_TRUE(match.rig.run_until([&] { return ann.is_playing(); }, 15s));
    EXPECT_EQ(text_of(ann.scene().level().file("mesh")), mesh);
    const std::uint64_t sent = match.counters().bytes_sent.value();
    EXPECT_LT(sent, mesh.size() * 3 / 2);

    match.join(100ms, shared);
    EXPECT_LT(match.counters().bytes_sent.value() - sent, 10'000);
}

TEST(Reconnecting, TheGameIsToldAndThePlayerKeepsTheirAvatar) {
    TrialMatch match;
    const Person& ann = match.join();
    const EntityId avatar = match.avatar(ann);
    ann.order(Verb::take, 42);
    match.rig.run_for(500ms);
    match.link(ann).blackout = true;
    match.rig.run_for(4900ms);
    EXPECT_FALSE(match.runner(ann).away);
    match.rig.run_for(45100ms);
    EXPECT_TRUE(match.runner(ann).away);
    EXPECT_EQ(ann.client().state(), ClientState::reconnecting);

    match.link(ann).blackout = false;
    match.rig.run_for(1s);
    ASSERT_TRUE(ann.is_playing());
    EXPECT_EQ(ann.scene().avatar<Runner>().id(), avatar);
    EXPECT_EQ(ann.scene().avatar<Runner>()->inventory[0].count, 42);
    EXPECT_EQ(match.runner(ann).absences, 1);
    EXPECT_FALSE(match.runner(ann).away);
}

TEST(Reconnecting, AfterSeventySecondsTheSeatIsGoneAndTheClientHearsWhy) {
    TrialMatch match;
    const Person& ann = match.join();
    match.link(ann).blackout = true;
    match.rig.run_for(70s);
    EXPECT_EQ(count(match.server().all<Runner>()), 0);
    match.link(ann).blackout = false;
    EXPECT_EQ(fate_of(match, ann), DisconnectReason::seat_lost);
}

TEST(Reconnecting, TheTimeoutAndTheHoldAreTheMapsToSet) {
    TrialMatch match("[connection]\ntimeout_s = 1\nseat_hold_s = 2");
    const Person& ann = match.join();
    match.link(ann).blackout = true;
    match.rig.run_for(1200ms);
    EXPECT_TRUE(match.runner(ann).away);
    EXPECT_EQ(ann.client().state(), ClientState::reconnecting);
    match.rig.run_for(2s);
    EXPECT_EQ(count(match.server().all<Runner>()), 0);
}

TEST(Reconnecting, WhileTheOldConnectionLooksAliveLeavesOneAvatarThatOutlivesIt) {
    TrialMatch match;
    const Person& old = match.join();
    const EntityId avatar = match.avatar(old);
    const Person& renewed = start_with(match, old.process.ticket());
    EXPECT_EQ(fate_of(match, old), DisconnectReason::replaced);
    match.rig.run_for(70s);
    ASSERT_TRUE(renewed.is_playing());
    EXPECT_EQ(count(match.server().all<Runner>()), 1);
    EXPECT_EQ(match.avatar(renewed), avatar);
    EXPECT_EQ(match.counters().reconnections.value(), 1);
}

TEST(Reconnecting, AKickEndsATicketForGood) {
    TrialMatch match;
    const Person& ann = match.join();
    match.rig.match().seats().release(ann.seat(), DisconnectReason::kicked, match.rig.now());
    EXPECT_EQ(fate_of(match, ann), DisconnectReason::kicked);
    ann.process.restart();
    EXPECT_EQ(fate_of(match, ann), DisconnectReason::kicked);

    for (int seat = 0; seat < 4; ++seat) {
        match.join();
    }
    ann.process.restart();
    EXPECT_EQ(fate_of(match, ann), DisconnectReason::seat_lost);
    EXPECT_EQ(match.rig.match().seats().connected(), 4);
}

TEST(Leaving, FreesTheSeatAndTheAvatarAtOnce) {
    TrialMatch match;
    const Person& ann = match.join();
    ann.client().leave(ann.process, ann.process.local_time());
    match.rig.run_for(200ms);
    EXPECT_EQ(match.rig.match().roster().taken(), 0);
    EXPECT_EQ(count(match.server().all<Runner>()), 0);
}

TEST(Roaming, ANewAddressKeepsTheConnectionAndGetsANewId) {
    TrialMatch match;
    const Person& ann = match.join();
    const Session& session = match.rig.match().seats().session(ann.seat());
    const ConnectionId first_id = session.connection().id();
    match.rig.network().rebind(ann.index);
    match.rig.run_for(1s);
    EXPECT_EQ(session.address(), match.rig.network().address_of(ann.index));
    EXPECT_NE(session.connection().id(), first_id);
    EXPECT_EQ(match.counters().reconnections.value(), 0);
    EXPECT_EQ(match.counters().inputs_missed.value(), 0);
    EXPECT_FALSE(ann.client().stats().lagging);
}

}  // namespace
}  // namespace trial
