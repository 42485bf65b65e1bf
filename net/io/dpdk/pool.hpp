// The buffers of one queue pair.
#pragma once

#include <rte_mempool.h>

#include <tactus/net/io/nic.hpp>

namespace tactus::detail::dpdk {

struct FreePool {
    void operator()(rte_mempool* pool) const { rte_mempool_free(pool); }
};
using Pool = std::unique_ptr<rte_mempool, FreePool>;

/// Makes a pool for rings of `ring_slots` in all, on a NUMA node. Throws std::runtime_error, with
/// advice.
Pool make_pool(const NicOptions& options, std::size_t ring_slots, int node);

}  // namespace tactus::detail::dpdk
