#include <algorithm>
#include <utility>

#include <rte_ethdev.h>

#include <tactus/net/io/dpdk/offload.hpp>
#include <tactus/net/io/dpdk/queue.hpp>

namespace tactus::detail::dpdk {

namespace {

constexpr std::size_t send_lookahead = 3;

/// A cache line that was fetched only to be read must be asked for again when it is written.
void prefetch_to_write(const std::uint8_t* start, std::size_t bytes) {
    for (std::size_t offset = 0; offset < bytes; offset += RTE_CACHE_LINE_SIZE) {
        __builtin_prefetch(start + offset, 1);
        asm volatile("");  // Or g++ drops the loop, as having no effect.
    }
}

}  // namespace

static_assert(NicQueue::buffer_bytes <= RTE_MBUF_DEFAULT_DATAROOM);

// A thread that DPDK knows has a cache in each pool. Past its limit of threads, one goes without.
Queue::Queue(std::uint16_t port, std::uint16_t index, rte_mempool& pool,
             const std::atomic<std::uint32_t>& link_ups)
    : port_(port),
      index_(index),
      pool_(pool),
      link_ups_(link_ups),
      registered_(rte_lcore_id() == LCORE_ID_ANY && rte_thread_register() == 0) {}

Queue::~Queue() {
    take_back();
    rte_pktmbuf_free_bulk(outgoing_.data(), static_cast<unsigned>(taken_));
    if (registered_) {
        rte_mempool_cache_flush(nullptr, &pool_);
        rte_thread_unregister();
    }
}

void Queue::take_back() {
    const auto count = static_cast<unsigned>(std::exchange(lent_, 0));
    if (std::exchange(all_plain_, true)) {
        rte_mempool_put_bulk(&pool_, reinterpret_cast<void**>(incoming_.data()), count);
    } else {
        rte_pktmbuf_free_bulk(incoming_.data(), count);
    }
}

std::span<const NicPacket> Queue::receive() {
    take_back();
    lent_ = rte_eth_rx_burst(port_, index_, incoming_.data(), max_batch);
    for (std::size_t index = 0; index < lent_; ++index) {
        rte_mbuf& buffer = *incoming_[index];
        // An Ethernet frame in parts that do not fit one buffer stays cut short, and is refused.
        if (buffer.nb_segs > 1) [[unlikely]] {
            rte_pktmbuf_linearize(&buffer);
        }
        auto* bytes = rte_pktmbuf_mtod(&buffer, std::uint8_t*);
        // An input is two cache lines, decrypted in place. All are asked for before any is read.
        prefetch_to_write(bytes, std::size_t{2} * RTE_CACHE_LINE_SIZE);
        all_plain_ &= buffer.nb_segs == 1 && buffer.pool == &pool_ && RTE_MBUF_DIRECT(&buffer);

        const std::uint64_t flags = buffer.ol_flags;
        NicPacket& frame = frames_[index];
        frame.bytes = {bytes, buffer.data_len};
        frame.verified = (flags & RTE_MBUF_F_RX_L4_CKSUM_MASK) == RTE_MBUF_F_RX_L4_CKSUM_GOOD &&
                         (flags & RTE_MBUF_F_RX_IP_CKSUM_MASK) != RTE_MBUF_F_RX_IP_CKSUM_BAD;
        frame.stripped_vlan =
            (flags & RTE_MBUF_F_RX_VLAN_STRIPPED) != 0 ? buffer.vlan_tci & 0x0fff : 0;
    }
    return {frames_.data(), lent_};
}

MutableBytes Queue::prepare() {
    if (filled_ == taken_) {
        // The pool gives all or nothing, and its last few buffers are worth having.
        for (const std::size_t count : {send_burst - taken_, std::size_t{1}}) {
            if (rte_pktmbuf_alloc_bulk(&pool_, &outgoing_[taken_], static_cast<unsigned>(count)) ==
                0) {
                taken_ += count;
                break;
            }
        }
        if (filled_ == taken_) {
            // Most drivers give sent buffers back only when they are given more to send.
            rte_eth_tx_done_cleanup(port_, index_, 0);
            return {};
        }
    }
    return {rte_pktmbuf_mtod(outgoing_[filled_], std::uint8_t*), buffer_bytes};
}

void Queue::send(MutableBytes frame, ChecksumRequest request) {
    rte_mbuf& buffer = *outgoing_[filled_++];
    buffer.data_off =
        static_cast<std::uint16_t>(frame.data() - static_cast<std::uint8_t*>(buffer.buf_addr));
    buffer.data_len = static_cast<std::uint16_t>(frame.size());
    buffer.pkt_len = buffer.data_len;
    if (request.ip_bytes != 0) {
        request_checksums(buffer, request);
        requests_checksums_ = true;
    }
    // Buffers come back from the card cold. The next Ethernet frames will lie at much the same
    // offset as this one.
    const std::size_t end = std::min(filled_ + send_lookahead, taken_);
    for (; warmed_ < end; ++warmed_) {
        const auto* start = static_cast<std::uint8_t*>(outgoing_[warmed_]->buf_addr);
        prefetch_to_write(start + buffer.data_off, frame.size());
    }
    if (filled_ == send_burst) {
        transmit();
    }
}

std::size_t Queue::ready_for_offload() {
    std::size_t end = filled_;
    for (std::size_t ready = 0; ready < end;) {
        ready += rte_eth_tx_prepare(port_, index_, &outgoing_[ready],
                                    static_cast<std::uint16_t>(end - ready));
        if (ready < end) {
            std::rotate(&outgoing_[ready], &outgoing_[ready] + 1, outgoing_.data() + end);
            --end;
        }
    }
    return end;
}

void Queue::transmit() {
    const std::size_t ready =
        std::exchange(requests_checksums_, false) ? ready_for_offload() : filled_;
    // A driver may take fewer than it has room for, so the ring is full only when it takes none.
    std::size_t sent = 0;
    for (std::size_t count = 1; sent < ready && count > 0; sent += count) {
        count = rte_eth_tx_burst(port_, index_, &outgoing_[sent],
                                 static_cast<std::uint16_t>(ready - sent));
    }
    // A late snapshot is worth less than the next one, so nothing waits for room.
    rte_pktmbuf_free_bulk(outgoing_.data() + sent, static_cast<unsigned>(filled_ - sent));
    refused_ += filled_ - sent;
    std::shift_left(outgoing_.begin(), outgoing_.begin() + taken_, static_cast<int>(filled_));
    warmed_ -= filled_;
    taken_ -= std::exchange(filled_, 0);
}

std::size_t Queue::flush() {
    transmit();
    return std::exchange(refused_, 0);
}

}  // namespace tactus::detail::dpdk
