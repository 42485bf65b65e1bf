// Handshakes that are on their way into a seat, or into a spectator's place.
#pragma once

#include <tactus/core/rate_limiter.hpp>
#include <tactus/net/protocol/handshake.hpp>

namespace tactus::detail {

/// A handshake that has been accepted and has not yet sent a packet. Its Hello may be a replay, so
/// until then it displaces nobody.
struct PendingConnection {
    Instant expires_at = Instant::min();
    Attempt attempt;
    SeatGrant grant;
    ConnectionId id;
    Address proven;  ///< The cookie vouches for it. Any other must answer a challenge.
    SessionKeys keys;
    ConnectionId streams;                             ///< Those that its Welcome offered.
    std::array<std::uint8_t, accept_bytes> accept{};  ///< Sent again if the Hello comes again.
};

/// What the gateway keeps for one seat.
struct SeatHandshakes {
    std::array<PendingConnection, 2> pending;
    Attempt admitted;  ///< The handshake of the connection that last got the seat.
    RateLimiter key_exchanges;
};

}  // namespace tactus::detail
