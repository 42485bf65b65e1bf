// Events and commands that are sent once, and may be lost: voice, pings.
#pragma once

#include <array>

#include <tactus/core/spill_buffer.hpp>

namespace tactus::detail {

/// All the unreliable messages in one packet, with their lengths. A longer message is never sent.
inline constexpr std::size_t max_unreliable_bytes = 1100;

/// Messages that wait, each after its length, as an `unreliable` frame has them.
class UnreliableQueue {
public:
    explicit UnreliableQueue(std::size_t capacity) : waiting_(capacity) {}
    explicit UnreliableQueue(SpillBuffer buffer) : waiting_(std::move(buffer)) {}

    /// False if there is no room.
    bool push(Bytes message) {
        std::array<std::uint8_t, 5> buffer;
        ByteWriter length(buffer);
        length.varint(static_cast<std::uint32_t>(message.size()));
        if (length.size() + message.size() > std::min(max_unreliable_bytes, waiting_.room())) {
            return false;
        }
        waiting_.append(length.written());
        waiting_.append(message);
        return true;
    }

    /// The oldest, which stays until `pop`. The queue must not be empty.
    Bytes front() const { return ByteReader(all()).sized_bytes(); }

    void pop() {
        ByteReader in(all());
        in.sized_bytes();
        waiting_.drop_front(waiting_.size() - in.rest().size());
    }

    bool empty() const { return waiting_.empty(); }
    Bytes all() const { return waiting_.bytes(); }
    Bytes usual_room() const { return waiting_.usual_room(); }
    void clear() { waiting_.clear(); }

private:
    SpillBuffer waiting_;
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
