#include <tactus/net/io/ethernet/shared_card_transport.hpp>
#include <tactus/net/io/kernel_interfaces.hpp>
#include <tactus/net/io/xdp_link.hpp>
#include <tactus/net/io/xdp_module.hpp>

namespace tactus::detail {

XdpCardOptions plan_xdp_card(const Address& udp, int shards, const TransportOptions& options) {
    return {.interface = choose_interface(ethernet_interfaces(), options.xdp.interface, udp),
            .port = udp.port,
            .shards = shards,
            .mode = options.xdp.mode,
            .zero_copy = options.zero_copy,
            .ring = options.xdp.ring};
}

std::string xdp_queue_shortage(const XdpCardOptions& plan) {
    if (plan.shards_on_card() == plan.shards) {
        return {};
    }
    const std::string& name = plan.interface.name;
    const std::string queues = std::to_string(plan.shards_on_card());
    const std::string shards = std::to_string(plan.shards);
    return name + " has " + queues + " queue(s) for " + shards +
           " shards, so the other shards use the kernel's sockets. Run `ethtool -L " + name +
           " combined " + shards + "`, or use --shards " + queues;
}

XdpLink::XdpLink(const SocketGroup& sockets, int shards, const TransportOptions& options,
                 const DatagramShapes& shapes)
    : sockets_(sockets),
      plan_(plan_xdp_card(sockets.address(), shards, options)),
      paths_(sockets.local_addresses(), options.xdp.direct_send),
      socket_sends_(shards) {
    plan_.shapes = shapes;
    card_ = open_xdp_card(plan_);
    card_->attach();
}

MadeTransport XdpLink::make_transport(int shard, TransportCounters& counters) {
    SharedCardTransport::Card card{.mac = plan_.interface.mac, .port = plan_.port};
    MadeTransport socket =
        detail::make_transport(sockets_.descriptor(shard), {Backend::automatic, ZeroCopy::off},
                               counters, sockets_.local_addresses());
    Backend backend = socket.backend;
    if (shard < plan_.shards_on_card()) {
        card.queue = card_->open_queue(shard);
        card.is_zero_copy = card_->status().is_zero_copy;
        backend = Backend::xdp;
    }
    return {std::make_unique<SharedCardTransport>(std::move(card), std::move(socket.transport),
                                                  paths_, counters, socket_sends_[shard].count),
            backend, backend == Backend::xdp ? "" : xdp_queue_shortage(plan_)};
}

}  // namespace tactus::detail
