// Leaving the checksums of what is sent to the card.
#pragma once

#include <rte_mbuf.h>

#include <tactus/net/io/dpdk/device.hpp>

namespace tactus::detail::dpdk {

/// Those of the card's offloads for IPv4 and UDP checksums that are safe with so many queues.
std::uint64_t checksum_offloads(const Device& device, int queues);

inline void request_checksums(rte_mbuf& buffer, ChecksumRequest request) {
    const bool v4 = request.ip_bytes == sizeof(rte_ipv4_hdr);
    buffer.ol_flags = RTE_MBUF_F_TX_UDP_CKSUM |
                      (v4 ? RTE_MBUF_F_TX_IPV4 | RTE_MBUF_F_TX_IP_CKSUM : RTE_MBUF_F_TX_IPV6);
    buffer.tx_offload =
        rte_mbuf_tx_offload(request.link_bytes, request.ip_bytes, sizeof(rte_udp_hdr), 0, 0, 0, 0);
}

/// Whether the driver of a started port accepts the request. A card has one flag for UDP, though it
/// may mean only one family, as ENA's does. Nothing is sent. No queue may be in use yet.
bool accepts_checksums(std::uint16_t port, rte_mempool& pool, ChecksumRequest request);

}  // namespace tactus::detail::dpdk
