// A network card taken over by DPDK, with our addresses on it. It gives each thread a transport.
#pragma once

#include <tactus/net/io/ethernet/ethernet_transport.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

/// The link must outlive its transports.
class DpdkLink {
public:
    /// Throws std::runtime_error, with advice, if the module or the device cannot be had.
    DpdkLink(NicOptions options, const Interface& interface);

    /// Call it on the thread that will use it. With a port for each queue, it sends from its own.
    std::unique_ptr<EthernetTransport> make_transport(int queue, TransportCounters& counters);

    const Nic& nic() const { return *nic_; }

private:
    Interface interface_;
    Neighbours neighbours_;
    SystemClock clock_;
    std::unique_ptr<Nic> nic_;
};

}  // namespace tactus::detail
