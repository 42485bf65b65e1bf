// Connects a Client to a real UDP socket.
#pragma once

#include <tactus/client/client.hpp>
#include <tactus/net/io/udp_socket.hpp>

namespace tactus::detail {

class SocketSink final : public DatagramSink {
public:
    MutableBytes prepare() override { return buffer; }

    /// A datagram that cannot be sent is one more lost datagram.
    void send(const Address& to, std::size_t size) override {
        socket_.send(to, Bytes(buffer).first(size));
    }

    /// Hands the client what has arrived, then updates it. A flood cannot stall the update.
    void pump(Client& client, Instant now) {
        for (int count = 0; count < max_packets_per_pump; ++count) {
            const std::optional<UdpSocket::Received> received = socket_.receive(buffer);
            if (!received) {
                break;
            }
            client.receive(received->bytes, now);
        }
        client.update(*this, now);
    }

    UdpSocket& socket() { return socket_; }

private:
    static constexpr int max_packets_per_pump = 1024;

    UdpSocket socket_;

    /// Nothing stays in it between calls, so the clients of a thread share one that is in cache.
    static inline thread_local std::array<std::uint8_t, max_datagram_bytes> buffer{};
};

}  // namespace tactus::detail
