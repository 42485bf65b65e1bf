// UDP over a card that is shared with the kernel. The game's datagrams come and go through a queue
// of the card, where they are read and built in place. The few that come by another way, such as
// loopback, use the shard's socket.
#pragma once

#include <tactus/core/limits.hpp>
#include <tactus/net/io/ethernet/return_paths.hpp>

namespace tactus::detail {

class SharedCardTransport final : public Transport {
public:
    struct Card {
        /// Has only datagrams for our addresses and `port`. Null if this shard has no queue.
        std::unique_ptr<NicQueue> queue;
        MacAddress mac{};
        std::uint16_t port = 0;
        bool is_zero_copy = false;
    };

    /// The paths and counters must outlive it. `socket_sends` counts what leaves by the socket.
    SharedCardTransport(Card card, std::unique_ptr<Transport> socket, ReturnPaths& paths,
                        TransportCounters& counters, Counter& socket_sends);

    std::span<const Datagram> receive() override;
    MutableBytes prepare() override;
    void send(const Address& to, std::size_t size) override;
    void flush() override;

private:
    std::span<const Datagram> receive_from_socket();
    std::span<const Datagram> receive_from_card();
    EthernetFault take(const NicPacket& frame);
    void send_by_socket(Address to, Bytes payload);

    Card card_;
    std::unique_ptr<Transport> socket_;
    ReturnPaths& paths_;
    TransportCounters& counters_;
    Counter& socket_sends_;

    /// The two take turns, so that a flood of one does not starve the other.
    bool is_sockets_turn_ = false;

    /// Asking costs a system call, so once the socket is empty it waits until the card is too.
    bool is_socket_empty_ = false;

    /// Nearly every datagram comes by the same router as the last.
    ReturnPath last_path_;
    std::uint16_t last_number_ = 0;

    std::uint8_t* prepared_ = nullptr;  ///< In the card's buffer, or else `scratch_`.
    std::size_t received_count_ = 0;
    std::array<Datagram, NicQueue::max_batch> received_{};
    std::array<std::uint8_t, max_datagram_bytes> scratch_{};
};

}  // namespace tactus::detail
