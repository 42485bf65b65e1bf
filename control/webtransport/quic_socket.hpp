// A UDP socket for QUIC, read and written in batches. It answers from the address that a packet
// came to, even when it is bound to all of a host's.
#pragma once

#include <memory>

#include <tactus/core/address.hpp>
#include <tactus/core/bytes.hpp>
#include <tactus/core/function_ref.hpp>

namespace tactus::detail {

struct QuicPath {
    Address local;
    Address remote;
};

/// For one thread. No call blocks.
class QuicSocket {
public:
    /// The game's largest datagram, and QUIC's header and tag. Chromium sends as much itself.
    static constexpr std::size_t max_sent_bytes = 1250;
    static constexpr std::size_t max_received_bytes = 1500;

    /// `descriptor` is a non-blocking socket that is bound to `bound`, and must outlive it.
    QuicSocket(int descriptor, const Address& bound);
    ~QuicSocket();

    /// Visits a batch of the packets that have come. False if that left none.
    bool receive(FunctionRef<void(const QuicPath&, Bytes)> visit);

    /// Room for the next packet, which `send` then queues.
    MutableBytes prepare();
    void send(const QuicPath& path, std::size_t size);

    /// What the kernel has no room for is lost, as on the way.
    void flush();

private:
    struct Batch;

    int descriptor_;
    Address bound_;
    std::unique_ptr<Batch> incoming_;
    std::unique_ptr<Batch> outgoing_;
    unsigned queued_ = 0;
};

}  // namespace tactus::detail
