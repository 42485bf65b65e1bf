// A shard's share of the card. It reads one or more sockets in turn, and sends on the first.
#pragma once

#include <tactus/net/io/xdp/socket.hpp>

namespace tactus::detail::xdp {

class Queue final : public NicQueue {
public:
    /// Where it copies, the kernel sends this many Ethernet frames for each system call.
    static constexpr std::uint32_t send_burst = 32;

    /// The sockets must outlive it.
    explicit Queue(std::vector<Socket*> sockets);

    std::span<const NicPacket> receive() override;
    MutableBytes prepare() override;
    void send(MutableBytes frame, ChecksumRequest request) override;
    std::size_t flush() override;

private:
    void take_back();
    void transmit();
    void collect_sent();
    void send_by_copying(std::uint32_t count);

    /// Returns an errno, or 0.
    int wake_kernel();

    std::vector<Socket*> sockets_;
    Socket& sender_;
    bool copies_;

    std::size_t turn_ = 0;  ///< The socket that was read last, whose buffers are lent.
    std::uint32_t lent_ = 0;
    std::array<NicPacket, max_batch> frames_{};

    /// The offsets of the send buffers that are ours. The last is the prepared one.
    std::vector<std::uint64_t> blank_;
    std::uint32_t filled_ = 0;  ///< In the send ring, but not yet shown to the kernel.
    std::size_t refused_ = 0;
};

}  // namespace tactus::detail::xdp
