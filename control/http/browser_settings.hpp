// Whether and how a host takes players in browsers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tactus/core/address.hpp>

namespace tactus::detail {

/// What the `[websocket]` and `[webtransport]` tables share.
struct TunnelSettings {
    bool is_enabled = false;

    /// None: at the address of UDP. WebSockets then take its port too, and WebTransport the next.
    std::optional<Address> listen;

    /// The pages that may connect, as "https://game.example", or "*". Empty: those that came from
    /// the same host name as the connection's.
    std::vector<std::string> origins;

    int max_connections = 4096;
    int threads = 0;  ///< Zero: one for every two shards, up to eight.
};

struct WebSocketSettings : TunnelSettings {
    /// Whether the last address in X-Forwarded-For is the player's.
    bool trusts_proxy = false;
};

struct WebTransportSettings : TunnelSettings {
    /// The port that tickets name. Zero: the one that it listens on.
    std::uint16_t public_port = 0;

    /// Whether the host makes its own certificates, or else uses the operator's.
    bool generates_certificates = true;
};

}  // namespace tactus::detail
