#include <tactus/core/bits.hpp>
#include <tactus/net/protocol/transfer.hpp>

namespace tactus::detail {
namespace {

/// As many chunks as one acknowledgement can describe.
constexpr std::uint32_t window = 64;

std::uint32_t count_chunks(std::size_t size) {
    return static_cast<std::uint32_t>((size + chunk_bytes - 1) / chunk_bytes);
}

std::size_t size_of_chunk(std::size_t index, std::size_t total) {
    return std::min(chunk_bytes, total - index * chunk_bytes);
}

}  // namespace

void TransferSender::acknowledge(const ChunkAck& ack) {
    if (ack.first_missing <= count_chunks(bytes_.size()) &&
        (!received_ || ack.first_missing >= received_->first_missing)) {
        received_ = ack;
    }
}

std::optional<Chunk> TransferSender::next(Rate pace, Duration patience, Instant now) {
    if (!received_) {
        return {};
    }
    const std::uint32_t first = received_->first_missing;
    const std::uint32_t end = std::min(first + window, count_chunks(bytes_.size()));
    cursor_ = std::max(cursor_, first);
    while (cursor_ < end && (received_->later & bit_at(static_cast<int>(cursor_ - first))) != 0) {
        ++cursor_;
    }
    if (cursor_ >= end && now - sent_at_ >= patience) {
        cursor_ = first;
    }
    if (cursor_ >= end || !pacer_.allow(pace, now)) {
        return {};
    }
    sent_at_ = now;
    const std::uint32_t index = cursor_++;
    return Chunk{index, bytes_.subspan(index * chunk_bytes, size_of_chunk(index, bytes_.size()))};
}

bool TransferReceiver::is_valid(const Chunk& chunk) const {
    return chunk.index < count_chunks(bytes_.size()) &&
           chunk.bytes.size() == size_of_chunk(chunk.index, bytes_.size());
}

void TransferReceiver::take(const Chunk& chunk) {
    const std::uint32_t ahead = chunk.index - received_.first_missing;
    if (ahead >= window) {
        return;
    }
    std::ranges::copy(chunk.bytes, bytes_.data() + chunk.index * chunk_bytes);
    received_.later |= bit_at(static_cast<int>(ahead));
    for (; (received_.later & 1) != 0; received_.later >>= 1) {
        ++received_.first_missing;
    }
}

}  // namespace tactus::detail
