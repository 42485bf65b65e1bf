// One queue pair of a DPDK port, and the pool that it draws on.
#pragma once

#include <atomic>

#include <rte_mbuf.h>

#include <tactus/net/io/nic.hpp>

namespace tactus::detail::dpdk {

class Queue final : public NicQueue {
public:
    /// Small enough that the driver finds the Ethernet frames still in the first-level cache.
    static constexpr std::size_t send_burst = 32;

    /// The most buffers that a queue has outside the card's rings.
    static constexpr std::size_t max_outside_rings = max_batch + send_burst;

    Queue(std::uint16_t port, std::uint16_t index, rte_mempool& pool,
          const std::atomic<std::uint32_t>& link_ups);
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue() override;

    std::span<const NicPacket> receive() override;
    MutableBytes prepare() override;
    void send(MutableBytes frame, ChecksumRequest request) override;
    std::size_t flush() override;
    std::uint32_t link_ups() const override { return link_ups_; }

private:
    void take_back();

    /// Has the driver make the filled buffers ready for the card. Moves any that it refuses to the
    /// end, and returns how many come before them.
    std::size_t ready_for_offload();
    void transmit();

    std::uint16_t port_;
    std::uint16_t index_;
    rte_mempool& pool_;
    const std::atomic<std::uint32_t>& link_ups_;
    bool registered_;

    std::size_t lent_ = 0;
    bool all_plain_ = true;  ///< The lent buffers can go back to the pool without a check.
    std::array<rte_mbuf*, max_batch> incoming_{};
    std::array<NicPacket, max_batch> frames_{};

    /// The first `filled_` have Ethernet frames in them. Those from there to `taken_` are blank.
    std::array<rte_mbuf*, send_burst> outgoing_{};
    std::size_t filled_ = 0;
    std::size_t taken_ = 0;
    std::size_t warmed_ = 0;  ///< This many have been prefetched.
    std::size_t refused_ = 0;
    bool requests_checksums_ = false;  ///< One of the filled buffers does.
};

}  // namespace tactus::detail::dpdk
