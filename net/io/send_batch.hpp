// Datagrams that wait for the system call which copies them all into the kernel.
#pragma once

#include <array>
#include <span>

#include <tactus/core/assert.hpp>
#include <tactus/core/bytes.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/net/io/socket_address.hpp>

namespace tactus::detail {

/// The datagrams lie end to end, and every batch starts at the same place, so few cache lines are
/// in use.
class SendBatch {
public:
    /// Twice the snapshots of a full match, so that most wakes send with one system call.
    static constexpr std::size_t capacity = 128;

    struct Entry {
        SocketAddress to;
        MutableBytes bytes;
    };

    /// Where to build the next datagram. In a full batch this is scratch memory.
    MutableBytes next_buffer() { return MutableBytes{memory_}.subspan(used_, max_datagram_bytes); }

    /// Keeps the first `size` bytes of `next_buffer()`. The entry stays in place until `clear`.
    Entry& add(const Address& to, std::size_t size) {
        require(!full() && size <= max_datagram_bytes, "a datagram fits its batch");
        Entry& entry = entries_[count_++];
        entry = {SocketAddress{to}, next_buffer().first(size)};
        used_ += size;
        return entry;
    }

    void clear() {
        count_ = 0;
        used_ = 0;
    }

    std::size_t size() const { return count_; }
    bool full() const { return count_ == capacity; }

private:
    std::size_t count_ = 0;
    std::size_t used_ = 0;
    std::array<Entry, capacity> entries_;
    std::array<std::uint8_t, (capacity + 1) * max_datagram_bytes> memory_{};
};

}  // namespace tactus::detail
