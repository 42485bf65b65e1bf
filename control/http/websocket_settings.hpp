// Whether and how a host takes players in browsers, and what it counts of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tactus/core/address.hpp>
#include <tactus/core/counter.hpp>

namespace tactus::detail {

struct WebSocketSettings {
    bool is_enabled = false;

    /// None: TCP at the address and port of UDP, so that a ticket's routes serve for both.
    std::optional<Address> listen;

    /// The pages that may connect, as "https://game.example", or "*". Empty: those that came from
    /// the same host name as the socket's.
    std::vector<std::string> origins;

    int max_connections = 4096;

    /// Whether the last address in X-Forwarded-For is the player's.
    bool trusts_proxy = false;
};

struct WebSocketCounters {
    Counter connections;
    Counter refused;
    Counter received;
    Counter dropped;  ///< Of those received: over the rate, or for a shard whose queue was full.
    Counter sent;
    Counter replaced;  ///< Not sent, since a newer one came while the reader was stalled.
};

}  // namespace tactus::detail
