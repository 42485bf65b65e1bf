#include <tactus/control/host/browser_access.hpp>

namespace tactus::detail {
namespace {

constexpr int most_default_tunnel_threads = 8;

TunnelGroups make_tunnel_groups(const TunnelSettings& settings, ShardQueues& queues) {
    const int by_default = std::min((queues.shards() + 1) / 2, most_default_tunnel_threads);
    const int threads =
        std::min(settings.threads > 0 ? settings.threads : by_default, settings.max_connections);
    TunnelGroups groups;
    for (int thread = 0; thread < threads; ++thread) {
        // These shares add up to the whole.
        groups.emplace_back(
            queues.add_tunnel_queues((settings.max_connections + thread) / threads));
    }
    return groups;
}

/// The first port after the shards', unless the config gives one. Port 0 lets the system choose.
Address webtransport_address(const WebTransportSettings& settings, const Address& udp,
                             int udp_ports) {
    return settings.listen.value_or(
        Address{udp.ip, static_cast<std::uint16_t>(std::min(udp.port + udp_ports, 0x10000))});
}

}  // namespace

BrowserAccess::BrowserAccess(const WebSocketSettings& websocket,
                             const WebTransportSettings& webtransport, const Address& udp,
                             int udp_ports, ShardQueues& queues, const LiveKeys& keys,
                             const LiveTls& tls) {
    if (websocket.is_enabled) {
        Address bind = websocket.listen.value_or(udp);
        bind.port = bind.port == 0 ? udp.port : bind.port;
        websocket_groups_ = make_tunnel_groups(websocket, queues);
        websocket_server_.emplace(bind, websocket, tls.for_browsers(), websocket_groups_);
    }
    if (!webtransport.is_enabled) {
        return;
    }
    CertificateSource certificates = tls.for_browsers();
    if (webtransport.generates_certificates) {
        generated_ = std::make_unique<GeneratedCertificates>(keys);
        certificates = [this] { return generated_->to_serve(wall_time_now()); };
    }
    webtransport_groups_ = make_tunnel_groups(webtransport, queues);
    webtransport_server_.emplace(webtransport_address(webtransport, udp, udp_ports), webtransport,
                                 std::move(certificates), webtransport_groups_);
    webtransport_port_ = webtransport.public_port != 0 ? webtransport.public_port
                                                       : webtransport_server_->address().port;
}

void BrowserAccess::add_to(Ticket& ticket) const {
    ticket.webtransport_port = webtransport_port_;
    if (generated_) {
        ticket.certificates = generated_->hashes_for_ticket(wall_time_now());
    }
}

}  // namespace tactus::detail
