// The io_uring back end: one standing receive request, and sends in batches.
#pragma once

#include <optional>
#include <vector>

#include <tactus/net/io/make_transport.hpp>
#include <tactus/net/io/send_batch.hpp>
#include <tactus/net/io/uring_buffers.hpp>

namespace tactus::detail {

class UringTransport final : public Transport {
public:
    /// `local_addresses` is null for a socket that is bound to one address. Throws
    /// UringUnavailable.
    UringTransport(int descriptor, TransportCounters& counters, LocalAddresses* local_addresses);
    ~UringTransport() override;

    /// Call it once, before any send. If it throws, the transport goes on with copied sends.
    void start_zero_copy(ZeroCopy mode);

    std::span<const Datagram> receive() override;
    MutableBytes prepare() override;
    void send(const Address& to, std::size_t size) override;
    void flush() override;

private:
    /// What a send needs in order to name its source address. The kernel reads it as it takes the
    /// request.
    struct SourcedMessage {
        msghdr header;
        iovec part;
        PacketInfo info;
    };

    void collect();
    void start_receiving();
    void stop_receiving();

    void queue_copied(io_uring_sqe& request, const Address& to, std::size_t size);
    void queue_zero_copy(io_uring_sqe& request, const Address& to, std::size_t size);
    const msghdr* make_message(std::size_t index, SocketAddress& to, std::uint16_t local,
                               MutableBytes bytes);

    int handle_completions();
    void handle_receive(const io_uring_cqe& completion);
    void handle_zero_copy(const io_uring_cqe& completion);
    void give_up_zero_copy_if_automatic();

    TransportCounters& counters_;
    Uring ring_;

    LocalAddresses* local_addresses_;
    /// One for each zero-copy buffer, then one for each place in the batch. None without
    /// `local_addresses_`.
    std::vector<SourcedMessage> messages_;

    ReceiveBuffers receive_buffers_;
    msghdr receive_layout_{.msg_namelen = SocketAddress::capacity,
                           .msg_controllen = receive_buffers_.ancillary_bytes()};
    bool receiving_ = false;

    /// The socket was empty at the last look, so the call that ends a wake's loop need not ask.
    bool drained_ = false;

    /// Sending can complete receives too. They gather in `arrived_`, while the caller reads
    /// `lent_`.
    std::vector<Datagram> arrived_;
    std::vector<Datagram> lent_;

    ZeroCopy zero_copy_ = ZeroCopy::off;
    std::optional<ZeroCopyBuffers> zero_copy_buffers_;
    bool prepared_zero_copy_ = false;
    SendBatch batch_;
};

}  // namespace tactus::detail
