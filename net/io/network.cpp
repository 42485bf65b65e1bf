#include <tactus/net/io/dpdk_link.hpp>
#include <tactus/net/io/network.hpp>
#include <tactus/net/io/xdp_link.hpp>

namespace tactus::detail {

Network::Network(const Address& udp, int shards, bool steer, const TransportOptions& options,
                 const DatagramShapes& shapes)
    : options_(options) {
    if (options.backend == Backend::dpdk) {
        open_link(udp, shards, steer);
    } else {
        addresses_ = {sockets_.emplace(udp, shards, steer).address()};
    }
    if (options.backend == Backend::xdp) {
        xdp_ = std::make_unique<XdpLink>(*sockets_, shards, options, shapes);
    }
}

Network::~Network() = default;

void Network::open_link(const Address& udp, int shards, bool steer) {
    const bool port_per_shard = options_.dpdk.port_per_shard;
    Interface interface = options_.dpdk.interface;
    interface.port = udp.port;
    interface.ports = port_per_shard ? shards : 1;

    NicOptions nic = options_.dpdk.nic;
    nic.queues = shards;
    nic.vlan = interface.vlan;
    if (steer && shards > 1) {
        nic.steering = {port_per_shard ? Steering::By::udp_port : Steering::By::payload_byte,
                        udp.port, interface.ipv4.has_value(), interface.ipv6.has_value()};
    }
    link_ = std::make_unique<DpdkLink>(nic, interface);
    for (const std::optional<Subnet>& subnet : {interface.ipv4, interface.ipv6}) {
        if (subnet) {
            addresses_.push_back({subnet->ip.octets(), udp.port});
        }
    }
}

MadeTransport Network::transport_for(int shard, TransportCounters& counters) {
    if (xdp_) {
        return xdp_->make_transport(shard, counters);
    }
    if (sockets_) {
        return make_transport(sockets_->descriptor(shard), options_, counters,
                              sockets_->local_addresses());
    }
    std::string reason = link_->nic().facts().steering_refusal;
    if (!reason.empty()) {
        reason += ", so shards hand packets to one another";
        reason += has_port_per_shard() ? "" : "; more cards can steer with dpdk.port_per_shard";
    }
    return {link_->make_transport(shard, counters), Backend::dpdk, reason};
}

std::uint64_t Network::receive_drops() const {
    return (sockets_ ? sockets_->receive_drops() : 0) + nic_status().value_or(NicStatus{}).missed;
}

std::optional<NicStatus> Network::nic_status() const {
    if (xdp_) {
        return xdp_->status().nic;
    }
    return link_ ? std::optional(link_->nic().status()) : std::nullopt;
}

}  // namespace tactus::detail
