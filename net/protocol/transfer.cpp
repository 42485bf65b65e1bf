#include <utility>

#include <tactus/core/bits.hpp>
#include <tactus/net/protocol/transfer.hpp>

namespace tactus::detail {
namespace {

/// How far past the first missing chunk a sender goes, without a list of gaps and with one.
constexpr std::uint32_t narrow_window = 64;
constexpr std::uint32_t wide_window = 16384;

std::uint32_t count_chunks(std::size_t size) {
    return static_cast<std::uint32_t>((size + chunk_bytes - 1) / chunk_bytes);
}

std::size_t size_of_chunk(std::size_t index, std::size_t total) {
    return std::min(chunk_bytes, total - index * chunk_bytes);
}

}  // namespace

void TransferSender::acknowledge(const ChunkAck& ack, std::optional<Bytes> gaps) {
    if (ack.first_missing > count_chunks(bytes_.size()) || ack.first_missing < first_missing_) {
        return;
    }
    first_missing_ = ack.first_missing;
    next_new_ = std::max(next_new_, first_missing_);
    window_ = gaps ? wide_window : narrow_window;
    gaps_.count = 0;
    if (gaps) {
        ByteReader in(*gaps);
        described_end_ = first_missing_ + in.u16();
        for (bool has_room = true; has_room && in.rest().size() >= 2;) {
            has_room = gaps_.push_back(in.u16());
        }
    } else {
        described_end_ = first_missing_ + narrow_window;
        for (const int ahead : SetBits{~ack.later}) {
            gaps_.push_back(static_cast<std::uint16_t>(ahead));
        }
    }
}

bool TransferSender::is_under_way() const {
    return window_ > 0 && first_missing_ < count_chunks(bytes_.size());
}

bool TransferSender::is_filling_gaps() const {
    return next_new_ == count_chunks(bytes_.size()) && window_ == wide_window;
}

std::optional<std::uint32_t> TransferSender::next_missing(std::uint32_t from) const {
    for (const std::uint16_t gap : gaps_) {
        if (first_missing_ + gap >= from) {
            return first_missing_ + gap;
        }
    }
    // Of what follows a full list nothing is known.
    return gaps_.size() < max_listed_gaps ? std::optional(std::max(from, described_end_))
                                          : std::nullopt;
}

std::optional<Chunk> TransferSender::next(Rate pace, Duration patience, Instant now) {
    if (!swept_at_ || now - *swept_at_ >= patience) {
        sweep_at_ = first_missing_;
        sweep_end_ = std::exchange(next_sweep_end_, next_new_);
        swept_at_ = now;
    }
    const std::uint32_t missing = next_missing(sweep_at_).value_or(sweep_end_);
    const bool is_lost = missing < sweep_end_;
    const bool has_new =
        next_new_ < std::min(first_missing_ + window_, count_chunks(bytes_.size()));
    if (!(is_lost || has_new) || !pacer_.allow(pace, now)) {
        return {};
    }
    const std::uint32_t index = is_lost ? missing : next_new_++;
    sweep_at_ = is_lost ? missing + 1 : sweep_end_;
    next_sweep_end_ = now == swept_at_ ? next_new_ : next_sweep_end_;
    return Chunk{index, bytes_.subspan(index * chunk_bytes, size_of_chunk(index, bytes_.size()))};
}

TransferReceiver::TransferReceiver(std::size_t size)
    : bytes_(std::make_unique_for_overwrite<std::uint8_t[]>(size)),
      size_(size),
      has_(count_chunks(size)) {}

bool TransferReceiver::is_valid(const Chunk& chunk) const {
    return chunk.index < has_.size() && chunk.bytes.size() == size_of_chunk(chunk.index, size_);
}

void TransferReceiver::take(const Chunk& chunk) {
    if (chunk.index - first_missing_ >= wide_window) {
        return;
    }
    std::ranges::copy(chunk.bytes, bytes_.get() + chunk.index * chunk_bytes);
    has_[chunk.index] = true;
    end_ = std::max(end_, chunk.index + 1);
    while (first_missing_ < end_ && has_[first_missing_]) {
        ++first_missing_;
    }
}

ChunkAck TransferReceiver::acknowledgement() const {
    ChunkAck ack{first_missing_};
    for (std::uint32_t ahead = 0; ahead < std::min(end_ - first_missing_, narrow_window); ++ahead) {
        ack.later |= has_[first_missing_ + ahead] ? bit_at(static_cast<int>(ahead)) : 0;
    }
    return ack;
}

void TransferReceiver::write_gaps(ByteWriter& out) const {
    out.u16(end_ - first_missing_);
    std::size_t listed = 0;
    for (std::uint32_t index = first_missing_; index < end_ && listed < max_listed_gaps; ++index) {
        if (!has_[index]) {
            out.u16(index - first_missing_);
            ++listed;
        }
    }
}

}  // namespace tactus::detail
