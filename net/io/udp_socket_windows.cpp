// A client's socket on Winsock. A socket's handle has 32 significant bits, so a Descriptor holds
// it.
#include <tactus/net/io/socket_address.hpp>
#include <tactus/net/io/udp_socket.hpp>

namespace tactus::detail {
namespace {

/// Datagrams that one call skips, so that a flood of them cannot stall the game's update.
constexpr int most_skipped = 256;

SOCKET handle_of(const Descriptor& descriptor) {
    return static_cast<SOCKET>(descriptor.number());
}

Descriptor open_socket(int family, int buffer_bytes) {
    static const bool has_started = [] {
        WSADATA details;
        return WSAStartup(MAKEWORD(2, 2), &details) == 0;
    }();
    Descriptor made(has_started ? static_cast<int>(socket(family, SOCK_DGRAM, IPPROTO_UDP)) : -1);
    u_long never_blocks = 1;
    if (!made || ioctlsocket(handle_of(made), static_cast<long>(FIONBIO), &never_blocks) != 0) {
        return {};
    }
    setsockopt(handle_of(made), SOL_SOCKET, SO_RCVBUF, reinterpret_cast<const char*>(&buffer_bytes),
               sizeof buffer_bytes);
    return made;
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    const Descriptor old(std::exchange(number_, std::exchange(other.number_, -1)));
    return *this;
}

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        closesocket(handle_of(*this));
    }
}

bool UdpSocket::send(const Address& to, Bytes bytes) {
    const SocketAddress target{to};
    Descriptor& descriptor = to.is_ipv4() ? ipv4_ : ipv6_;
    if (!descriptor) {
        descriptor = open_socket(target.family(), receive_buffer_bytes);
    }
    if (descriptor &&
        sendto(handle_of(descriptor), reinterpret_cast<const char*>(bytes.data()),
               static_cast<int>(bytes.size()), 0, target.data(), target.size()) >= 0) {
        return true;
    }
    note_error();
    return false;
}

std::optional<UdpSocket::Received> UdpSocket::receive_on(const Descriptor& descriptor,
                                                         MutableBytes buffer) {
    for (int skipped = 0; descriptor && skipped < most_skipped; ++skipped) {
        SocketAddress from;
        socklen_t from_size = SocketAddress::capacity;
        const int size = recvfrom(handle_of(descriptor), reinterpret_cast<char*>(buffer.data()),
                                  static_cast<int>(buffer.size()), 0, from.data(), &from_size);
        if (size >= 0) {
            return Received{from.address(), buffer.first(size)};
        }
        const int error = WSAGetLastError();
        if (error == WSAEWOULDBLOCK) {
            break;
        }
        // Windows tells even an unconnected socket when an earlier datagram met a closed port.
        if (error != WSAEMSGSIZE && error != WSAECONNRESET) {
            note_error();
            break;
        }
    }
    return std::nullopt;
}

void UdpSocket::note_error() {
    last_error_ = {WSAGetLastError(), std::system_category()};
}

}  // namespace tactus::detail
