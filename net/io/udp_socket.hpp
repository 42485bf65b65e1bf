// A game client's UDP socket. No call blocks.
#pragma once

#include <optional>
#include <system_error>

#include <tactus/core/address.hpp>
#include <tactus/core/bytes.hpp>
#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {

/// Each address family has a socket of its own, opened by the first send that needs it, so a host
/// without IPv6 is no special case. Neither is connected, so ICMP errors never reach them.
class UdpSocket {
public:
    struct Received {
        Address from;
        MutableBytes bytes;  ///< The start of the buffer that `receive` was given.
    };

    /// False if the datagram did not leave; `last_error` says why.
    bool send(const Address& to, Bytes bytes);

    /// The next datagram that has arrived, if any. One that does not fit the buffer is skipped.
    std::optional<Received> receive(MutableBytes buffer) {
        const std::optional<Received> received = receive_on(ipv4_, buffer);
        return received ? received : receive_on(ipv6_, buffer);
    }

    /// Gives up the port. The next send gets a new one.
    void close() {
        ipv4_ = {};
        ipv6_ = {};
    }

    /// The most recent failure. A later success does not clear it.
    std::error_code last_error() const { return last_error_; }

private:
    /// A map arrives a tick's worth at a time, and the game reads once a frame. It is only a wish:
    /// the system may grant less.
    static constexpr int receive_buffer_bytes = 2 << 20;

    std::optional<Received> receive_on(const Descriptor& descriptor, MutableBytes buffer);
    void note_error();

    Descriptor ipv4_;
    Descriptor ipv6_;
    std::error_code last_error_;
};

}  // namespace tactus::detail
