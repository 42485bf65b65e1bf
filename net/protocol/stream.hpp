// Events and commands: messages that arrive once each and in order. Every packet repeats what is
// still unacknowledged, so a loss costs one packet's wait and not a round trip.
//
// Offsets have 16 bits. That is enough because a buffer is at most 16 KiB, and because both sides
// ignore the stream frames of a packet that has been overtaken.
#pragma once

#include <vector>

#include <tactus/net/protocol/frames.hpp>

namespace tactus::detail {

inline constexpr std::size_t max_stream_buffer_bytes = 16384;

/// The most bytes of a packet that the stream takes.
inline constexpr std::size_t max_segment_bytes = 400;

class StreamSender {
public:
    explicit StreamSender(std::size_t capacity) { waiting_.reserve(capacity); }

    void reset(std::uint16_t first_offset = 0);

    /// False, and nothing is queued, if the message does not fit.
    [[nodiscard]] bool push(Bytes message);

    /// What the next packet should carry; good until the next call of any function. A backlog
    /// longer than a segment is sent in turns.
    std::optional<Segment> next(std::size_t max_bytes = max_segment_bytes);

    /// The peer has everything before this offset.
    void acknowledge(std::uint16_t offset);

    bool empty() const { return waiting_.empty(); }
    bool is_half_full() const { return 2 * waiting_.size() > waiting_.capacity(); }
    void prefetch_waiting() const { prefetch(waiting_.data()); }

    // Saving and restoring, for a match that moves. `restore` is false if what was waiting does not
    // fit.
    std::size_t saved_room() const { return 8 + waiting_.capacity(); }
    void save(ByteWriter& out) const;
    [[nodiscard]] bool restore(ByteReader& in);

private:
    std::vector<std::uint8_t> waiting_;  ///< Never grows past its first capacity.
    std::uint16_t offset_ = 0;           ///< The stream offset of the first waiting byte.
    std::size_t cursor_ = 0;
};

class StreamReceiver {
public:
    explicit StreamReceiver(std::size_t longest_message);

    void reset(std::uint16_t first_offset = 0);

    /// Takes what is new, next in order, and fits. The rest will be sent again.
    void take(const Segment& segment);

    /// The offset to acknowledge, if a segment has come since the last call.
    std::optional<std::uint16_t> acknowledgement();

    /// The oldest whole message; it stays until `pop`.
    std::optional<Bytes> front() const;
    void pop();

    /// The peer has announced a message longer than any that it may send.
    bool is_broken() const;

    bool empty() const { return arrived_.empty(); }

    // Saving and restoring, as in StreamSender.
    std::size_t saved_room() const { return 8 + arrived_.capacity(); }
    void save(ByteWriter& out) const;
    [[nodiscard]] bool restore(ByteReader& in);

private:
    std::vector<std::uint8_t> arrived_;  ///< Never grows past its first capacity.
    std::size_t longest_message_;
    std::uint16_t next_offset_ = 0;
    bool owes_acknowledgement_ = false;
};

}  // namespace tactus::detail
