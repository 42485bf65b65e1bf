// Charges the bytes of a reliable stream to the messages that they are part of. Bytes that are sent
// again are charged again, and their message is counted once.
#pragma once

#include <tactus/net/protocol/stream.hpp>
#include <tactus/profile/traffic_tallies.hpp>

namespace tactus::detail {

class StreamMeter {
public:
    // Each starts again, at the first message of that end that it can find the start of.
    void follow(const StreamSender& sender);
    void follow(const StreamReceiver& receiver);

    /// `messages` is by type. Returns how many of the segment's bytes it could charge to none.
    std::size_t add(const Segment& segment, std::span<BitTally> messages);

private:
    /// How far back a repeat is recognised. It is more than a segment.
    static constexpr std::size_t remembered_bytes = 1024;
    static constexpr std::uint16_t unknown = UINT16_MAX;

    void start(std::uint16_t offset);
    void read(Bytes fresh, std::span<BitTally> messages);
    void read_head(std::uint8_t byte, std::span<BitTally> messages);

    /// The offset of the next new byte, with the high bits that the wire leaves out.
    std::uint64_t next_ = 0;
    std::array<std::uint16_t, remembered_bytes> types_{};  ///< Of the bytes before it.

    // The message in progress. Its head is its length and its type.
    std::array<std::uint8_t, 8> head_{};
    std::size_t head_size_ = 0;
    std::uint64_t end_ = 0;
    std::uint16_t type_ = unknown;
};

}  // namespace tactus::detail
