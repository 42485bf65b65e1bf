#include <tactus/net/io/dpdk_link.hpp>
#include <tactus/net/io/dpdk_module.hpp>

namespace tactus::detail {

DpdkLink::DpdkLink(NicOptions options, const Interface& interface)
    : interface_(interface), neighbours_(interface) {
    options.multicast = LinkControl::groups_of(interface);
    nic_ = open_nic(options);
}

std::unique_ptr<EthernetTransport> DpdkLink::make_transport(int queue,
                                                            TransportCounters& counters) {
    const auto port = static_cast<std::uint16_t>(interface_.port + queue % interface_.ports);
    return std::make_unique<EthernetTransport>(nic_->open_queue(queue), nic_->facts(), interface_,
                                               port, neighbours_, clock_, counters);
}

}  // namespace tactus::detail
