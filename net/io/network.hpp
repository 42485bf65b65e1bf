// A server's place on the network, by whichever back end: sockets, a card of its own, or a card
// that it shares with the kernel.
#pragma once

#include <tactus/net/io/make_transport.hpp>
#include <tactus/net/io/socket_group.hpp>

namespace tactus::detail {

class DpdkLink;
class XdpLink;

/// A Network must outlive its transports.
class Network {
public:
    /// With `steer`, each datagram should go straight to the shard that it names. Throws
    /// std::runtime_error, with advice, if the address or the card cannot be had. A back end may
    /// drop a datagram that has none of the `shapes` before any shard sees it.
    Network(const Address& udp, int shards, bool steer, const TransportOptions& options,
            const DatagramShapes& shapes);
    ~Network();

    /// Call it on the shard's thread. Throws as `make_transport` does.
    MadeTransport transport_for(int shard, TransportCounters& counters);

    /// Where shard 0 listens: one address, or under DPDK one for each family.
    const std::vector<Address>& addresses() const { return addresses_; }

    /// What to add to a port of shard 0's to reach this shard.
    int port_offset(int shard) const { return has_port_per_shard() ? shard : 0; }
    bool has_port_per_shard() const { return link_ && options_.dpdk.port_per_shard; }

    /// Packets lost so far for want of room, before any shard saw them. May block.
    std::uint64_t receive_drops() const;

    /// Only under DPDK and AF_XDP. May block.
    std::optional<NicStatus> nic_status() const;

    /// Null under any other back end.
    const XdpLink* xdp() const { return xdp_.get(); }

private:
    void open_link(const Address& udp, int shards, bool steer);

    TransportOptions options_;
    std::vector<Address> addresses_;
    std::optional<SocketGroup> sockets_;
    std::unique_ptr<DpdkLink> link_;
    std::unique_ptr<XdpLink> xdp_;
};

}  // namespace tactus::detail
