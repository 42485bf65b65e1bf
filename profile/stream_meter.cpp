#include <tactus/profile/stream_meter.hpp>

namespace tactus::detail {

void StreamMeter::start(std::uint16_t offset) {
    next_ = (std::uint64_t{1} << 16) + offset;
    end_ = next_;
    head_size_ = 0;
    types_.fill(unknown);
}

void StreamMeter::follow(const StreamSender& sender) {
    // What waits may begin in the middle of a message, but it ends with a whole one.
    const Segment waiting = sender.waiting();
    start(static_cast<std::uint16_t>(waiting.offset + waiting.bytes.size()));
}

void StreamMeter::follow(const StreamReceiver& receiver) {
    const Segment arrived = receiver.arrived();
    start(arrived.offset);
    read(arrived.bytes, {});
}

std::size_t StreamMeter::add(const Segment& segment, std::span<BitTally> messages) {
    const std::uint64_t first = next_ + static_cast<std::int16_t>(segment.offset - next_);
    const std::uint64_t end = first + segment.bytes.size();
    if (first <= next_ && next_ < end) {
        read(segment.bytes.subspan(next_ - first), messages);
    }
    std::size_t unplaced = 0;
    for (std::uint64_t offset = first; offset < end; ++offset) {
        const bool is_remembered = offset < next_ && next_ - offset <= remembered_bytes;
        const std::size_t type = is_remembered ? types_[offset % remembered_bytes] : unknown;
        if (type < messages.size()) {
            messages[type].bits += 8;
        } else {
            ++unplaced;
        }
    }
    return unplaced;
}

void StreamMeter::read(Bytes fresh, std::span<BitTally> messages) {
    for (const std::uint8_t byte : fresh) {
        const bool is_in_body = next_ < end_;
        types_[next_++ % remembered_bytes] = is_in_body ? type_ : unknown;
        if (!is_in_body) {
            read_head(byte, messages);
        }
    }
}

void StreamMeter::read_head(std::uint8_t byte, std::span<BitTally> messages) {
    head_[head_size_++] = byte;
    ByteReader in(Bytes(head_).first(head_size_));
    const std::uint32_t length = in.varint();
    const std::size_t type_bytes = in.rest().size();
    const std::uint32_t type = in.varint();
    if (!in.ok()) {
        // No honest peer has so long a head, and its connection is about to end.
        head_size_ %= head_.size();
        return;
    }
    end_ = next_ - type_bytes + length;
    type_ = static_cast<std::uint16_t>(std::min<std::uint32_t>(type, unknown));
    for (; head_size_ > 0; --head_size_) {
        types_[(next_ - head_size_) % remembered_bytes] = type_;
    }
    if (type < messages.size()) {
        ++messages[type].count;
    }
}

}  // namespace tactus::detail
