// One end of an established connection: encryption, the replay window, acknowledgements, and
// estimates of the round trip and of loss.
//
// Receiving has two steps, so that a packet which turns out to be malformed changes nothing:
// `open` only checks and decrypts, and `accept` takes note of it.
#pragma once

#include <variant>

#include <tactus/core/time.hpp>
#include <tactus/net/protocol/noise.hpp>
#include <tactus/net/protocol/packet_window.hpp>
#include <tactus/net/protocol/wire.hpp>

namespace tactus::detail {

enum class Side : std::uint8_t { client, server };

/// A packet that has been decrypted, and not yet read.
struct AuthenticPacket {
    std::uint64_t number = 0;
    Bytes text;
};

struct OpenedPacket {
    std::uint64_t number = 0;
    bool is_newest = false;  ///< Its number is above all those accepted so far.
    Bytes frames;

    // The peer's acknowledgement; `ack_marks` is zero if it has had nothing yet.
    std::uint64_t ack_newest = 0;
    std::uint64_t ack_marks = 0;
    Duration ack_delay{};
};

/// The timing of a packet that has just been acknowledged.
struct Echo {
    Instant sent_at;
    Duration ack_delay;  ///< From its arrival until the peer sent the acknowledgement.
};

/// What IPv4 and UDP add to each packet. Rates and bytes in flight count it.
inline constexpr std::uint32_t network_header_bytes = 28;

/// The low bits of a time in microseconds. Differences between two are good for over an hour.
constexpr std::uint32_t low_microseconds(Instant instant) {
    return static_cast<std::uint32_t>(instant.time_since_epoch() / 1us);
}

/// What is kept of a packet that has been sent.
struct SentPacket {
    std::uint32_t time = 0;   ///< As `low_microseconds`.
    std::uint32_t bytes = 0;  ///< The connection's `bytes_sent` just after it.
};

class Connection {
public:
    /// Both sides must agree on `first_number`. It is zero except to simulate an old connection.
    void start(Side side, const SessionKeys& keys, ConnectionId id, Instant now,
               std::uint64_t first_number = 0);

    /// The id in a client's data packet.
    static std::optional<ConnectionId> id_in(Bytes packet) {
        if (packet.size() < 1 + sizeof(ConnectionId)) {
            return {};
        }
        return load<ConnectionId>(packet.data() + 1);
    }

    ConnectionId id() const { return id_; }
    void set_id(ConnectionId id) { id_ = id; }

    /// Decrypts in place.
    std::variant<OpenedPacket, DropReason> open(MutableBytes packet) const;

    // The two halves of `open`, for a caller that decrypts many packets before it accepts any.
    std::variant<AuthenticPacket, DropReason> authenticate(MutableBytes packet) const;
    std::variant<OpenedPacket, DropReason> read(const AuthenticPacket& packet) const;

    std::optional<Echo> accept(const OpenedPacket& packet, Instant now);

    /// Starts packet `next_number()` in the buffer, ready for its frames.
    ByteWriter begin(MutableBytes buffer, Instant now) const;

    /// Where a packet's frames begin.
    static constexpr std::size_t frames_offset(Side sender) {
        return header_bytes(sender) + acknowledgement_bytes;
    }

    /// Encrypts what `begin` started, and returns the datagram's size.
    std::size_t seal(const ByteWriter& packet, Instant now);

    // Call each a little before `open` or `seal`. They only prefetch, and read no memory.
    void prefetch_for_open() const {
        prefetch(this, 2 * cache_line_bytes);
        opening_.prefetch_for(cache_line_bytes);
    }

    void prefetch_for_seal() const {
        prefetch(this, 2 * cache_line_bytes);
        sealing_.prefetch_for(6 * cache_line_bytes);
    }

    /// Call it once one of the prefetches above has had time to finish, since it reads members.
    void prefetch_send_time() const {
        prefetch(&sent_[next_number_ % timed_packets]);
        prefetch(&sent_[acknowledged_.end() % timed_packets]);
    }

    std::uint64_t next_number() const { return next_number_; }
    bool is_acknowledged(std::uint64_t number) const { return acknowledged_.contains(number); }

    Instant heard_at() const { return heard_at_; }
    Instant sent_at() const { return sent_at_; }

    /// When the peer last acknowledged something new.
    Instant acknowledged_at() const { return acknowledged_at_; }

    /// The smoothed round trip, and its latest sample. Zero until there is one.
    Duration round_trip() const { return round_trip_; }
    Duration latest_round_trip() const { return latest_round_trip_; }

    /// The handshake had small packets and an idle link, so no later sample that is longer than
    /// this can be the path's own round trip.
    void set_handshake_round_trip(Duration time) { handshake_round_trip_ = time; }
    Duration handshake_round_trip() const { return handshake_round_trip_; }

    /// All that it has sent, with network headers. It wraps.
    std::uint32_t bytes_sent() const { return bytes_sent_; }

    /// The packet that was just sealed has been sent once more.
    void note_copy(std::size_t size) {
        bytes_sent_ += static_cast<std::uint32_t>(size) + network_header_bytes;
        sent_[(next_number_ - 1) % timed_packets].bytes = bytes_sent_;
    }

    /// The packet that gave the latest round trip. All before it have arrived or are lost.
    const SentPacket& last_timed() const { return last_timed_; }
    std::uint32_t bytes_in_flight() const;

    /// How long ago the newest acknowledged packet was sent; at least this, if it was not timed.
    Duration age_of_acknowledged(Instant now) const;
    /// The same; but at most this, if it was not timed.
    Duration most_age_of_acknowledged(Instant now) const;
    /// How long ago the packet after that one was sent. Zero if there is none.
    Duration age_of_unacknowledged(Instant now) const;

    /// Which of our packets the peer has taken.
    const PacketWindow& acknowledged() const { return acknowledged_; }
    /// How many have arrived or are lost.
    std::uint64_t packets_settled() const { return acknowledged_.end() - first_number_; }

    /// The recent share of our packets that the peer did not take.
    float loss() const { return loss_; }

private:
    /// With more packets than this in flight, only some are timed.
    static constexpr std::uint64_t timed_packets = 96;

    static constexpr int number_bits = 16;
    static constexpr std::size_t acknowledgement_bytes = 8;
    static constexpr Duration ack_delay_unit = 100us;
    static constexpr std::int64_t max_ack_delay = 0xffff;

    static constexpr std::size_t header_bytes(Side sender) {
        return 1 + (sender == Side::client ? sizeof(ConnectionId) : 0) + number_bits / 8;
    }

    std::optional<Echo> take_acknowledgement(std::uint64_t newest, Duration delay, Instant now);
    Duration age_of(std::uint64_t number, Instant now) const;
    void estimate_loss(std::uint64_t old_end);

    Side side_ = Side::server;
    std::uint32_t bytes_sent_ = 0;
    ConnectionId id_;
    PacketWindow received_;
    PacketWindow acknowledged_;
    std::uint64_t first_number_ = 0;
    std::uint64_t next_number_ = 0;
    Instant heard_at_;
    Instant newest_arrived_at_;
    Instant sent_at_;
    Instant acknowledged_at_;
    Duration round_trip_{};
    Duration latest_round_trip_{};
    float loss_ = 0;
    SentPacket last_timed_;
    Aead opening_;
    Aead sealing_;
    std::array<SentPacket, timed_packets> sent_{};

    /// One that is still in flight and has left `sent_`, if the number is not yet acknowledged.
    SentPacket spilled_;
    std::optional<std::uint64_t> spilled_number_;
    Duration handshake_round_trip_ = 1h;
};

// What every packet goes through is here, so that a shard's loops can inline it.

inline std::variant<AuthenticPacket, DropReason> Connection::authenticate(
    MutableBytes packet) const {
    const std::size_t header = header_bytes(side_ == Side::client ? Side::server : Side::client);
    if (packet.size() < header + tag_bytes) {
        return DropReason::malformed;
    }
    const auto low = load<std::uint16_t>(packet.data() + header - number_bits / 8);
    const std::uint64_t number = expand_low_bits(low, number_bits, received_.end());
    // Early in a connection the nearest number may lie before the first, and so wrap below zero.
    if (static_cast<std::int64_t>(number - first_number_) < 0 || !received_.is_fresh(number)) {
        return DropReason::replayed;
    }
    if (!opening_.open(number, packet.first(header), packet.subspan(header))) {
        return DropReason::forged;
    }
    return AuthenticPacket{number, packet.subspan(header, packet.size() - header - tag_bytes)};
}

inline std::variant<OpenedPacket, DropReason> Connection::read(
    const AuthenticPacket& packet) const {
    // A copy may have been accepted since this one was decrypted.
    if (!received_.is_fresh(packet.number)) {
        return DropReason::replayed;
    }
    if (packet.text.size() < acknowledgement_bytes) {
        return DropReason::malformed;
    }
    ByteReader in(packet.text.first(acknowledgement_bytes));
    const OpenedPacket opened{.number = packet.number,
                              .is_newest = packet.number >= received_.end(),
                              .frames = packet.text.subspan(acknowledgement_bytes),
                              .ack_newest = expand_low_bits(in.u16(), number_bits, next_number_),
                              .ack_marks = in.u32(),
                              .ack_delay = in.u16() * ack_delay_unit};
    const bool was_sent = opened.ack_newest >= first_number_ && opened.ack_newest < next_number_;
    if (opened.ack_marks != 0 && (!was_sent || (opened.ack_marks & 1) == 0)) {
        return DropReason::malformed;
    }
    return opened;
}

inline std::optional<Echo> Connection::accept(const OpenedPacket& packet, Instant now) {
    received_.add(packet.number);
    heard_at_ = now;
    if (packet.is_newest) {
        newest_arrived_at_ = now;
    }
    if (packet.ack_marks == 0) {
        return {};
    }
    const std::uint64_t old_end = acknowledged_.end();
    acknowledged_.add(packet.ack_newest, packet.ack_marks);
    if (acknowledged_.end() == old_end) [[likely]] {
        return {};
    }
    estimate_loss(old_end);
    return take_acknowledgement(packet.ack_newest, packet.ack_delay, now);
}

inline std::uint32_t Connection::bytes_in_flight() const {
    const std::uint64_t packets = next_number_ - acknowledged_.end();
    if (packets < timed_packets) [[likely]] {
        return bytes_sent_ - last_timed_.bytes;
    }
    const std::uint32_t kept = bytes_sent_ - sent_[next_number_ % timed_packets].bytes;
    return static_cast<std::uint32_t>(kept * packets / (timed_packets - 1));
}

inline Duration Connection::age_of(std::uint64_t number, Instant now) const {
    const std::uint64_t kept = next_number_ - std::min(next_number_ - number, timed_packets);
    return static_cast<std::int32_t>(low_microseconds(now) - sent_[kept % timed_packets].time) *
           1us;
}

inline Duration Connection::age_of_acknowledged(Instant now) const {
    return acknowledged_.empty() ? Duration{} : age_of(acknowledged_.end() - 1, now);
}

inline Duration Connection::most_age_of_acknowledged(Instant now) const {
    return next_number_ - acknowledged_.end() < timed_packets && !acknowledged_.empty()
               ? age_of_acknowledged(now)
               : static_cast<std::int32_t>(low_microseconds(now) - last_timed_.time) * 1us;
}

inline ByteWriter Connection::begin(MutableBytes buffer, Instant now) const {
    ByteWriter out(buffer.first(std::min(buffer.size(), max_datagram_bytes) - tag_bytes));
    if (side_ == Side::client) {
        out.u8(static_cast<std::uint8_t>(PacketType::client_data));
        out.u64(id_.value);
    } else {
        out.u8(static_cast<std::uint8_t>(PacketType::server_data));
    }
    out.u64((next_number_ & 0xffff) | ((received_.end() - 1) & 0xffff) << 16 |
            received_.bits() << 32);
    out.u16(
        std::clamp<std::int64_t>((now - newest_arrived_at_) / ack_delay_unit, 0, max_ack_delay));
    return out;
}

}  // namespace tactus::detail
