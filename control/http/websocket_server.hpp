// Players who come by WebSocket. Each binary message is one datagram, encrypted as over UDP, and
// goes to its shard through the shard queues.
#pragma once

#include <memory>

#include <tactus/control/http/browser_settings.hpp>
#include <tactus/control/http/tls/live_tls.hpp>
#include <tactus/control/http/tunnel.hpp>

namespace tactus::detail {

class WebSocketServer {
public:
    /// Listens before it returns, or throws a std::runtime_error. It has a thread for each of the
    /// groups, which must outlive it. With certificates, the port takes both `wss:` and `ws:`.
    WebSocketServer(const Address& bind, const WebSocketSettings& settings,
                    CertificateSource certificates, TunnelGroups& groups);

    /// Passes on what the shards last sent, and closes every connection.
    ~WebSocketServer();

private:
    class Listener;
    std::unique_ptr<Listener> listener_;
};

}  // namespace tactus::detail
