// The ways by which browsers reach a host's shards, and what its tickets say of them.
#pragma once

#include <tactus/control/http/websocket_server.hpp>
#include <tactus/control/webtransport/generated_certificates.hpp>
#include <tactus/control/webtransport/webtransport_server.hpp>

namespace tactus::detail {

/// With neither kind enabled it has no thread, socket or queue.
class BrowserAccess {
public:
    /// Listens before it returns, or throws a std::runtime_error. `udp` is where the shards listen.
    /// What it is given by reference must outlive it, but for the settings.
    BrowserAccess(const WebSocketSettings& websocket, const WebTransportSettings& webtransport,
                  const Address& udp, int udp_ports, ShardQueues& queues, const LiveKeys& keys,
                  const LiveTls& tls);

    /// The port that browsers are told to use. Zero if WebTransport is off.
    std::uint16_t webtransport_port() const { return webtransport_port_; }

    /// Adds what a browser needs for WebTransport. Any thread may call it.
    void add_to(Ticket& ticket) const;

    // Each is empty if that kind is off.
    const TunnelGroups& websockets() const { return websocket_groups_; }
    const TunnelGroups& webtransport() const { return webtransport_groups_; }

private:
    std::unique_ptr<GeneratedCertificates> generated_;
    std::uint16_t webtransport_port_ = 0;
    TunnelGroups websocket_groups_;
    TunnelGroups webtransport_groups_;
    std::optional<WebSocketServer> websocket_server_;
    std::optional<WebTransportServer> webtransport_server_;
};

}  // namespace tactus::detail
