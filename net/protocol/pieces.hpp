// A snapshot with large entities may be longer than a packet. Its frames are then cut into pieces,
// and it counts as delivered only when all of those have been.
#pragma once

#include <vector>

#include <tactus/net/protocol/frames.hpp>

namespace tactus::detail {

/// What a server's packet has before its frames: its type, number and acknowledgement.
inline constexpr std::size_t bytes_before_frames = 11;

/// What a packet has besides its piece: that, its tag, and the frame's type, length and fields.
inline constexpr std::size_t piece_overhead_bytes = bytes_before_frames + tag_bytes + 6;

/// Piece `index` of frames that are cut for packets of `packet_bytes`, as it is first sent.
Piece piece_of(Bytes frames, std::size_t packet_bytes, int index);

/// Gets one client's snapshots through when they go in pieces.
///
/// At first the pieces go at once, and the next tick's snapshot follows, which is quickest. But a
/// link with a short queue drops the same part of every burst, and a slow one falls behind the
/// copies. So when bursts do not arrive, one snapshot is *held*: its pieces are spread over ticks,
/// the lost ones go again, and no newer snapshot is sent meanwhile.
class PieceSender {
public:
    static constexpr std::size_t room_bytes = max_snapshot_pieces * max_datagram_bytes;

    /// `room` is for a held snapshot, and must outlive it.
    explicit PieceSender(MutableBytes room) : room_(room) {}

    void clear() { *this = PieceSender(room_); }

    /// Whether the snapshot that began with this packet has wholly arrived.
    bool has_arrived(const Connection& connection, std::uint64_t first_packet);

    void note_single_packet() { bursts_began_.reset(); }
    void note_burst(std::uint64_t first_packet, int count, Instant now);
    bool are_bursts_failing(const Connection& connection, Instant now) const;

    /// `first_packet` is the connection's next, which must carry the first piece.
    void hold(Bytes frames, std::size_t packet_bytes, std::uint64_t first_packet, Instant now);

    bool is_holding() const { return held_.missing != 0; }

    /// Takes note of what has arrived. The hold ends once all has, or it has lasted too long.
    void review(const Connection& connection, Instant now);

    /// Enough that the longest snapshot can still become a baseline.
    int pieces_per_tick() const { return (held_.count + 7) / 8; }

    /// What the connection's next packet is to carry: a piece that is unsent or lost.
    std::optional<Piece> next_piece(const Connection& connection, Instant now);

private:
    struct Burst {
        std::uint64_t first = 0;
        std::uint64_t end = 0;
    };

    struct Held {
        Bytes frames;
        std::size_t packet_bytes = 0;
        Instant since;
        std::uint64_t first_packet = 0;
        int count = 0;
        std::uint32_t missing = 0;  ///< A bit for each piece.
        std::uint32_t sent = 0;
        bool has_arrived = false;
        std::array<std::uint64_t, max_snapshot_pieces> last_packets{};
    };

    MutableBytes room_;
    std::array<Burst, baseline_ticks> bursts_{};
    std::size_t next_burst_ = 0;
    std::optional<Instant> bursts_began_;  ///< Each snapshot since has been one, and none arrived.
    Instant holds_until_;
    Held held_;
};

/// Puts the newest snapshot's pieces together, in whatever order they come.
class PieceAssembler {
public:
    /// False for a piece that must not be acknowledged: one of an older snapshot than the last
    /// piece's, or one that disagrees with it.
    bool add(std::uint64_t packet, const Piece& piece);

    /// The frames, once all the pieces are there. Valid until the next call.
    std::optional<Bytes> whole();

private:
    std::uint64_t first_packet_ = 0;
    std::vector<std::vector<std::uint8_t>> pieces_;
    std::vector<std::uint8_t> whole_;
};

}  // namespace tactus::detail
