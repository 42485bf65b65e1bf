// Loading the XDP module, which alone links libxdp and libbpf.
#pragma once

#include <tactus/net/io/xdp_card.hpp>

namespace tactus::detail {

// Each throws std::runtime_error: a cause, then a sentence of advice.

/// Loads the module for the life of the process, and returns its file.
std::string load_xdp_module();

std::unique_ptr<XdpCard> open_xdp_card(const XdpCardOptions& options);

}  // namespace tactus::detail
