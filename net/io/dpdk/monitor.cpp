#include <condition_variable>
#include <numeric>

#include <tactus/net/io/dpdk/monitor.hpp>

namespace tactus::detail::dpdk {
namespace {

constexpr std::chrono::milliseconds link_poll_interval{250};

}  // namespace

Monitor::Monitor(const Device& device)
    : device_(device), watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

NicStatus Monitor::status() {
    const std::scoped_lock lock(mutex_);
    read_link();
    // If the card does not answer, the counts stay as they were.
    if (rte_eth_stats counts{}; rte_eth_stats_get(device_.port(), &counts) == 0) {
        status_.missed = counts.imissed;
        status_.starved = counts.rx_nombuf;
        // What other drivers put there is either no drop at a full ring, or is counted already.
        if (device_.driver() == "net_ixgbe") {
            status_.missed = std::accumulate(std::begin(counts.q_errors), std::end(counts.q_errors),
                                             status_.missed);
        }
    }
    return status_;
}

void Monitor::read_link() {
    rte_eth_link link{};
    const int result = rte_eth_link_get_nowait(device_.port(), &link);
    // A driver that cannot tell has no link to lose.
    const bool is_up = result == -ENOTSUP || (result == 0 && link.link_status == RTE_ETH_LINK_UP);
    if (is_up && !status_.link_up) {
        ++link_ups_;
    }
    status_.link_up = is_up;
}

void Monitor::watch(const std::stop_token& stop) {
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        read_link();
        stopped.wait_for(lock, stop, link_poll_interval, [] { return false; });
    }
}

}  // namespace tactus::detail::dpdk
