// The `[dpdk]` table of a server config.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/shard/shard_pool.hpp>

namespace tactus::detail {

DpdkOptions read_dpdk_config(const ConfigTable& table);

/// What keeps these settings from running on DPDK, with its fix, if they ask for it. Flags may
/// change the answer, so ask once they are applied.
std::optional<std::string> dpdk_fault_in(const ShardPoolSettings& host);

}  // namespace tactus::detail
