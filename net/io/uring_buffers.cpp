#include <cstddef>
#include <new>
#include <numeric>
#include <system_error>

#include <sys/mman.h>

#include <tactus/net/io/uring_buffers.hpp>

namespace tactus::detail {

Pages::Pages(std::size_t size) {
    void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (start == MAP_FAILED) {
        throw std::bad_alloc();
    }
    bytes_ = {static_cast<std::uint8_t*>(start), size};
}

Pages::~Pages() {
    munmap(bytes_.data(), bytes_.size());
}

ReceiveBuffers::ReceiveBuffers(Uring& ring, LocalAddresses* local_addresses)
    : local_addresses_(local_addresses) {
    io_uring_buf_reg registration{
        .ring_addr = reinterpret_cast<std::uintptr_t>(offers_.bytes().data()),
        .ring_entries = count,
        .bgid = group,
    };
    if (const int result = io_uring_register_buf_ring(ring.native(), &registration, 0);
        result < 0) {
        throw UringUnavailable(-result);
    }
    for (std::size_t index = 0; index < count; ++index) {
        give_back(index);
    }
}

std::optional<Datagram> ReceiveBuffers::read(std::size_t index) {
    Buffer& buffer = buffers()[index];
    if ((buffer.header.flags & MSG_TRUNC) != 0) {
        return std::nullopt;
    }
    Address from = buffer.from.address();
    if (local_addresses_ != nullptr) {
        from.local = local_addresses_->number_in({buffer.rest.data(), buffer.header.controllen});
    }
    return Datagram{from, {&buffer.rest[ancillary_bytes()], buffer.header.payloadlen}};
}

void ReceiveBuffers::give_back(const Datagram& datagram) {
    give_back((datagram.bytes.data() - memory_.bytes().data()) / sizeof(Buffer));
}

void ReceiveBuffers::give_back(std::size_t index) {
    constexpr unsigned rest_offset = sizeof(io_uring_recvmsg_out) + SocketAddress::capacity;
    static_assert(offsetof(Buffer, rest) == rest_offset);
    const auto payload_offset = static_cast<unsigned>(rest_offset + ancillary_bytes());

    // The length leaves out the padding, so that the kernel flags all that is too long.
    auto* const offers = reinterpret_cast<io_uring_buf_ring*>(offers_.bytes().data());
    io_uring_buf_ring_add(offers, &buffers()[index], payload_offset + max_datagram_bytes,
                          static_cast<std::uint16_t>(index), io_uring_buf_ring_mask(count), 0);
    io_uring_buf_ring_advance(offers, 1);
}

ZeroCopyBuffers::ZeroCopyBuffers(Uring& ring) : ring_(ring), free_(count) {
    std::iota(free_.rbegin(), free_.rend(), std::uint16_t{0});
    const iovec region{memory_.bytes().data(), memory_.bytes().size()};
    if (const int result = io_uring_register_buffers(ring.native(), &region, 1); result < 0) {
        const std::string reason =
            result == -ENOMEM ? locked_memory_advice() : std::generic_category().message(-result);
        throw std::runtime_error("zero-copy sending cannot lock its " +
                                 std::to_string(region.iov_len / 1024) + " KiB: " + reason);
    }
}

ZeroCopyBuffers::~ZeroCopyBuffers() {
    io_uring_unregister_buffers(ring_.native());
}

}  // namespace tactus::detail
