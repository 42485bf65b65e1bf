#include <cerrno>
#include <utility>

#include <sys/socket.h>

#include <tactus/net/io/xdp/queue.hpp>

namespace tactus::detail::xdp {

static_assert(NicQueue::buffer_bytes <= Socket::frame_bytes);

// Each ring has room for every buffer that could be put in it, so no reservation below can fail.

Queue::Queue(std::vector<Socket*> sockets)
    : sockets_(std::move(sockets)),
      sender_(*sockets_.front()),
      copies_(!sender_.is_zero_copy()),
      blank_(sender_.received.size) {
    for (std::size_t index = 0; index < blank_.size(); ++index) {
        blank_[index] = (blank_.size() + index) * Socket::frame_bytes;
    }
}

void Queue::take_back() {
    Socket& socket = *sockets_[turn_];
    std::uint32_t first = 0;
    xsk_ring_prod__reserve(&socket.fill, lent_, &first);
    for (std::uint32_t index = 0; index < lent_; ++index) {
        const std::uint64_t offset = socket.offset_of(frames_[index].bytes.data());
        *xsk_ring_prod__fill_addr(&socket.fill, first + index) =
            offset - offset % Socket::frame_bytes;
    }
    xsk_ring_prod__submit(&socket.fill, std::exchange(lent_, 0));
}

std::span<const NicPacket> Queue::receive() {
    if (lent_ > 0) {
        take_back();
    }
    for (std::size_t tried = 0; tried < sockets_.size() && lent_ == 0; ++tried) {
        turn_ = (turn_ + 1) % sockets_.size();
        Socket& socket = *sockets_[turn_];
        std::uint32_t first = 0;
        lent_ = xsk_ring_cons__peek(&socket.received, max_batch, &first);
        for (std::uint32_t index = 0; index < lent_; ++index) {
            const xdp_desc& entry = *xsk_ring_cons__rx_desc(&socket.received, first + index);
            frames_[index].bytes = {socket.at(entry.addr), entry.len};
            // An input is two cache lines, decrypted in place.
            __builtin_prefetch(socket.at(entry.addr), 1);
            __builtin_prefetch(socket.at(entry.addr + 64), 1);
        }
        if (lent_ > 0) {
            xsk_ring_cons__release(&socket.received, lent_);
        } else if (xsk_ring_prod__needs_wakeup(&socket.fill) != 0) {
            // A driver that ran out of buffers waits to be told that there are more.
            recvfrom(socket.descriptor(), nullptr, 0, MSG_DONTWAIT, nullptr, nullptr);
        }
    }
    return {frames_.data(), lent_};
}

MutableBytes Queue::prepare() {
    if (blank_.empty()) {
        collect_sent();
    }
    return blank_.empty() ? MutableBytes{} : MutableBytes{sender_.at(blank_.back()), buffer_bytes};
}

void Queue::send(MutableBytes frame, ChecksumRequest /*request*/) {
    blank_.pop_back();
    std::uint32_t place = 0;
    xsk_ring_prod__reserve(&sender_.outgoing, 1, &place);
    *xsk_ring_prod__tx_desc(&sender_.outgoing, place) = {sender_.offset_of(frame.data()),
                                                         static_cast<__u32>(frame.size())};
    if (++filled_ == send_burst) {
        transmit();
    }
}

void Queue::transmit() {
    xsk_ring_prod__submit(&sender_.outgoing, std::exchange(filled_, 0));
    const std::uint32_t size = sender_.outgoing.size;
    if (const std::uint32_t unsent = size - xsk_prod_nb_free(&sender_.outgoing, size); unsent > 0) {
        if (copies_) {
            send_by_copying(unsent);
        } else if (xsk_ring_prod__needs_wakeup(&sender_.outgoing) != 0) {
            wake_kernel();
        }
    }
    collect_sent();
}

// The kernel sends only during the call. It stops with EBUSY after an Ethernet frame that the card
// drops, and with EAGAIN after a burst or when the card is full. What is left waits for the next
// flush.
void Queue::send_by_copying(std::uint32_t count) {
    while (count > 0) {
        const int error = wake_kernel();
        if (error == EBUSY) {
            ++refused_;
            --count;
        } else {
            count = error == EAGAIN ? count - std::min(count, send_burst) : 0;
        }
    }
}

int Queue::wake_kernel() {
    return sendto(sender_.descriptor(), nullptr, 0, MSG_DONTWAIT, nullptr, 0) < 0 ? errno : 0;
}

void Queue::collect_sent() {
    std::uint32_t first = 0;
    const std::uint32_t count =
        xsk_ring_cons__peek(&sender_.completed, sender_.completed.size, &first);
    for (std::uint32_t index = 0; index < count; ++index) {
        const std::uint64_t offset = *xsk_ring_cons__comp_addr(&sender_.completed, first + index);
        blank_.push_back(offset - offset % Socket::frame_bytes);
    }
    xsk_ring_cons__release(&sender_.completed, count);
}

std::size_t Queue::flush() {
    transmit();
    return std::exchange(refused_, 0);
}

}  // namespace tactus::detail::xdp
