// An established connection: what it refuses, what it acknowledges, and what it measures.
#include <set>

#include <tactus/net/protocol/connection.hpp>

#include "core/hex.hpp"
#include "net/protocol/lossy_wire.hpp"

namespace tactus::detail {
namespace {

constexpr SessionKeys fixed_keys{Cipher::chacha_poly, {1}, {2}};

struct Ends {
    explicit Ends(std::uint64_t first_number = 0) {
        client.start(Side::client, fixed_keys, {0x0807060504030201}, now, first_number);
        server.start(Side::server, fixed_keys, client.id(), now, first_number);
    }

    ByteVector packet_from(Connection& sender, std::string_view frames = "") const {
        ByteVector buffer(max_datagram_bytes);
        ByteWriter out = sender.begin(buffer, now);
        out.bytes(bytes_of(frames));
        buffer.resize(sender.seal(out, now));
        return buffer;
    }

    /// None if the packet was accepted.
    std::optional<DropReason> deliver(Connection& receiver, ByteVector packet) const {
        const auto opened = receiver.open(packet);
        if (const auto* reason = std::get_if<DropReason>(&opened)) {
            return *reason;
        }
        receiver.accept(std::get<OpenedPacket>(opened), now);
        return {};
    }

    /// The client sends, and the server answers.
    void ping(Duration each_way, Duration held) {
        const ByteVector request = packet_from(client);
        now += each_way;
        deliver(server, request);
        now += held;
        const ByteVector answer = packet_from(server);
        now += each_way;
        deliver(client, answer);
    }

    Instant now{};
    Connection client;
    Connection server;
};

TEST(Connection, PacketsHaveThePinnedBytes) {
    Ends ends;
    const ByteVector request = ends.packet_from(ends.client, "hi");
    EXPECT_EQ(to_hex(request),
              "0901020304050607080000ef0956e6d1fd55055639410f94eec449bf29bd9abc0b895291e1");
    EXPECT_EQ(Connection::id_in(request), ends.client.id());
    ends.deliver(ends.server, request);
    ends.now += 1ms;
    EXPECT_EQ(to_hex(ends.packet_from(ends.server)),
              "0a00006bfd40ef6225e499f69e4de0b0920e6386f40d082abbf618");
}

TEST(Connection, CarriesFramesUpToAFullDatagram) {
    Ends ends;
    ByteVector roomy(2 * max_datagram_bytes);
    const std::string frames(ends.client.begin(roomy, ends.now).room(), 'x');
    ByteVector packet = ends.packet_from(ends.client, frames);
    EXPECT_EQ(packet.size(), max_datagram_bytes);
    EXPECT_EQ(text_of(std::get<OpenedPacket>(ends.server.open(packet)).frames), frames);
}

TEST(Connection, AForgedTruncatedOrReflectedPacketChangesNothing) {
    Ends ends;
    const ByteVector packet = ends.packet_from(ends.client, "hi");
    ends.now += 1s;
    for (std::size_t index = 0; index < packet.size(); ++index) {
        ByteVector forged = packet;
        forged[index] ^= 1;
        EXPECT_TRUE(ends.deliver(ends.server, forged)) << index;
        EXPECT_TRUE(ends.deliver(ends.server, ByteVector(packet.begin(), packet.begin() + index)));
    }
    EXPECT_TRUE(ends.deliver(ends.client, packet));
    EXPECT_EQ(ends.server.heard_at(), Instant{});
    EXPECT_EQ(ends.deliver(ends.server, packet), std::nullopt);
    EXPECT_EQ(ends.deliver(ends.server, packet), DropReason::replayed);
}

TEST(Connection, TakesALatePacketOnlyWithinTheReplayWindow) {
    Ends ends;
    std::vector<ByteVector> packets;
    while (packets.size() <= PacketWindow::span) {
        packets.push_back(ends.packet_from(ends.client));
    }
    EXPECT_EQ(ends.deliver(ends.server, packets.back()), std::nullopt);
    EXPECT_EQ(ends.deliver(ends.server, packets[0]), DropReason::replayed);
    EXPECT_EQ(ends.deliver(ends.server, packets[1]), std::nullopt);
    EXPECT_EQ(ends.deliver(ends.server, packets[1]), DropReason::replayed);
}

TEST(Connection, ANumberFromBeforeTheFirstCannotReopenTheReplayWindow) {
    Ends ends;
    const ByteVector first = ends.packet_from(ends.client);
    ends.deliver(ends.server, first);
    Ends wrapped(UINT64_MAX);
    EXPECT_EQ(ends.deliver(ends.server, wrapped.packet_from(wrapped.client)), DropReason::replayed);
    EXPECT_EQ(ends.deliver(ends.server, first), DropReason::replayed);
}

TEST(Connection, AnAcknowledgementOfWhatWasNeverSentIsMalformed) {
    Ends ends;
    ends.deliver(ends.client, ends.packet_from(ends.server));
    Ends fresh;
    EXPECT_EQ(fresh.deliver(fresh.server, ends.packet_from(ends.client)), DropReason::malformed);
}

TEST(Connection, APacketReplayedWhenItsLowBitsComeRoundIsRefused) {
    Ends ends;
    const ByteVector first = ends.packet_from(ends.client);
    Ends later(65536);
    EXPECT_EQ(later.deliver(later.server, first), DropReason::forged);
}

TEST(Connection, TheRoundTripLeavesOutHowLongThePeerHeldThePacket) {
    Ends ends;
    ends.now += (std::int64_t{1} << 32) * 1us - 10ms;  // Send times wrap during the first trip.
    ends.ping(20ms, 45ms);
    EXPECT_EQ(ends.client.round_trip(), 40ms);
    ends.ping(60ms, 5ms);
    EXPECT_EQ(ends.client.latest_round_trip(), 120ms);
    EXPECT_EQ(ends.client.round_trip(), 50ms);
}

TEST(Connection, AnAnswerHeldTooLongToSayGivesNoSample) {
    Ends ends;
    ends.ping(20ms, 10s);
    EXPECT_TRUE(ends.client.is_acknowledged(0));
    EXPECT_EQ(ends.client.round_trip(), Duration{});
}

TEST(Connection, TheLossEstimateFollowsTheLinkUpAndDown) {
    Ends ends;
    const auto loss_after = [&](int lost_in_ten) {
        for (int count = 0; count < 1000; ++count) {
            const ByteVector packet = ends.packet_from(ends.client);
            if (count % 10 >= lost_in_ten) {
                ends.deliver(ends.server, packet);
            }
            if (count % 3 == 0) {
                ends.deliver(ends.client, ends.packet_from(ends.server));
            }
        }
        return ends.client.loss();
    };
    EXPECT_EQ(loss_after(0), 0);
    EXPECT_NEAR(loss_after(2), 0.2, 0.02);
    EXPECT_LT(loss_after(0), 0.001);
}

TEST(Connection, AcceptsEachPacketOnceAndAcknowledgesOnlyWhatArrived) {
    check_property(100, [] {
        const std::uint64_t first = (std::uint64_t{1} << any_between(8, 40)) - any_between(0, 200);
        const WireFaults faults = WireFaults::any(80);
        Ends ends(first);
        LossyWire<std::pair<std::uint64_t, ByteVector>> up;
        LossyWire<ByteVector> down;
        std::set<std::uint64_t> accepted;
        for (const std::uint64_t turn : any_turns(300)) {
            Random random{turn};
            const std::uint64_t sent = ends.client.next_number();
            up.send({sent, ends.packet_from(ends.client)}, faults, random);
            for (const auto& [number, packet] : up.arrivals()) {
                const bool in_window =
                    accepted.empty() || number + PacketWindow::span > *accepted.rbegin();
                const bool is_fresh = in_window && accepted.insert(number).second;
                RC_ASSERT(ends.deliver(ends.server, packet).has_value() != is_fresh);
            }
            down.send(ends.packet_from(ends.server), faults, random);
            for (const ByteVector& packet : down.arrivals()) {
                ends.deliver(ends.client, packet);
            }
            const std::uint64_t asked = sent - random.below(100);
            RC_ASSERT(!ends.client.is_acknowledged(asked) || accepted.contains(asked));
        }
        // One answer that gets through tells of the newest 32.
        ends.deliver(ends.client, ends.packet_from(ends.server));
        for (const std::uint64_t number : accepted) {
            RC_ASSERT(ends.client.is_acknowledged(number) || number + 32 <= *accepted.rbegin());
        }
    });
}

TEST(PacketWindow, ARunOfNumbersIsAsFreshAsEachOfThem) {
    PacketWindow window;
    for (const std::uint64_t seen : {130, 200, 199, 190, 137}) {
        window.add(seen);
    }
    for (std::uint64_t newest = 100; newest < 300; ++newest) {
        for (int age = 0; age < 12; ++age) {
            ASSERT_EQ((window.fresh_up_to(newest) >> age & 1) != 0, window.is_fresh(newest - age));
        }
    }
}

}  // namespace
}  // namespace tactus::detail
