// The rte_flow rules that send each datagram to its shard's queue.
#pragma once

#include <tactus/net/io/nic.hpp>

namespace tactus::detail::dpdk {

/// Installs all the rules on a started port, or none. Returns why it could not, or nothing.
std::string steer(std::uint16_t port, const NicOptions& options);

}  // namespace tactus::detail::dpdk
