#include <algorithm>
#include <utility>

#include <tactus/net/io/socket_transport.hpp>

namespace tactus::detail {
namespace {

/// A read may bring nothing but oversized datagrams. This many reads in one call get past a flood
/// of them, and still return to the shard.
constexpr int max_reads = 16;

}  // namespace

SocketTransport::SocketTransport(int descriptor, TransportCounters& counters,
                                 LocalAddresses* local_addresses)
    : descriptor_(descriptor),
      counters_(counters),
      local_addresses_(local_addresses),
      incoming_info_(local_addresses != nullptr ? receive_capacity : 0),
      outgoing_info_(local_addresses != nullptr ? SendBatch::capacity : 0) {
    for (std::size_t index = 0; index < receive_capacity; ++index) {
        ReceiveBuffer& buffer = buffers_[index];
        buffer.part = {buffer.bytes.data(), buffer.bytes.size()};
        incoming_[index].msg_hdr = {.msg_name = buffer.from.data(),
                                    .msg_namelen = SocketAddress::capacity,
                                    .msg_iov = &buffer.part,
                                    .msg_iovlen = 1};
        if (local_addresses_ != nullptr) {
            incoming_[index].msg_hdr.msg_control = &incoming_info_[index];
            incoming_[index].msg_hdr.msg_controllen = PacketInfo::capacity;
        }
    }
}

std::span<const Datagram> SocketTransport::receive() {
    for (int reads = 0; reads < max_reads && !drained_; ++reads) {
        if (const std::span<const Datagram> batch = read_socket(); !batch.empty()) {
            return batch;
        }
    }
    drained_ = false;
    return {};
}

// The kernel overwrites `msg_namelen`, but with the same length every time for a given socket.
std::span<const Datagram> SocketTransport::read_socket() {
    const int count =
        recvmmsg(descriptor_, incoming_.data(), receive_capacity, MSG_DONTWAIT, nullptr);
    drained_ = std::cmp_less(count, receive_capacity);

    std::size_t kept = 0;
    for (int index = 0; index < count; ++index) {
        const mmsghdr& message = incoming_[index];
        ReceiveBuffer& buffer = buffers_[index];
        const std::uint16_t local = local_addresses_ != nullptr ? take_local_address(index) : 0;
        if ((message.msg_hdr.msg_flags & MSG_TRUNC) != 0) {
            counters_.oversized.add();
        } else {
            received_[kept] = {buffer.from.address(), {buffer.bytes.data(), message.msg_len}};
            received_[kept++].from.local = local;
        }
    }
    return {received_.data(), kept};
}

std::uint16_t SocketTransport::take_local_address(int index) {
    const std::size_t size =
        std::exchange(incoming_[index].msg_hdr.msg_controllen, PacketInfo::capacity);
    return local_addresses_->number_in(Bytes(incoming_info_[index].bytes).first(size));
}

void SocketTransport::send(const Address& to, std::size_t size) {
    const std::size_t index = batch_.size();
    SendBatch::Entry& entry = batch_.add(to, size);
    outgoing_parts_[index] = {entry.bytes.data(), entry.bytes.size()};
    outgoing_[index].msg_hdr = {.msg_name = entry.to.data(),
                                .msg_namelen = entry.to.size(),
                                .msg_iov = &outgoing_parts_[index],
                                .msg_iovlen = 1};
    if (to.local != 0) {
        local_addresses_->set_source(to.local, outgoing_[index].msg_hdr, outgoing_info_[index]);
    }
    if (batch_.full()) {
        flush();
    }
}

void SocketTransport::flush() {
    drained_ = false;
    const auto count = static_cast<unsigned>(batch_.size());
    for (unsigned next = 0; next < count;) {
        const int sent = sendmmsg(descriptor_, &outgoing_[next], count - next, MSG_DONTWAIT);
        next += std::max(sent, 0);
        // The kernel stops at a message that it refuses. Those behind it still get their turn.
        if (next < count) {
            counters_.send_failures.add();
            ++next;
        }
    }
    batch_.clear();
}

}  // namespace tactus::detail
