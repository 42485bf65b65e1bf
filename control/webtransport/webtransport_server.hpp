// Players who come by WebTransport: one UDP port, and a thread for each group of tunnels.
#pragma once

#include <thread>

#include <tactus/control/http/browser_settings.hpp>
#include <tactus/control/http/tls/live_tls.hpp>
#include <tactus/control/http/tunnel.hpp>
#include <tactus/net/io/socket_group.hpp>

namespace tactus::detail {

class WebTransportServer {
public:
    /// Listens before it returns, or throws a std::runtime_error. The groups must outlive it.
    WebTransportServer(const Address& bind, const WebTransportSettings& settings,
                       CertificateSource certificates, TunnelGroups& groups);

    /// With the port that the system chose, if `bind` asked for 0.
    Address address() const { return sockets_.address(); }

private:
    /// When it is stopped it passes on what the shards last sent, and closes every session.
    void serve(const std::stop_token& stop, int thread, TunnelGroups& groups) const;

    std::vector<std::string> origins_;
    CertificateSource certificates_;
    SocketGroup sockets_;
    std::vector<std::jthread> threads_;
};

}  // namespace tactus::detail
