// The link and the counters of a started port.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include <tactus/net/io/dpdk/device.hpp>

namespace tactus::detail::dpdk {

/// Asking a card for its link may block, and not every card has an interrupt for it. So a thread
/// asks, and shards read what it found. The device must outlive it.
class Monitor {
public:
    explicit Monitor(const Device& device);

    /// Any thread may call it. May block.
    NicStatus status();

    const std::atomic<std::uint32_t>& link_ups() const { return link_ups_; }

private:
    void read_link();
    void watch(const std::stop_token& stop);

    const Device& device_;
    std::mutex mutex_;  ///< Drivers take one such call at a time. It guards `status_` too.
    NicStatus status_;
    std::atomic<std::uint32_t> link_ups_{0};
    std::jthread watcher_;
};

}  // namespace tactus::detail::dpdk
