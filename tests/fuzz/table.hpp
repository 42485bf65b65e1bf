// A shard's gateway with one match, and one client, joined in memory. A fuzzer sits in between, or
// takes the place of either.
#pragma once

#include <tactus/client/client.hpp>
#include <tactus/shard/gateway.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {

const std::shared_ptr<const Map>& map_of(bool plays_arena);

/// Keeps what one side sends.
class Outbox final : public DatagramSink {
public:
    MutableBytes prepare() override { return buffer_; }
    void send(const Address& to, std::size_t size) override;

    /// What has been sent since the last call.
    std::vector<ByteVector> take();

    /// All that was ever sent.
    const std::vector<ByteVector>& log() const { return log_; }

    /// For those outside the encryption. With the top bit of its options clear, the move's own
    /// bytes; otherwise one of the packets that was sent, with the move's bits flipped.
    ByteVector forgery(const Move& move) const;

private:
    std::array<std::uint8_t, max_datagram_bytes> buffer_{};
    std::vector<ByteVector> log_;
    std::size_t taken_ = 0;
};

/// One end of the connection, in the hands of a fuzzer that has its keys.
class Impostor {
public:
    /// In a move's options: its first bytes are flipped into the packet's acknowledgement.
    static constexpr std::uint8_t garbles_ack = 1;

    Impostor(Side side, const SessionKeys& keys, ConnectionId id, Instant now);

    /// The frames of the other side's packet; none if it is not a data packet.
    std::optional<ByteVector> hear(ByteVector packet, Instant now);

    /// A packet with the move's bytes as its frames.
    ByteVector say(const Move& move, Instant now);

private:
    Connection connection_;
};

class Table final : private NoticeSink {
public:
    static constexpr Address home = Address::ipv4({192, 0, 2, 1}, 5000);
    static constexpr Address elsewhere = Address::ipv4({192, 0, 2, 2}, 5000);

    explicit Table(bool plays_arena);

    /// Gives the gateway a packet.
    void serve(ByteVector packet, const Address& from = home);

    /// Runs the match's tick, if one is due.
    void tick();

    /// A frame of the client's: it draws every entity, and its bot plays.
    void draw_frame();

    /// Both sides play honestly.
    void play(Duration length);

    /// The same, until the gateway has accepted the Hello. The Accept is left in `from_server`.
    void play_until_accepted();

    /// A second of honest play, as a script of the frames that one side sent.
    static Script record(bool plays_arena, Side sender);

    /// Once the Hello has been accepted.
    Impostor impostor(Side side) const;

    Match& match() { return matches_.at(0)->match; }

    Instant now{1h};
    Outbox from_server;
    Outbox from_client;
    Ticket ticket;
    std::optional<Client> client;

private:
    void post(const Notice& /*notice*/) override {}
    bool post(const TravelRequest&) override { return false; }

    ClusterKey key_{Key{1}};
    PlayCounters counters_;
    MatchServices services_;
    MatchTable matches_{1};
    Gateway gateway_;
    std::unique_ptr<AnyBot> bot_;
    PendingConnection accepted_;
};

}  // namespace tactus::detail::fuzz
