#include <cerrno>

#include <tactus/control/webtransport/quic_socket.hpp>
#include <tactus/net/io/socket_address.hpp>

namespace tactus::detail {
namespace {

constexpr unsigned quic_batch_size = 64;

/// The address that the packet was sent to, if the kernel said.
Address arrived_at(msghdr& message, Address bound) {
    const cmsghdr* note = CMSG_FIRSTHDR(&message);
    if (note != nullptr && note->cmsg_level == IPPROTO_IP && note->cmsg_type == IP_PKTINFO) {
        std::memcpy(&bound.ip[12], CMSG_DATA(note) + offsetof(in_pktinfo, ipi_addr), 4);
    } else if (note != nullptr && note->cmsg_level == IPPROTO_IPV6) {
        std::memcpy(bound.ip.data(), CMSG_DATA(note) + offsetof(in6_pktinfo, ipi6_addr), 16);
    }
    return bound;
}

template <class Info>
void attach_note(msghdr& message, int level, int type, const Info& info) {
    auto* note = static_cast<cmsghdr*>(message.msg_control);
    note->cmsg_len = CMSG_LEN(sizeof info);
    note->cmsg_level = level;
    note->cmsg_type = type;
    store(CMSG_DATA(note), info);
    message.msg_controllen = CMSG_SPACE(sizeof info);
}

void send_from(msghdr& message, const Address& local) {
    if (local.is_ipv4()) {
        attach_note(message, IPPROTO_IP, IP_PKTINFO,
                    in_pktinfo{.ipi_spec_dst = load<in_addr>(&local.ip[12])});
    } else {
        attach_note(message, IPPROTO_IPV6, IPV6_PKTINFO,
                    in6_pktinfo{.ipi6_addr = load<in6_addr>(local.ip.data())});
    }
}

}  // namespace

struct QuicSocket::Batch {
    struct Packet {
        alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(in6_pktinfo))> note{};
        SocketAddress peer;
        iovec part{};
        std::array<std::uint8_t, max_received_bytes> bytes{};
    };

    /// Points a message at the whole of its packet's room.
    msghdr& reset(unsigned index) {
        Packet& packet = packets[index];
        packet.part = {packet.bytes.data(), packet.bytes.size()};
        return messages[index].msg_hdr = {.msg_name = packet.peer.data(),
                                          .msg_namelen = SocketAddress::capacity,
                                          .msg_iov = &packet.part,
                                          .msg_iovlen = 1,
                                          .msg_control = packet.note.data(),
                                          .msg_controllen = packet.note.size()};
    }

    std::array<Packet, quic_batch_size> packets{};
    std::array<mmsghdr, quic_batch_size> messages{};
};

QuicSocket::QuicSocket(int descriptor, const Address& bound)
    : descriptor_(descriptor),
      bound_(bound),
      incoming_(std::make_unique<Batch>()),
      outgoing_(std::make_unique<Batch>()) {
    if (const int on = 1; bound.is_wildcard()) {
        setsockopt(descriptor, bound.is_ipv4() ? IPPROTO_IP : IPPROTO_IPV6,
                   bound.is_ipv4() ? IP_PKTINFO : IPV6_RECVPKTINFO, &on, sizeof on);
    }
    for (unsigned index = 0; index < quic_batch_size; ++index) {
        incoming_->reset(index);
    }
}

QuicSocket::~QuicSocket() = default;

bool QuicSocket::receive(FunctionRef<void(const QuicPath&, Bytes)> visit) {
    const int count =
        recvmmsg(descriptor_, incoming_->messages.data(), quic_batch_size, MSG_DONTWAIT, nullptr);
    for (int index = 0; index < count; ++index) {
        mmsghdr& message = incoming_->messages[index];
        const Batch::Packet& packet = incoming_->packets[index];
        const bool is_whole = (message.msg_hdr.msg_flags & MSG_TRUNC) == 0;
        const QuicPath path{arrived_at(message.msg_hdr, bound_), packet.peer.address()};
        incoming_->reset(index);
        if (is_whole && message.msg_len > 0) {
            visit(path, Bytes(packet.bytes).first(message.msg_len));
        }
    }
    return count == quic_batch_size;
}

MutableBytes QuicSocket::prepare() {
    return MutableBytes(outgoing_->packets[queued_].bytes).first(max_sent_bytes);
}

void QuicSocket::send(const QuicPath& path, std::size_t size) {
    msghdr& message = outgoing_->reset(queued_);
    Batch::Packet& packet = outgoing_->packets[queued_];
    packet.peer = SocketAddress(path.remote);
    packet.part.iov_len = size;
    message.msg_namelen = packet.peer.size();
    message.msg_controllen = 0;
    if (bound_.is_wildcard()) {
        send_from(message, path.local);
    }
    if (++queued_ == quic_batch_size) {
        flush();
    }
}

void QuicSocket::flush() {
    for (unsigned done = 0; done < queued_;) {
        const int count =
            sendmmsg(descriptor_, &outgoing_->messages[done], queued_ - done, MSG_DONTWAIT);
        // Any other error is about the first packet's address, and the rest may still go.
        if (count < 0 && errno == EAGAIN) {
            break;
        }
        done += std::max(count, 1);
    }
    queued_ = 0;
}

}  // namespace tactus::detail
