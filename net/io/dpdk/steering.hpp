// The rte_flow rules that send each datagram to its shard's queue.
#pragma once

#include <tactus/net/io/nic.hpp>

namespace tactus::detail::dpdk {

/// Installs the rules on a started port. Each that the card takes stays, since it saves hand-offs
/// whatever becomes of the others. Returns why it refused some, or nothing.
std::string steer(std::uint16_t port, const NicOptions& options);

}  // namespace tactus::detail::dpdk
