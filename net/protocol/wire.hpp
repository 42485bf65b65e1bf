// What all packets have in common. docs/protocol.md is the specification.
#pragma once

#include <optional>

#include <tactus/core/address.hpp>
#include <tactus/core/bounded.hpp>
#include <tactus/core/bytes.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/net/protocol/reasons.hpp>

namespace tactus::detail {

inline constexpr std::uint16_t protocol_version = 1;

/// The first byte of every packet. The values keep clear of STUN, DTLS and QUIC's first bytes.
enum class PacketType : std::uint8_t {
    knock = 0x04,
    cookie = 0x05,
    hello = 0x06,
    accept = 0x07,
    refusal = 0x08,
    client_data = 0x09,
    server_data = 0x0a,
};

inline bool is_type(Bytes packet, PacketType type) {
    return !packet.empty() && packet[0] == static_cast<std::uint8_t>(type);
}

/// In every packet to a server, this byte names the shard.
inline constexpr std::size_t steering_offset = 1;

/// Names a connection, whatever its address. To a client it is opaque; its low byte is the
/// steering byte.
struct ConnectionId {
    std::uint64_t value = 0;

    friend constexpr bool operator==(ConnectionId, ConnectionId) = default;
};

/// A server puts the shard, the match and the seat in this many low bits of an id. The rest are
/// random.
inline constexpr int connection_id_place_bits = 40;

/// Where a match can be reached.
struct Route {
    /// Where shards have their own ports, the steering byte of a route that leads to none of them.
    static constexpr std::uint8_t no_shard = 255;

    Address address{};
    std::uint8_t steering = 0;

    void write(ByteWriter& out) const {
        out.bytes(address.ip);
        out.u16(address.port);
        out.u8(steering);
    }

    static Route read(ByteReader& in) { return {{in.array<16>(), in.u16()}, in.u8()}; }

    friend constexpr bool operator==(const Route&, const Route&) = default;
};

using SealedToken = List<std::uint8_t, 128>;

/// Says why a connection ends, as its last message or as the answer to a handshake that cannot go
/// on.
struct CloseMessage {
    DisconnectReason reason = DisconnectReason::unknown;

    /// With `moved`: where to, and the match's epoch there. An address of all zeros stands for
    /// the one that this was heard from.
    Route route{};
    std::uint32_t epoch = 0;

    /// With `travelled`, in a refusal: the token for the next match, which has the same secret and
    /// is at the same addresses, under the steering byte in `route`.
    SealedToken token{};

    /// With that token: each shard has a port of its own, so ports move as far as steering bytes.
    bool port_per_shard = false;

    void write(ByteWriter& out) const {
        out.u8(static_cast<std::uint8_t>(reason));
        if (reason == DisconnectReason::moved) {
            route.write(out);
            out.u32(epoch);
        } else if (reason == DisconnectReason::travelled) {
            out.u8(route.steering);
            out.u8(port_per_shard ? 1 : 0);
            out.sized_bytes({token.begin(), token.end()});
        }
    }

    static CloseMessage read(ByteReader& in) {
        const DisconnectReason reason = disconnect_reason_from(in.u8());
        if (reason == DisconnectReason::travelled) {
            CloseMessage close_message{reason, {.steering = in.u8()}};
            close_message.port_per_shard = in.u8() != 0;
            if (!close_message.token.assign(in.sized_bytes())) {
                in.fail();
            }
            return close_message;
        }
        return reason == DisconnectReason::moved ? CloseMessage{reason, Route::read(in), in.u32()}
                                                 : CloseMessage{reason};
    }
};

/// A CloseMessage without its token, which makes it small enough to keep for each session.
struct StoredCloseMessage {
    DisconnectReason reason = DisconnectReason::unknown;
    Route route{};
    std::uint32_t epoch = 0;

    static StoredCloseMessage of(const CloseMessage& close_message) {
        return {close_message.reason, close_message.route, close_message.epoch};
    }
    CloseMessage whole() const { return {reason, route, epoch}; }
};

}  // namespace tactus::detail
