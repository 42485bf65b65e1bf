#include <tactus/net/protocol/stream.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_length_bytes = 5;

bool refill(std::vector<std::uint8_t>& buffer, Bytes bytes) {
    if (bytes.size() > buffer.capacity()) {
        return false;
    }
    buffer.assign(bytes.begin(), bytes.end());
    return true;
}

}  // namespace

void StreamSender::reset(std::uint16_t first_offset) {
    waiting_.clear();
    offset_ = first_offset;
    cursor_ = 0;
}

bool StreamSender::push(Bytes message) {
    std::array<std::uint8_t, max_length_bytes> buffer;
    ByteWriter length(buffer);
    length.varint(static_cast<std::uint32_t>(message.size()));
    if (waiting_.size() + length.size() + message.size() > waiting_.capacity()) {
        return false;
    }
    waiting_.insert(waiting_.end(), length.written().begin(), length.written().end());
    waiting_.insert(waiting_.end(), message.begin(), message.end());
    return true;
}

std::optional<Segment> StreamSender::next(std::size_t max_bytes) {
    if (waiting_.empty()) {
        return {};
    }
    if (waiting_.size() <= max_bytes || cursor_ >= waiting_.size()) {
        cursor_ = 0;
    }
    const std::size_t size = std::min(waiting_.size() - cursor_, max_bytes);
    const Segment segment{static_cast<std::uint16_t>(offset_ + cursor_),
                          Bytes(waiting_).subspan(cursor_, size)};
    // Go back as soon as the end is reached, or a steady flow would never repeat what was lost.
    cursor_ = (cursor_ + size) % waiting_.size();
    return segment;
}

void StreamSender::acknowledge(std::uint16_t offset) {
    const std::size_t count = static_cast<std::uint16_t>(offset - offset_);
    if (count <= waiting_.size()) {
        waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(count));
        offset_ = offset;
        cursor_ -= std::min(cursor_, count);
    }
}

void StreamSender::save(ByteWriter& out) const {
    out.u16(offset_);
    out.sized_bytes(waiting_);
}

bool StreamSender::restore(ByteReader& in) {
    reset(in.u16());
    return refill(waiting_, in.sized_bytes());
}

StreamReceiver::StreamReceiver(std::size_t longest_message) : longest_message_(longest_message) {
    // A server has one for each player, so there is room for little more than a message. What is
    // left of a segment comes again in the next packet.
    arrived_.reserve(max_length_bytes + longest_message +
                     std::clamp<std::size_t>(longest_message / 2, 32, max_segment_bytes));
}

void StreamReceiver::reset(std::uint16_t first_offset) {
    arrived_.clear();
    next_offset_ = first_offset;
    owes_acknowledgement_ = false;
}

void StreamReceiver::take(const Segment& segment) {
    owes_acknowledgement_ = true;
    const std::size_t known = static_cast<std::uint16_t>(next_offset_ - segment.offset);
    if (known >= segment.bytes.size()) {
        return;
    }
    const std::size_t room = arrived_.capacity() - arrived_.size();
    const Bytes fresh = segment.bytes.subspan(known, std::min(segment.bytes.size() - known, room));
    arrived_.insert(arrived_.end(), fresh.begin(), fresh.end());
    next_offset_ = static_cast<std::uint16_t>(next_offset_ + fresh.size());
}

std::optional<std::uint16_t> StreamReceiver::acknowledgement() {
    const bool owed = owes_acknowledgement_;
    owes_acknowledgement_ = false;
    return owed ? std::optional(next_offset_) : std::nullopt;
}

std::optional<Bytes> StreamReceiver::front() const {
    ByteReader in(arrived_);
    const Bytes message = in.sized_bytes();
    return in.ok() && message.size() <= longest_message_ ? std::optional(message) : std::nullopt;
}

void StreamReceiver::pop() {
    ByteReader in(arrived_);
    in.sized_bytes();
    arrived_.erase(arrived_.begin(), arrived_.end() - std::ssize(in.rest()));
}

void StreamReceiver::save(ByteWriter& out) const {
    out.u16(next_offset_);
    out.sized_bytes(arrived_);
}

bool StreamReceiver::restore(ByteReader& in) {
    reset(in.u16());
    return refill(arrived_, in.sized_bytes());
}

bool StreamReceiver::is_broken() const {
    ByteReader in(arrived_);
    const std::uint32_t length = in.varint();
    return in.ok() ? length > longest_message_ : arrived_.size() >= max_length_bytes;
}

}  // namespace tactus::detail
