// A card that is shared with the kernel through AF_XDP. It gives each shard a transport.
#pragma once

#include <tactus/net/io/ethernet/return_paths.hpp>
#include <tactus/net/io/make_transport.hpp>
#include <tactus/net/io/socket_group.hpp>

namespace tactus::detail {

/// Finds the interface. Throws as `choose_interface` does.
XdpCardOptions plan_xdp_card(const Address& udp, int shards, const TransportOptions& options);

/// Says which shards have no queue, if any has none: a cause, then a sentence of advice.
std::string xdp_queue_shortage(const XdpCardOptions& plan);

/// The link must outlive its transports, and the sockets the link. They hold the port, and serve
/// whatever the filter leaves to the kernel.
class XdpLink {
public:
    /// Throws std::runtime_error, with advice, if the module or the interface cannot be had.
    XdpLink(const SocketGroup& sockets, int shards, const TransportOptions& options,
            const DatagramShapes& shapes);

    /// Call it on the shard's thread. Throws likewise.
    MadeTransport make_transport(int shard, TransportCounters& counters);

    const std::string& interface() const { return plan_.interface.name; }

    /// May block.
    XdpStatus status() const { return card_->status(); }

    /// Datagrams that the shard has sent through the kernel.
    const Counter& socket_sends(int shard) const { return socket_sends_[shard].count; }

private:
    struct alignas(64) SocketSends {
        Counter count;
    };

    const SocketGroup& sockets_;
    XdpCardOptions plan_;
    ReturnPaths paths_;
    std::vector<SocketSends> socket_sends_;
    std::unique_ptr<XdpCard> card_;
};

}  // namespace tactus::detail
