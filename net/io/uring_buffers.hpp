// The memory that an io_uring transport shares with the kernel, and who owns each part when.
#pragma once

#include <optional>
#include <vector>

#include <tactus/core/limits.hpp>
#include <tactus/net/io/local_addresses.hpp>
#include <tactus/net/io/transport.hpp>
#include <tactus/net/io/uring.hpp>

namespace tactus::detail {

/// Zeroed memory that bypasses the allocator. If the kernel still holds a page when this is
/// destroyed, nothing else in the process can be given that page.
class Pages {
public:
    explicit Pages(std::size_t size);
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages();

    MutableBytes bytes() const { return bytes_; }

private:
    MutableBytes bytes_;
};

/// The buffers that a multishot receive fills. Each is the kernel's until a completion names it,
/// and again after `give_back`.
class ReceiveBuffers {
public:
    /// The kernel takes them in rotation, so a small number stays in the cache better. When they
    /// run out, datagrams wait in the socket.
    static constexpr unsigned count = 128;
    static constexpr std::uint16_t group = 0;

    /// `local_addresses` may be null. Throws UringUnavailable.
    ReceiveBuffers(Uring& ring, LocalAddresses* local_addresses);

    /// The room that a receive request must ask for between the address and the payload.
    std::size_t ancillary_bytes() const {
        return local_addresses_ != nullptr ? PacketInfo::capacity : 0;
    }

    /// The datagram in a filled buffer, unless it was oversized.
    std::optional<Datagram> read(std::size_t index);

    void give_back(const Datagram& datagram);
    void give_back(std::size_t index);

private:
    /// The layout that the kernel writes.
    struct alignas(64) Buffer {
        io_uring_recvmsg_out header;
        SocketAddress from;
        /// `ancillary_bytes()` of ancillary data, and then the payload.
        std::array<std::uint8_t, PacketInfo::capacity + max_datagram_bytes> rest;
    };

    Buffer* buffers() const { return reinterpret_cast<Buffer*>(memory_.bytes().data()); }

    LocalAddresses* local_addresses_;
    Pages offers_{count * sizeof(io_uring_buf)};
    Pages memory_{count * sizeof(Buffer)};
};

/// Registered memory that the network card reads directly. A buffer is the kernel's from `take`
/// until the kernel's notification, even if the send fails.
class ZeroCopyBuffers {
public:
    /// Several wakes of sends, in 640 KiB of locked memory. When they run out, sends are copied.
    static constexpr unsigned count = 512;

    struct alignas(64) Buffer {
        std::array<std::uint8_t, max_datagram_bytes> payload;
        SocketAddress to;
        bool sent;  ///< False if the kernel refused it.
    };

    /// Throws std::runtime_error if the memory cannot be locked.
    explicit ZeroCopyBuffers(Uring& ring);
    ~ZeroCopyBuffers();

    bool exhausted() const { return free_.empty(); }

    /// The free buffer that was used last, and so is the likeliest to be in the cache.
    unsigned next() const { return free_.back(); }

    void take_next() { free_.pop_back(); }
    void give_back(unsigned index) { free_.push_back(static_cast<std::uint16_t>(index)); }

    Buffer& operator[](unsigned index) {
        return reinterpret_cast<Buffer*>(memory_.bytes().data())[index];
    }

private:
    Uring& ring_;
    Pages memory_{count * sizeof(Buffer)};
    std::vector<std::uint16_t> free_;
};

}  // namespace tactus::detail
