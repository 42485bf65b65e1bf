// A snapshot with large entities may be longer than a packet. Its frames are then cut into pieces,
// which go in consecutive packets. It counts as delivered only when all of those have been.
#pragma once

#include <vector>

#include <tactus/net/protocol/frames.hpp>

namespace tactus::detail {

/// What a server's packet has before its frames: its type, number and acknowledgement.
inline constexpr std::size_t bytes_before_frames = 11;

/// What a packet has besides its piece: that, its tag, and the frame's type, length, index and
/// count.
inline constexpr std::size_t piece_overhead_bytes = bytes_before_frames + tag_bytes + 5;

/// The sender's memory of its last snapshots that went in pieces.
class SentPieces {
public:
    void note(std::uint64_t first_packet, std::uint64_t count) {
        runs_[next_++ % runs_.size()] = {first_packet, first_packet + count};
    }

    /// Whether the snapshot that began with this packet has wholly arrived.
    bool has_arrived(const Connection& connection, std::uint64_t first_packet) const;

private:
    struct Run {
        std::uint64_t first = 0;
        std::uint64_t end = 0;
    };

    std::array<Run, baseline_ticks> runs_{};
    std::size_t next_ = 0;
};

/// Puts the newest snapshot's pieces together, in whatever order they come.
class PieceAssembler {
public:
    /// False for a piece that must not be acknowledged: one of an older snapshot than the last
    /// piece's, or one that disagrees with it.
    bool add(std::uint64_t packet, const Piece& piece);

    /// The frames, once all the pieces are there. Valid until the next call.
    std::optional<Bytes> take_whole();

private:
    std::uint64_t first_packet_ = 0;
    std::vector<std::vector<std::uint8_t>> pieces_;
    std::vector<std::uint8_t> whole_;
};

}  // namespace tactus::detail
