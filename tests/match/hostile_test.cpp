// Forged, replayed and dishonest traffic.
#include "support/raw_client.hpp"

namespace trial {

using namespace tactus::detail;

namespace {

const Address stranger = Address::ipv4({198, 51, 100, 7}, 4000);

void expect_undisturbed(TrialMatch& match, const Person& person) {
    EXPECT_TRUE(person.is_playing());
    EXPECT_EQ(match.counters().inputs_missed.value(), 0);
    EXPECT_EQ(match.counters().reconnections.value(), 0);
    EXPECT_EQ(match.counters().address_changes.value(), 0);
    EXPECT_LT(person.client().stats().longest_snapshot_gap, 80ms);
}

TEST(Forgery, PacketsThatCarryAPlayersIdCostThatPlayerNothing) {
    TrialMatch match;
    const Person& ann = match.join();
    match.rig.network().tap = [&](const Packet& packet) {
        for (int copy = 0; packet.to_server && copy < 50; ++copy) {
            std::vector<std::uint8_t> forged(packet.bytes.begin(), packet.bytes.end());
            forged[9] += copy;
            forged.back() ^= 1;
            match.rig.network().inject(copy % 2 == 0 ? stranger : match.rig.network().address_of(0),
                                       forged);
        }
        return true;
    };
    match.rig.run_for(5s);
    EXPECT_GT(match.dropped(DropReason::forged), 10'000);
    EXPECT_EQ(match.dropped(DropReason::rate_limited), 0);
    expect_undisturbed(match, ann);
}

TEST(Replay, ARecordedHandshakeAndSessionUnseatNobody) {
    TrialMatch match;
    std::vector<std::vector<std::uint8_t>> recording;
    match.rig.network().tap = [&](const Packet& packet) {
        if (packet.to_server) {
            recording.emplace_back(packet.bytes.begin(), packet.bytes.end());
        }
        return true;
    };
    const Person& ann = match.join();
    match.rig.network().tap = {};
    match.rig.run_for(200ms);
    for (const Address& from : {stranger, match.rig.network().address_of(0)}) {
        for (const std::vector<std::uint8_t>& packet : recording) {
            match.rig.network().inject(from, packet);
        }
        match.rig.run_for(6s);
    }
    EXPECT_GT(match.dropped(DropReason::bad_cookie), 0);
    EXPECT_GT(match.dropped(DropReason::replayed), 100);
    expect_undisturbed(match, ann);
}

TEST(Replay, AnEarlierConnectionsHandshakeDoesNotUnseatALaterOne) {
    TrialMatch match;
    std::vector<std::uint8_t> hello;
    match.rig.network().tap = [&](const Packet& packet) {
        if (hello.empty() && is_type(packet.bytes, PacketType::hello)) {
            hello.assign(packet.bytes.begin(), packet.bytes.end());
        }
        return true;
    };
    const Person& ann = match.join();
    const Address first_address = match.rig.network().address_of(0);
    ann.process.restart();
    match.rig.run_for(1s);
    match.rig.network().inject(first_address, hello);
    match.rig.run_for(7s);
    EXPECT_TRUE(ann.is_playing());
    EXPECT_EQ(match.counters().reconnections.value(), 1);
}

TEST(Replay, ACopyThatRacesAheadFromAnotherAddressDoesNotDivertSnapshots) {
    TrialMatch match;
    const Person& ann = match.join();
    match.rig.network().tap = [&](const Packet& packet) {
        if (packet.to_server) {
            match.rig.network().inject(stranger, packet.bytes);
        }
        return true;
    };
    match.rig.run_for(3s);
    expect_undisturbed(match, ann);
}

TEST(Forgery, AClientCannotPointItsNewConnectionAtAnotherAddress) {
    TrialMatch match;
    std::array<std::size_t, 2> bytes{};
    match.rig.network().tap = [&](const Packet& packet) {
        if (is_type(packet.bytes, PacketType::client_data)) {
            match.rig.network().inject(stranger, packet.bytes);
            bytes[0] += packet.bytes.size();
            return false;
        }
        bytes[1] += packet.client < 0 ? packet.bytes.size() : 0;
        return true;
    };
    match.rig.join({.round_trip = 20ms});
    match.rig.run_for(3s);
    EXPECT_EQ(match.rig.match().seats().session({0}).address(), match.rig.network().address_of(0));
    EXPECT_LT(bytes[1], bytes[0]);
}

TEST(Cheating, ExtrapolatingFromOldSnapshotsDoesNotGetRoundTheCap) {
    const RewindSettings settings;
    const RewindContext context{settings, {60}, 50ms, {999}};
    ViewValidator judge;
    judge.observe(20ms, {}, {});
    View view{{924}, {942}, max_view_fraction};
    EXPECT_EQ(judge.judge(context, {1003}, StepRate{60}.time_of({1000}), true, view),
              ViewValidator::Verdict::clamped);
    EXPECT_GE(view.from, Step{995});
}

TEST(Cheating, AClientThatNeverAcknowledgesIsDroppedWithAReason) {
    TrialMatch match;
    RawClient raw(match.rig);
    raw.acknowledges = false;
    raw.run_for(4s);
    EXPECT_FALSE(raw.closed_by);
    raw.run_for(2s);
    EXPECT_EQ(raw.closed_by, DisconnectReason::not_acknowledging);
}

TEST(Cheating, AClientThatLetsEventsPileUpIsDroppedWhenItsBufferIsFull) {
    TrialMatch match;
    const Person& talker = match.join();
    RawClient raw(match.rig);
    for (int line = 0; line < 5; ++line) {
        talker.scene().send(Say{std::string_view(std::string(1000, 'x'))});
        raw.run_for(500ms);
    }
    EXPECT_EQ(raw.closed_by, DisconnectReason::backlog);
    EXPECT_EQ(talker.heard<Say>().size(), 5);
}

TEST(Cheating, AnInputOutsideItsRangeIsDroppedAndChangesNothing) {
    TrialMatch match;
    RawClient raw(match.rig);
    const Step step = raw.coming_step();
    EncodedInput too_fast = raw.encode(step, {.shoot = true}, 150ms);
    too_fast[4] |= 0x1f;
    raw.send_input(step, too_fast);
    raw.run_for(500ms);
    EXPECT_EQ(match.dropped(DropReason::invalid_input), 1);
    EXPECT_EQ(raw.runner().position, Vec3{});
    EXPECT_EQ(raw.runner().shots, 0);
}

TEST(Cheating, AuthenticNonsenseIsDroppedAndCounted) {
    TrialMatch match;
    RawClient raw(match.rig);
    raw.send_payload(std::array<std::uint8_t, 3>{10, 1, 63});
    raw.send_frames({.segment = Segment{0, std::array<std::uint8_t, 3>{2, 99, 0}}});
    raw.run_for(500ms);
    EXPECT_EQ(match.dropped(DropReason::malformed), 1);
    EXPECT_EQ(match.dropped(DropReason::invalid_command), 1);
    EXPECT_FALSE(raw.closed_by);
}

TEST(Cheating, SendingFasterGainsNoSpeedAndIsRateLimited) {
    TrialMatch match;
    RawClient raw(match.rig);
    for (int millisecond = 0; millisecond < 2000; ++millisecond) {
        const Step step = raw.coming_step() + millisecond % 200;
        raw.send_input(step, raw.encode(step, {.north = 1}, 150ms));
        raw.run_for(1ms);
    }
    EXPECT_GT(raw.runner().position.z, 10);
    EXPECT_LE(raw.runner().position.z, 12);
    EXPECT_GT(match.dropped(DropReason::rate_limited), 1000);
}

/// Plays for a while with an honest view, but for a shot each second that claims an old one.
void backtrack(RawClient& raw, Duration claimed_age, int seconds) {
    for (int frame = 0; frame < 50 * seconds; ++frame) {
        const Step step = raw.coming_step();
        const bool shoots = frame % 50 == 0;
        raw.send_input(step, raw.encode(step, {.shoot = shoots}, shoots ? claimed_age : 170ms));
        raw.run_for(20ms);
    }
}

TEST(Cheating, AViewThatThePingDoesNotExplainIsClampedAndFlagged) {
    TrialMatch match;
    RawClient raw(match.rig, 20ms);
    backtrack(raw, 170ms, 10);
    EXPECT_EQ(match.counters().rewinds_clamped.value(), 0);
    EXPECT_FALSE(match.rig.match().roster()[raw.seat].flagged);
    backtrack(raw, 400ms, 10);
    EXPECT_EQ(match.counters().rewinds_clamped.value(), 10);
    EXPECT_TRUE(match.rig.match().roster()[raw.seat].flagged);
    EXPECT_EQ(match.counters().players_flagged.value(), 1);
}

}  // namespace
}  // namespace trial
