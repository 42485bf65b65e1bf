// Each function that returns a size returns the bytes that it charged. The rest of a packet's
// frames is charged last, as frame headers.
#include <tactus/profile/snapshot_meter.hpp>
#include <tactus/profile/traffic_meter.hpp>
#include <tactus/sim/replication/input_batch.hpp>
#include <tactus/sim/replication/snapshot/format.hpp>

namespace tactus::detail {
namespace {

std::size_t add_unreliable(Bytes frame, TrafficTallies::OneWay& tallies) {
    std::size_t charged = 0;
    for (ByteReader in(frame); !in.at_end();) {
        const std::size_t before = in.rest().size();
        ByteReader message(in.sized_bytes());
        const std::uint32_t type = message.varint();
        if (in.ok() && message.ok() && type < tallies.messages.size()) {
            tallies.messages[type].add_bytes(before - in.rest().size());
            charged += before - in.rest().size();
        }
    }
    return charged;
}

std::size_t add_messages(const Frames& frames, const AddedFrames& added, StreamMeter& stream,
                         TrafficTallies::OneWay& tallies) {
    std::size_t charged = add_unreliable(added.unreliable.value_or(Bytes{}), tallies);
    if (frames.segment) {
        tallies[Overhead::stream].add_bytes(stream.add(*frames.segment, tallies.messages));
        charged += frames.segment->bytes.size();
    }
    return charged;
}

/// Charges what either direction may have, and has `add_body` charge the rest of the last frame.
/// `headers` is the size of all that the packet has besides its frames.
void add_packet(Side sender, std::size_t headers, Bytes bytes, StreamMeter& stream,
                TrafficTallies::OneWay& tallies, const auto& add_body) {
    Frames frames;
    if (!frames.read(sender, bytes)) {
        frames = {};
    }
    const AddedFrames added = AddedFrames::read(frames);
    // The profile's own packets are set apart whole, so that the rest reads as it would without.
    if (added.profile || added.mispredictions) {
        tallies[Overhead::profile].add_bytes(headers + bytes.size());
        return;
    }
    tallies[Overhead::packet_headers].add_bytes(headers);
    std::size_t charged = add_messages(frames, added, stream, tallies);
    if (frames.chunk) {
        tallies[Overhead::map].add_bytes(frames.chunk->bytes.size());
        charged += frames.chunk->bytes.size();
    }
    if (added.piece) {
        tallies[Overhead::pieces].bits += 8 * added.piece->bytes.size();
        charged += added.piece->bytes.size();
    }
    if (frames.body) {
        charged += add_body(*frames.body);
    }
    tallies[Overhead::frame_headers].add_bytes(bytes.size() - charged);
}

constexpr std::size_t headers_from(Side sender) {
    return Connection::frames_offset(sender) + tag_bytes;
}

}  // namespace

void TrafficMeter::add_down(Bytes frames, const Map* map) {
    add_packet(Side::server, headers_from(Side::server), frames, events_, tallies_->down,
               [&](Bytes body) { return add_snapshot(body, map); });
}

void TrafficMeter::add_up(Bytes frames) {
    add_packet(Side::client, headers_from(Side::client), frames, commands_, tallies_->up,
               [&](Bytes body) { return add_inputs(body); });
}

void TrafficMeter::add_joined_pieces(Bytes frames, const Map& map) {
    // Its first pieces may have come before the count began.
    if (BitTally& pieces = tallies_->down[Overhead::pieces]; pieces.bits >= 8 * frames.size()) {
        pieces.bits -= 8 * frames.size();
        add_packet(Side::server, 0, frames, events_, tallies_->down,
                   [&](Bytes body) { return add_snapshot(body, &map); });
    }
}

std::size_t TrafficMeter::add_snapshot(Bytes body, const Map* map) {
    ByteReader in(body);
    SnapshotHeader::read(in, {});
    if (!in.ok()) {
        return 0;
    }
    tallies_->down[Overhead::snapshot_headers].add_bytes(body.size() - in.rest().size());
    if (map != nullptr) {
        meter_snapshot(*map, in.rest(), *tallies_);
    } else {
        tallies_->down[Overhead::feed].add_bytes(in.rest().size());
    }
    return body.size();
}

std::size_t TrafficMeter::add_inputs(Bytes body) {
    const std::optional<InputBatch> batch = InputBatch::read(tallies_->game->input, body, {});
    tallies_->inputs += batch ? batch->count : 0;
    return batch ? batch->inputs.size() : 0;
}

}  // namespace tactus::detail
