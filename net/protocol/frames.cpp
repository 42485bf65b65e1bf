#include <tactus/net/protocol/frames.hpp>

namespace tactus::detail {
namespace {

constexpr std::uint64_t types(std::initializer_list<FrameType> list) {
    std::uint64_t mask = 0;
    for (const FrameType type : list) {
        mask |= std::uint64_t{1} << static_cast<int>(type);
    }
    return mask;
}

using enum FrameType;
constexpr std::uint64_t from_either = types({segment, segment_ack, close});
constexpr std::uint64_t from_client =
    from_either | types({inputs, ready, chunk_ack, path_response, desync, resume, checksum});
constexpr std::uint64_t from_server =
    from_either | types({snapshot, chunk, path_challenge, new_id});

}  // namespace

void Frames::write(Side sender, ByteWriter& out) const {
    const auto begin = [&](bool present, FrameType type) {
        if (present) {
            out.u8(static_cast<std::uint8_t>(type));
        }
        return present;
    };
    begin(ready, FrameType::ready);
    begin(resume, FrameType::resume);
    if (begin(segment.has_value(), FrameType::segment)) {
        out.u16(segment->offset);
        out.sized_bytes(segment->bytes);
    }
    if (begin(segment_ack.has_value(), FrameType::segment_ack)) {
        out.u16(*segment_ack);
    }
    if (begin(close.has_value(), FrameType::close)) {
        close->write(out);
    }
    if (begin(chunk_ack.has_value(), FrameType::chunk_ack)) {
        out.varint(chunk_ack->first_missing);
        out.u64(chunk_ack->later);
    }
    if (begin(path_response.has_value(), FrameType::path_response)) {
        out.u64(*path_response);
    }
    if (begin(desync.has_value(), FrameType::desync)) {
        out.sized_bytes(*desync);
    }
    if (begin(checksum.has_value(), FrameType::checksum)) {
        out.u8(checksum->run);
        out.u24(checksum->step);
        out.u32(checksum->sum);
    }
    if (begin(chunk.has_value(), FrameType::chunk)) {
        out.varint(chunk->index);
        out.sized_bytes(chunk->bytes);
    }
    if (begin(path_challenge.has_value(), FrameType::path_challenge)) {
        out.u64(*path_challenge);
    }
    if (begin(new_id.has_value(), FrameType::new_id)) {
        out.u64(new_id->value);
    }
    if (begin(body.has_value(), sender == Side::client ? inputs : snapshot)) {
        out.bytes(*body);
    }
}

bool Frames::read(Side sender, Bytes bytes) {
    std::uint64_t allowed = sender == Side::client ? from_client : from_server;
    ByteReader in(bytes);
    while (!in.at_end()) {
        const auto type = static_cast<FrameType>(in.u8());
        if (type >= first_skippable) [[unlikely]] {
            in.sized_bytes();
            // Only an unbroken run of them at the start counts.
            const bool is_at_start =
                allowed == (sender == Side::client ? from_client : from_server);
            additions = is_at_start ? bytes.first(bytes.size() - in.rest().size()) : additions;
            continue;
        }
        if ((allowed & types({type})) == 0) {
            return false;
        }
        allowed &= ~types({type});
        switch (type) {
            case FrameType::segment: segment = {in.u16(), in.sized_bytes()}; break;
            case FrameType::segment_ack: segment_ack = in.u16(); break;
            case FrameType::close: close = CloseMessage::read(in); break;
            case FrameType::ready: ready = true; break;
            case FrameType::resume: resume = true; break;
            case FrameType::chunk_ack: chunk_ack = {in.varint(), in.u64()}; break;
            case FrameType::path_response: path_response = in.u64(); break;
            case FrameType::desync: desync = in.sized_bytes(); break;
            case FrameType::checksum: checksum = {in.u8(), in.u24(), in.u32()}; break;
            case FrameType::chunk: chunk = {in.varint(), in.sized_bytes()}; break;
            case FrameType::path_challenge: path_challenge = in.u64(); break;
            case FrameType::new_id: new_id = {in.u64()}; break;
            default: body = in.bytes(in.rest().size());
        }
    }
    return in.ok();
}

void AddedFrames::write(ByteWriter& out) const {
    const auto write_bytes = [&](FrameType type, const std::optional<Bytes>& bytes) {
        if (bytes) {
            out.u8(static_cast<std::uint8_t>(type));
            out.sized_bytes(*bytes);
        }
    };
    const auto write_number = [&](FrameType type, const auto& number) {
        if (number) {
            write_bytes(type,
                        Bytes(std::bit_cast<std::array<std::uint8_t, sizeof *number>>(*number)));
        }
    };
    write_bytes(FrameType::unreliable, unreliable);
    write_bytes(FrameType::chunk_gaps, chunk_gaps);
    write_number(FrameType::abilities, abilities);
    write_number(FrameType::stream_limit, stream_limit);
    write_number(FrameType::throttle, throttle);
    write_number(FrameType::tick_phase, tick_phase);
    write_number(FrameType::profile, profile);
    write_bytes(FrameType::mispredictions, mispredictions);
    if (piece) {
        out.u8(static_cast<std::uint8_t>(FrameType::piece));
        out.varint(static_cast<std::uint32_t>(3 + piece->bytes.size()));
        out.u8(piece->index);
        out.u8(piece->count);
        out.u8(piece->since_first);
        out.bytes(piece->bytes);
    }
}

AddedFrames AddedFrames::read(const Frames& frames) {
    AddedFrames added;
    for (ByteReader in(frames.additions); !in.at_end();) {
        const auto type = static_cast<FrameType>(in.u8());
        const Bytes bytes = in.sized_bytes();
        // A later release may append to any of them.
        const auto read_number = [&]<class Number>(std::optional<Number>& number) {
            if (bytes.size() >= sizeof(Number)) {
                number = load<Number>(bytes.data());
            }
        };
        switch (type) {
            case FrameType::unreliable: added.unreliable = bytes; break;
            case FrameType::chunk_gaps: added.chunk_gaps = bytes; break;
            case FrameType::abilities: read_number(added.abilities); break;
            case FrameType::stream_limit: read_number(added.stream_limit); break;
            case FrameType::throttle: read_number(added.throttle); break;
            case FrameType::tick_phase: read_number(added.tick_phase); break;
            case FrameType::profile: read_number(added.profile); break;
            case FrameType::mispredictions: added.mispredictions = bytes; break;
            case FrameType::piece: {
                ByteReader body(bytes);
                added.piece = {body.u8(), body.u8(), body.u8(), body.rest()};
                break;
            }
            default: break;
        }
    }
    return added;
}

}  // namespace tactus::detail
