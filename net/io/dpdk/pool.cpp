#include <atomic>

#include <rte_errno.h>
#include <rte_mbuf.h>
#include <rte_mbuf_pool_ops.h>

#include <tactus/net/io/dpdk/eal.hpp>
#include <tactus/net/io/dpdk/pool.hpp>
#include <tactus/net/io/dpdk/queue.hpp>

namespace tactus::detail::dpdk {

Pool make_pool(const NicOptions& options, std::size_t ring_slots, int node) {
    static std::atomic<int> pools_made;
    const std::string name = "tactus-" + std::to_string(pools_made++);

    // A cache holds up to one and a half times its size.
    const std::size_t cache = options.buffers == 0 ? RTE_MEMPOOL_CACHE_MAX_SIZE : 0;
    const std::size_t count =
        options.buffers == 0 ? ring_slots + 2 * cache + Queue::max_outside_rings : options.buffers;

    // Kept within small pages, every buffer would start a page, and all would fight over the same
    // few cache sets. Only a driver that hands them to hardware or the kernel needs that.
    const bool only_copies =
        options.device.starts_with("net_memif") || options.device.starts_with("net_af_packet");
    Pool pool(rte_mempool_create_empty(
        name.c_str(), static_cast<unsigned>(count), sizeof(rte_mbuf) + RTE_MBUF_DEFAULT_BUF_SIZE,
        static_cast<unsigned>(cache), sizeof(rte_pktmbuf_pool_private), node,
        only_copies ? RTE_MEMPOOL_F_NO_IOVA_CONTIG : 0));
    int result = pool ? rte_mempool_set_ops_byname(pool.get(), rte_mbuf_best_mempool_ops(), nullptr)
                      : -rte_errno;
    if (result == 0) {
        rte_pktmbuf_pool_init(pool.get(), nullptr);
        result = rte_mempool_populate_default(pool.get());
    }
    if (result < 0 || !pool) {
        fail("DPDK cannot make the buffers for " + options.name(), -result,
             "Add hugepages on the card's NUMA node, or lower dpdk.ring");
    }
    rte_mempool_obj_iter(pool.get(), rte_pktmbuf_init, nullptr);
    return pool;
}

}  // namespace tactus::detail::dpdk
