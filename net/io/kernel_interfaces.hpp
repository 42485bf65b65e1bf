// The kernel's Ethernet interfaces, and which of them AF_XDP is to use.
#pragma once

#include <tactus/net/io/xdp_card.hpp>

namespace tactus::detail {

/// Those of the calling thread's network namespace.
std::vector<KernelInterface> ethernet_interfaces();

/// The one called `name`, or with no name the only one that is up and has an address of `udp`'s. It
/// keeps only the addresses that a socket bound to `udp` would serve. Throws std::runtime_error: a
/// cause, then a sentence of advice.
KernelInterface choose_interface(std::vector<KernelInterface> all, const std::string& name,
                                 const Address& udp);

}  // namespace tactus::detail
