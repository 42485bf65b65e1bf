// Events and commands: messages that arrive once each and in order. A packet also repeats what the
// last few carried, so a loss mostly costs one packet's wait and not a round trip. What is still
// unacknowledged after a round trip is sent again from there.
//
// Offsets have 16 bits. That is enough because a buffer is at most 16 KiB, and because both sides
// ignore the stream frames of a packet that has been overtaken.
#pragma once

#include <utility>

#include <tactus/core/spill_buffer.hpp>
#include <tactus/net/protocol/frames.hpp>

namespace tactus::detail {

inline constexpr std::size_t max_stream_buffer_bytes = 16384;

/// The most bytes of a packet that the stream takes, and the most that it takes for repeats.
inline constexpr std::size_t max_segment_bytes = 900;
inline constexpr std::size_t usual_segment_bytes = 400;

/// How the next packet may carry the stream.
struct SegmentPlan {
    std::size_t max_bytes = usual_segment_bytes;
    int repeats = 2;   ///< Of the last packets, how many to repeat if there is room.
    int patience = 8;  ///< How many packets are sent before one should be acknowledged.
};

class StreamSender {
public:
    explicit StreamSender(std::size_t capacity) : waiting_(capacity) {}
    explicit StreamSender(SpillBuffer buffer) : waiting_(std::move(buffer)) {}

    void reset(std::uint16_t first_offset = 0);

    /// False, and nothing is queued, if the message does not fit.
    [[nodiscard]] bool push(Bytes message);

    /// What the next packet should carry; good until the next call of any function. Call it once
    /// for each packet.
    std::optional<Segment> next(const SegmentPlan& plan = {});

    /// All that is unacknowledged will be sent again.
    void rewind() {
        cursor_ = 0;
        packets_ = 0;
    }

    /// The peer has no room for anything from this offset on. Until it is called there is no limit.
    void set_limit(std::uint16_t offset) { limit_ = offset; }
    void clear_limit() { limit_.reset(); }
    bool has_limit() const { return limit_.has_value(); }
    bool has_unsent() const { return cursor_ < waiting_.size(); }

    /// The peer has everything before this offset.
    void acknowledge(std::uint16_t offset);

    bool empty() const { return waiting_.empty(); }
    Segment waiting() const { return {offset_, waiting_.bytes()}; }
    bool is_half_full() const { return 2 * waiting_.size() > waiting_.capacity(); }
    void prefetch_waiting() const { prefetch(waiting_.bytes().data()); }

    /// It holds nothing until a message is pushed.
    Bytes usual_room() const { return waiting_.usual_room(); }

    // Saving and restoring, for a match that moves. `restore` is false if what was waiting does not
    // fit.
    std::size_t saved_room() const { return 8 + waiting_.capacity(); }
    void save(ByteWriter& out) const;
    [[nodiscard]] bool restore(ByteReader& in);

private:
    static constexpr std::uint32_t remembered_packets = 32;

    /// How many of the waiting bytes had been sent that many packets ago.
    std::size_t sent_before(int packets) const;

    SpillBuffer waiting_;
    std::uint16_t offset_ = 0;  ///< The stream offset of the first waiting byte.
    std::optional<std::uint16_t> limit_;
    std::uint16_t cursor_ = 0;  ///< How many waiting bytes have been sent.

    /// How many packets have been sent since the cursor was last at the start, and the stream
    /// offset that it had reached after each of the latest.
    std::uint32_t packets_ = 0;
    std::array<std::uint16_t, remembered_packets> reached_{};
};

class StreamReceiver {
public:
    /// The capacity that has room for one message, and for `window` bytes more.
    static std::size_t capacity_for(std::size_t longest_message, std::size_t window);

    explicit StreamReceiver(std::size_t longest_message)
        : StreamReceiver(longest_message,
                         SpillBuffer(capacity_for(longest_message, max_segment_bytes))) {}
    StreamReceiver(std::size_t longest_message, SpillBuffer buffer)
        : arrived_(std::move(buffer)), longest_message_(longest_message) {}

    void reset(std::uint16_t first_offset = 0);

    /// Takes what is new, next in order, and fits. The rest will be sent again.
    void take(const Segment& segment);

    /// The offset to acknowledge, if a segment has come since the last call.
    std::optional<std::uint16_t> acknowledgement() {
        return std::exchange(owes_acknowledgement_, false) ? std::optional(next_offset_)
                                                           : std::nullopt;
    }

    /// It has room for all before this offset.
    std::uint16_t limit() const {
        return static_cast<std::uint16_t>(next_offset_ + arrived_.room());
    }

    /// The oldest whole message; it stays until `pop`.
    std::optional<Bytes> front() const;
    void pop();

    /// The peer has announced a message longer than any that it may send.
    bool is_broken() const;

    bool empty() const { return arrived_.empty(); }

    /// All that has come and has not been popped.
    Segment arrived() const {
        return {static_cast<std::uint16_t>(next_offset_ - arrived_.size()), arrived_.bytes()};
    }

    /// It holds nothing until a segment is taken.
    Bytes usual_room() const { return arrived_.usual_room(); }

    // Saving and restoring, as in StreamSender.
    std::size_t saved_room() const { return 8 + arrived_.capacity(); }
    void save(ByteWriter& out) const;
    [[nodiscard]] bool restore(ByteReader& in);

private:
    SpillBuffer arrived_;
    std::size_t longest_message_;
    std::uint16_t next_offset_ = 0;
    bool owes_acknowledgement_ = false;
};

}  // namespace tactus::detail
