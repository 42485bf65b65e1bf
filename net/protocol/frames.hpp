// The contents of a data packet: at most one frame of each type. The inputs or the snapshot come
// last and run to the end, so they need no length.
#pragma once

#include <tactus/net/protocol/connection.hpp>

namespace tactus::detail {

enum class FrameType : std::uint8_t {
    inputs = 1,
    snapshot = 2,
    segment = 3,
    segment_ack = 4,
    chunk = 5,
    chunk_ack = 6,
    ready = 7,
    path_challenge = 8,
    path_response = 9,
    close = 10,
    new_id = 11,
    desync = 12,
    resume = 13,
    checksum = 14,

    /// Types from here up carry a length and may be skipped, so later versions can add some.
    first_skippable = 64,
    chunk_gaps = 64,
    stream_limit = 65,
    unreliable = 66,
    abilities = 67,
    throttle = 68,
    tick_phase = 69,
    piece = 70,
    profile = 71,
    mispredictions = 72,
};

/// What a client can do that one of release 0.1 cannot. Each is a bit.
enum Ability : std::uint8_t {
    takes_unreliable_events = 1,
    sends_lean_inputs = 2,
    steps_server_bots = 4
};

/// Part of the reliable stream.
struct Segment {
    std::uint16_t offset = 0;  ///< Low bits.
    Bytes bytes;
};

/// Part of a transfer.
struct Chunk {
    std::uint32_t index = 0;
    Bytes bytes;
};

/// Part of the frames of a snapshot that is longer than a packet.
struct Piece {
    std::uint8_t index = 0;
    std::uint8_t count = 0;
    std::uint8_t since_first = 0;  ///< Packets since the snapshot's first, which names it.
    Bytes bytes;
};

/// What a receiver has of a transfer: all chunks before `first_missing`, and of the 64 from there
/// those whose bit is set.
struct ChunkAck {
    std::uint32_t first_missing = 0;
    std::uint64_t later = 0;
};

/// From a client that runs the whole game: its running checksum after a step.
struct StepChecksum {
    std::uint8_t run = 0;    ///< The feed's run, which tells a report from before a repair.
    std::uint32_t step = 0;  ///< The low 24 bits.
    std::uint32_t sum = 0;
};

/// The byte spans point into the packet.
struct Frames {
    std::optional<Bytes> body;  ///< The inputs from a client, the snapshot or feed from a server.
    std::optional<Segment> segment;
    std::optional<std::uint16_t> segment_ack;
    std::optional<CloseMessage> close;

    // From a client.
    bool ready = false;  ///< The client has the map and wants snapshots.
    /// The client has the streams that its Welcome named, and goes on with them.
    bool resume = false;
    std::optional<ChunkAck> chunk_ack;
    std::optional<std::uint64_t> path_response;
    std::optional<Bytes> desync;
    std::optional<StepChecksum> checksum;

    // From a server.
    std::optional<Chunk> chunk;
    std::optional<std::uint64_t> path_challenge;
    std::optional<ConnectionId> new_id;

    /// Those that release 0.1 skips. Few packets have any, so they are read only on demand.
    Bytes additions;

    /// A body that is set but empty writes just its type, for the caller to go on from.
    void write(Side sender, ByteWriter& out) const;

    /// False if they are malformed, or not ones that this sender may send.
    [[nodiscard]] bool read(Side sender, Bytes bytes);
};

/// All that nearly every packet from a client has.
struct InputFrames {
    std::optional<std::uint16_t> segment_ack;
    Bytes inputs;

    /// None if there is anything else, or no inputs. Then it takes `Frames` to read them.
    static std::optional<InputFrames> read(Bytes bytes) {
        const auto begins_with = [&](FrameType type) {
            return bytes.size() > 3 && bytes[0] == static_cast<std::uint8_t>(type);
        };
        InputFrames frames;
        if (begins_with(FrameType::segment_ack)) {
            frames.segment_ack = load<std::uint16_t>(&bytes[1]);
            bytes = bytes.subspan(3);
        }
        if (!begins_with(FrameType::inputs)) {
            return {};
        }
        frames.inputs = bytes.subspan(1);
        return frames;
    }
};

/// All that nearly every packet from a server has. It writes the same bytes as `Frames`.
struct SnapshotFrames {
    std::optional<Segment> segment;
    std::optional<std::uint16_t> segment_ack;
    std::optional<ConnectionId> new_id;

    /// The caller appends the snapshot.
    void write(ByteWriter& out) const {
        const auto begin = [&](FrameType type) { out.u8(static_cast<std::uint8_t>(type)); };
        if (segment) {
            begin(FrameType::segment);
            out.u16(segment->offset);
            out.sized_bytes(segment->bytes);
        }
        if (segment_ack) {
            begin(FrameType::segment_ack);
            out.u16(*segment_ack);
        }
        if (new_id) {
            begin(FrameType::new_id);
            out.u64(new_id->value);
        }
        begin(FrameType::snapshot);
    }
};

/// The frames that release 0.1 skips. They are written before the others, and a damaged one is left
/// out.
struct AddedFrames {
    std::optional<Bytes> unreliable;  ///< Events or commands, each after its length.

    // From a client.
    std::optional<Bytes> chunk_gaps;  ///< See TransferReceiver::write_gaps.
    std::optional<std::uint8_t> abilities;
    std::optional<Bytes> mispredictions;  ///< The answer to `profile`.

    // From a server.
    std::optional<std::uint16_t> stream_limit;  ///< It has room for commands up to this offset.
    std::optional<std::uint32_t> throttle;      ///< The kbit/s that it keeps to.
    std::optional<std::uint32_t> tick_phase;    ///< SnapshotHeader::tick_phase, in nanoseconds.
    std::optional<Piece> piece;
    std::optional<std::uint32_t> profile;  ///< The number of a request for mispredictions.

    void write(ByteWriter& out) const;
    static AddedFrames read(const Frames& frames);
};

}  // namespace tactus::detail
