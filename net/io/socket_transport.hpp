// The back end that works on every Linux host: recvmmsg and sendmmsg.
#pragma once

#include <array>
#include <vector>

#include <tactus/net/io/local_addresses.hpp>
#include <tactus/net/io/send_batch.hpp>
#include <tactus/net/io/transport.hpp>

namespace tactus::detail {

class SocketTransport final : public Transport {
public:
    /// `local_addresses` is null for a socket that is bound to one address.
    SocketTransport(int descriptor, TransportCounters& counters, LocalAddresses* local_addresses);
    SocketTransport(const SocketTransport&) = delete;
    SocketTransport& operator=(const SocketTransport&) = delete;

    std::span<const Datagram> receive() override;
    MutableBytes prepare() override { return batch_.next_buffer(); }
    void send(const Address& to, std::size_t size) override;
    void flush() override;

private:
    /// Enough for a usual wake. Only as many buffers as there are datagrams are touched.
    static constexpr std::size_t receive_capacity = 128;

    struct alignas(64) ReceiveBuffer {
        iovec part;
        SocketAddress from;
        std::array<std::uint8_t, max_datagram_bytes> bytes;
    };

    std::span<const Datagram> read_socket();
    std::uint16_t take_local_address(int index);

    int descriptor_;
    TransportCounters& counters_;

    // The two lists are empty without it.
    LocalAddresses* local_addresses_;
    std::vector<PacketInfo> incoming_info_;
    std::vector<PacketInfo> outgoing_info_;

    /// The last read left the socket empty, so the call that ends a wake's loop need not ask.
    bool drained_ = false;
    std::array<mmsghdr, receive_capacity> incoming_{};
    std::array<Datagram, receive_capacity> received_{};
    std::array<ReceiveBuffer, receive_capacity> buffers_{};

    std::array<mmsghdr, SendBatch::capacity> outgoing_{};
    std::array<iovec, SendBatch::capacity> outgoing_parts_{};
    SendBatch batch_;
};

}  // namespace tactus::detail
