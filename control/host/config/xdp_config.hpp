// The `[xdp]` table of a server config.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/net/io/make_transport.hpp>

namespace tactus::detail {

XdpOptions read_xdp_config(const ConfigTable& table);

}  // namespace tactus::detail
