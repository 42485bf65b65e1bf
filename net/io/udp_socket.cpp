#include <cerrno>

#include <tactus/net/io/socket_address.hpp>
#include <tactus/net/io/udp_socket.hpp>

namespace tactus::detail {
namespace {

/// Oversized datagrams that one call skips, so that a flood of them cannot stall the game's update.
constexpr int max_skipped = 256;

}  // namespace

bool UdpSocket::send(const Address& to, Bytes bytes) {
    const SocketAddress target{to};
    Descriptor& descriptor = to.is_ipv4() ? ipv4_ : ipv6_;
    if (!descriptor) {
        descriptor =
            Descriptor{socket(target.family(), SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
        setsockopt(descriptor.number(), SOL_SOCKET, SO_RCVBUF, &receive_buffer_bytes,
                   sizeof receive_buffer_bytes);
    }
    const bool sent = descriptor && sendto(descriptor.number(), bytes.data(), bytes.size(), 0,
                                           target.data(), target.size()) >= 0;
    if (!sent) {
        note_error();
    }
    return sent;
}

std::optional<UdpSocket::Received> UdpSocket::receive_on(const Descriptor& descriptor,
                                                         MutableBytes buffer) {
    for (int skipped = 0; descriptor && skipped < max_skipped; ++skipped) {
        SocketAddress from;
        iovec part{buffer.data(), buffer.size()};
        msghdr message{.msg_name = from.data(),
                       .msg_namelen = SocketAddress::capacity,
                       .msg_iov = &part,
                       .msg_iovlen = 1};
        const ssize_t size = recvmsg(descriptor.number(), &message, 0);
        if (size < 0) {
            if (errno != EAGAIN) {
                note_error();
            }
            break;
        }
        if ((message.msg_flags & MSG_TRUNC) == 0) {
            return Received{from.address(), buffer.first(size)};
        }
    }
    return std::nullopt;
}

void UdpSocket::note_error() {
    last_error_ = {errno, std::generic_category()};
}

}  // namespace tactus::detail
