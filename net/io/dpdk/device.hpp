// A DPDK device, from when it is found until it is given back.
#pragma once

#include <rte_ethdev.h>

#include <tactus/net/io/nic.hpp>

namespace tactus::detail::dpdk {

class Device {
public:
    /// Throws std::runtime_error, with advice.
    explicit Device(const NicOptions& options);
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    ~Device();

    /// Returns DPDK's error number, negated, or 0.
    int start();

    std::uint16_t port() const { return port_; }
    const rte_eth_dev_info& info() const { return info_; }
    std::string_view driver() const { return info_.driver_name; }

private:
    void release() const;

    std::uint16_t port_ = 0;
    rte_eth_dev_info info_{};
    bool is_memif_;
    bool started_ = false;
};

}  // namespace tactus::detail::dpdk
