// Events and commands that are sent once, and may be lost: voice, pings.
#pragma once

#include <optional>
#include <vector>

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// All the unreliable messages in one packet, with their lengths. A longer message is never sent.
inline constexpr std::size_t max_unreliable_bytes = 1100;

/// Messages that wait, each after its length, as an `unreliable` frame has them.
class UnreliableQueue {
public:
    explicit UnreliableQueue(std::size_t capacity) { bytes_.reserve(capacity); }

    /// False if there is no room.
    bool push(Bytes message) {
        const std::size_t size = bytes_.size();
        const std::size_t needed = (message.size() < 128 ? 1 : 2) + message.size();
        if (needed > max_unreliable_bytes || size + needed > bytes_.capacity()) {
            return false;
        }
        bytes_.resize(size + needed);
        ByteWriter(MutableBytes(bytes_).subspan(size)).sized_bytes(message);
        return true;
    }

    /// The oldest, which stays until `pop`. The queue must not be empty.
    Bytes front() const { return ByteReader(bytes_).sized_bytes(); }

    void pop() {
        ByteReader in(bytes_);
        in.sized_bytes();
        bytes_.erase(bytes_.begin(), bytes_.end() - std::ssize(in.rest()));
    }

    bool empty() const { return bytes_.empty(); }
    Bytes all() const { return bytes_; }
    Bytes room() const { return {bytes_.data(), bytes_.capacity()}; }
    void clear() { bytes_.clear(); }

private:
    std::vector<std::uint8_t> bytes_;  ///< Never grows past its first capacity.
};

/// Visits each whole message of an `unreliable` frame.
void each_unreliable(Bytes frame, const auto& visit) {
    for (ByteReader in(frame); !in.at_end();) {
        if (const Bytes message = in.sized_bytes(); in.ok()) {
            visit(message);
        }
    }
}

}  // namespace tactus::detail
