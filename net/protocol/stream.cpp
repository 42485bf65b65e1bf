#include <tactus/net/protocol/stream.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_length_bytes = 5;

bool refill(SpillBuffer& buffer, Bytes bytes) {
    if (bytes.size() > buffer.capacity()) {
        return false;
    }
    buffer.clear();
    buffer.append(bytes);
    return true;
}

}  // namespace

void StreamSender::reset(std::uint16_t first_offset) {
    waiting_.clear();
    offset_ = first_offset;
    limit_.reset();
    rewind();
}

bool StreamSender::push(Bytes message) {
    std::array<std::uint8_t, max_length_bytes> buffer;
    ByteWriter length(buffer);
    length.varint(static_cast<std::uint32_t>(message.size()));
    if (length.size() + message.size() > waiting_.room()) {
        return false;
    }
    waiting_.append(length.written());
    waiting_.append(message);
    return true;
}

std::size_t StreamSender::sent_before(int packets) const {
    const std::uint32_t back = std::min<std::uint32_t>(packets, remembered_packets - 1);
    if (back >= packets_) {
        return 0;
    }
    const std::size_t sent =
        static_cast<std::uint16_t>(reached_[(packets_ - 1 - back) % reached_.size()] - offset_);
    return sent <= cursor_ ? sent : 0;
}

std::optional<Segment> StreamSender::next(const SegmentPlan& plan) {
    if (waiting_.empty()) {
        return {};
    }
    // The receiver takes bytes only in order, so all that followed a lost one must go again.
    if (sent_before(plan.patience + plan.repeats) > 0) {
        rewind();
    }
    std::size_t end = std::min(waiting_.size(), cursor_ + plan.max_bytes);
    const std::size_t room = static_cast<std::uint16_t>(limit_.value_or(offset_) - offset_);
    const bool is_blocked = limit_ && room <= cursor_ && has_unsent();
    if (limit_) {
        end = std::clamp<std::size_t>(room, cursor_, end);
    }
    const std::size_t longest =
        std::max(std::min(plan.max_bytes, usual_segment_bytes), end - cursor_);
    const std::size_t start = std::max(sent_before(plan.repeats), end - std::min(end, longest));
    cursor_ = static_cast<std::uint16_t>(end);
    reached_[packets_++ % reached_.size()] = static_cast<std::uint16_t>(offset_ + end);
    // An empty segment asks whether there is room yet.
    if (start == end && !is_blocked) {
        return {};
    }
    return Segment{static_cast<std::uint16_t>(offset_ + start),
                   waiting_.bytes().subspan(start, end - start)};
}

void StreamSender::acknowledge(std::uint16_t offset) {
    const std::size_t count = static_cast<std::uint16_t>(offset - offset_);
    if (count <= waiting_.size()) {
        waiting_.drop_front(count);
        offset_ = offset;
        cursor_ = static_cast<std::uint16_t>(cursor_ - std::min<std::size_t>(cursor_, count));
        packets_ = waiting_.empty() ? 0 : packets_;
        if (limit_ && static_cast<std::int16_t>(*limit_ - offset) < 0) {
            limit_ = offset;
        }
    }
}

void StreamSender::save(ByteWriter& out) const {
    out.u16(offset_);
    out.sized_bytes(waiting_.bytes());
}

bool StreamSender::restore(ByteReader& in) {
    reset(in.u16());
    return refill(waiting_, in.sized_bytes());
}

std::size_t StreamReceiver::capacity_for(std::size_t longest_message, std::size_t window) {
    return max_length_bytes + longest_message + window;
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
    const Bytes fresh =
        segment.bytes.subspan(known, std::min(segment.bytes.size() - known, arrived_.room()));
    arrived_.append(fresh);
    next_offset_ = static_cast<std::uint16_t>(next_offset_ + fresh.size());
}

std::optional<Bytes> StreamReceiver::front() const {
    ByteReader in(arrived_.bytes());
    const Bytes message = in.sized_bytes();
    return in.ok() && message.size() <= longest_message_ ? std::optional(message) : std::nullopt;
}

void StreamReceiver::pop() {
    ByteReader in(arrived_.bytes());
    in.sized_bytes();
    arrived_.drop_front(arrived_.size() - in.rest().size());
}

void StreamReceiver::save(ByteWriter& out) const {
    out.u16(next_offset_);
    out.sized_bytes(arrived_.bytes());
}

bool StreamReceiver::restore(ByteReader& in) {
    reset(in.u16());
    return refill(arrived_, in.sized_bytes());
}

bool StreamReceiver::is_broken() const {
    ByteReader in(arrived_.bytes());
    const std::uint32_t length = in.varint();
    return in.ok() ? length > longest_message_ : arrived_.size() >= max_length_bytes;
}

}  // namespace tactus::detail
