#include <algorithm>

#include <tactus/net/io/dpdk/offload.hpp>

namespace tactus::detail::dpdk {

std::uint64_t checksum_offloads(const Device& device, int queues) {
    // This card remembers one layout of headers for both its queues, and its driver one for each.
    if (device.driver() == "net_e1000_em" && queues > 1) {
        return 0;
    }
    return device.info().tx_offload_capa &
           (RTE_ETH_TX_OFFLOAD_IPV4_CKSUM | RTE_ETH_TX_OFFLOAD_UDP_CKSUM);
}

bool accepts_checksums(std::uint16_t port, rte_mempool& pool, ChecksumRequest request) {
    constexpr std::uint16_t probe_bytes = 128;
    rte_mbuf* probe = rte_pktmbuf_alloc(&pool);
    if (probe == nullptr) {
        return false;
    }
    // Drivers go by the request, and read the headers only to sum them.
    std::fill_n(rte_pktmbuf_append(probe, probe_bytes), probe_bytes, '\0');
    request_checksums(*probe, request);
    const bool accepted = rte_eth_tx_prepare(port, 0, &probe, 1) == 1;
    rte_pktmbuf_free(probe);
    return accepted;
}

}  // namespace tactus::detail::dpdk
