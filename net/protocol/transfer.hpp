// Carries what exceeds a datagram, such as the compiled map: paced, in chunks, and with only the
// lost ones sent again.
#pragma once

#include <memory>
#include <vector>

#include <tactus/core/bounded.hpp>
#include <tactus/core/rate_limiter.hpp>
#include <tactus/net/protocol/frames.hpp>

namespace tactus::detail {

inline constexpr std::size_t chunk_bytes = 1024;

/// The most missing chunks that one acknowledgement lists.
inline constexpr std::size_t max_listed_gaps = 96;
inline constexpr std::size_t max_gaps_bytes = 2 + 2 * max_listed_gaps;

/// Keeps no copy, so the bytes must outlive the sender.
class TransferSender {
public:
    TransferSender() = default;
    explicit TransferSender(Bytes bytes) : bytes_(bytes) {}

    /// Nothing is sent until the receiver has asked, by acknowledging. One that gives no `gaps` is
    /// of release 0.1, and takes only the 64 chunks that its acknowledgement describes.
    void acknowledge(const ChunkAck& ack, std::optional<Bytes> gaps = {});

    /// The next chunk that is due. `patience` is how long to wait for an acknowledgement.
    std::optional<Chunk> next(Rate pace, Duration patience, Instant now);

    /// Every chunk has been sent once, to a receiver that lists its gaps.
    bool is_filling_gaps() const;

    /// The receiver has asked, and does not have it all.
    bool is_under_way() const;

private:
    std::optional<std::uint32_t> next_missing(std::uint32_t from) const;

    Bytes bytes_;

    // What the receiver has: all before `described_end_`, but for the gaps.
    std::uint32_t window_ = 0;  ///< How far past the first missing chunk it takes any.
    std::uint32_t first_missing_ = 0;
    std::uint32_t described_end_ = 0;
    List<std::uint16_t, max_listed_gaps> gaps_;  ///< Counted from the first missing one.

    // Each `patience` a sweep sends again what is missing of all that was sent before the last one.
    std::uint32_t next_new_ = 0;
    std::uint32_t sweep_at_ = 0;
    std::uint32_t sweep_end_ = 0;
    std::uint32_t next_sweep_end_ = 0;
    std::optional<Instant> swept_at_;
    RateLimiter pacer_;
};

class TransferReceiver {
public:
    explicit TransferReceiver(std::size_t size);

    /// Whether a transfer of this size has such a chunk.
    bool is_valid(const Chunk& chunk) const;

    /// The chunk must be valid.
    void take(const Chunk& chunk);

    ChunkAck acknowledgement() const;

    /// The contents of a `chunk_gaps` frame, which goes with the acknowledgement.
    void write_gaps(ByteWriter& out) const;

    bool is_complete() const { return first_missing_ == has_.size(); }
    Bytes bytes() const { return {bytes_.get(), size_}; }

private:
    std::unique_ptr<std::uint8_t[]> bytes_;
    std::size_t size_;
    std::vector<bool> has_;
    std::uint32_t first_missing_ = 0;
    std::uint32_t end_ = 0;  ///< One past the last chunk that has come.
};

}  // namespace tactus::detail
