// Carries what exceeds a datagram, such as the compiled map: paced, in chunks, and with only the
// lost ones sent again.
#pragma once

#include <vector>

#include <tactus/core/rate_limiter.hpp>
#include <tactus/net/protocol/frames.hpp>

namespace tactus::detail {

inline constexpr std::size_t chunk_bytes = 1024;

/// Keeps no copy, so the bytes must outlive the sender.
class TransferSender {
public:
    TransferSender() = default;
    explicit TransferSender(Bytes bytes) : bytes_(bytes) {}

    /// Nothing is sent until the receiver has asked, by acknowledging.
    void acknowledge(const ChunkAck& ack);

    /// The next chunk that is due. `patience` is how long to wait for an acknowledgement.
    std::optional<Chunk> next(Rate pace, Duration patience, Instant now);

private:
    Bytes bytes_;
    std::optional<ChunkAck> received_;
    std::uint32_t cursor_ = 0;
    Instant sent_at_;
    RateLimiter pacer_;
};

class TransferReceiver {
public:
    explicit TransferReceiver(std::size_t size) : bytes_(size) {}

    /// Whether a transfer of this size has such a chunk.
    bool is_valid(const Chunk& chunk) const;

    /// The chunk must be valid.
    void take(const Chunk& chunk);

    const ChunkAck& acknowledgement() const { return received_; }
    bool is_complete() const { return received_.first_missing * chunk_bytes >= bytes_.size(); }
    Bytes bytes() const { return bytes_; }

private:
    std::vector<std::uint8_t> bytes_;
    ChunkAck received_;
};

}  // namespace tactus::detail
