#include <memory>

#include <fmt/core.h>
#include <zstd.h>

#include <tactus/control/storage/checkpoints/checkpoint.hpp>
#include <tactus/core/assert.hpp>
#include <tactus/core/hash.hpp>

namespace tactus::detail {
namespace {

// The magic, the version, a checksum of the rest, and then one zstd frame.
constexpr std::string_view checkpoint_magic = "TCKP";
constexpr std::size_t preamble_bytes = 4 + 2 + 8;

/// Higher levels take twice the time to save a twentieth of the size.
constexpr int compression_level = 1;

MutableBytes room_in(std::string& text) {
    return {reinterpret_cast<std::uint8_t*>(text.data()), text.size()};
}

std::uint16_t version_for(const SavedMatch& checkpoint) {
    const bool is_plain =
        checkpoint.options == MatchOptions{} && checkpoint.instruction_keys.empty();
    return is_plain ? plain_checkpoint_version : checkpoint_version;
}

std::size_t room_for_options_and_keys(const SavedMatch& checkpoint) {
    return checkpoint.options.tags.size() * (max_tag_bytes + 1) + checkpoint.options.rules.size() +
           checkpoint.instruction_keys.size() * sizeof(InstructionKey);
}

void write_options_and_keys(const SavedMatch& checkpoint, ByteWriter& out) {
    const MatchOptions& options = checkpoint.options;
    out.sized_bytes(bytes_of(joined_tags(options.tags)));
    out.u8(options.seed ? 1 : 0);
    out.u64(options.seed.value_or(0));
    out.sized_bytes(bytes_of(options.rules));
    out.u16(checkpoint.instruction_keys.size());
    for (const InstructionKey& key : checkpoint.instruction_keys) {
        out.u64(key.key_hash);
        out.u32(key.body_hash);
        out.u64(key.after_step.number);
    }
}

void read_options_and_keys(ByteReader& in, SavedMatch& checkpoint) {
    MatchOptions& options = checkpoint.options;
    if (std::optional<Tags> tags = tags_from(split_tags(text_of(in.sized_bytes())))) {
        options.tags = std::move(*tags);
    } else {
        in.fail();
    }
    const bool has_seed = in.u8() != 0;
    if (const std::uint64_t seed = in.u64(); has_seed) {
        options.seed = seed;
    }
    options.rules = text_of(in.sized_bytes());
    for (int left = in.u16(); left > 0 && in.ok(); --left) {
        checkpoint.instruction_keys.push_back(
            {in.u64(), in.u32(), {static_cast<std::int64_t>(in.u64())}});
    }
}

std::string contents_of(const SavedMatch& checkpoint) {
    constexpr std::size_t fixed_bytes = 128;
    std::string contents(fixed_bytes + checkpoint.map.size() + checkpoint.history.size() +
                             checkpoint.state.size() + room_for_options_and_keys(checkpoint),
                         '\0');
    ByteWriter out(room_in(contents));
    out.u8(static_cast<std::uint8_t>(checkpoint.kind));
    out.u64(checkpoint.match.value);
    out.u32(checkpoint.epoch);
    out.u64(checkpoint.step.number);
    out.u64(checkpoint.time.time_since_epoch().count());
    out.sized_bytes(bytes_of(checkpoint.map));
    out.u64(checkpoint.build);
    out.u64(checkpoint.map_hash);
    out.u8(checkpoint.is_persistent ? 1 : 0);
    out.sized_bytes(bytes_of(checkpoint.history));
    out.sized_bytes(bytes_of(checkpoint.state));
    if (version_for(checkpoint) > plain_checkpoint_version) {
        write_options_and_keys(checkpoint, out);
    }
    require(out.ok(), "a checkpoint fits the room made for it");
    contents.resize(out.size());
    return contents;
}

SavedMatch read_contents(Bytes contents, std::uint16_t version) {
    ByteReader in(contents);
    SavedMatch checkpoint{
        .kind = static_cast<SavedMatch::Kind>(in.u8()),
        .match = {in.u64()},
        .epoch = in.u32(),
        .step = {static_cast<std::int64_t>(in.u64())},
        .time = WallTime{std::chrono::milliseconds{static_cast<std::int64_t>(in.u64())}},
        .map = std::string(text_of(in.sized_bytes())),
        .build = in.u64(),
        .map_hash = in.u64(),
        .is_persistent = in.u8() != 0};
    checkpoint.history = text_of(in.sized_bytes());
    checkpoint.state = text_of(in.sized_bytes());
    if (version > plain_checkpoint_version) {
        read_options_and_keys(in, checkpoint);
    }
    if (!in.finished() || checkpoint.kind > SavedMatch::Kind::last) {
        throw BadCheckpoint("the checkpoint is corrupt: its fields do not add up");
    }
    return checkpoint;
}

}  // namespace

std::string SavedMatch::pack() const {
    thread_local const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> compressor(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    const std::string contents = contents_of(*this);
    std::string packed(preamble_bytes + ZSTD_compressBound(contents.size()), '\0');
    const MutableBytes frame = room_in(packed).subspan(preamble_bytes);
    const std::size_t size = ZSTD_compressCCtx(compressor.get(), frame.data(), frame.size(),
                                               contents.data(), contents.size(), compression_level);
    require(ZSTD_isError(size) == 0, "zstd has the room that it asked for");

    ByteWriter out(room_in(packed));
    out.bytes(bytes_of(checkpoint_magic));
    out.u16(version_for(*this));
    out.u64(hash_bytes(frame.first(size)));
    packed.resize(preamble_bytes + size);
    return packed;
}

SavedMatch SavedMatch::unpack(std::string_view packed) {
    ByteReader in(bytes_of(packed));
    const bool is_ours = text_of(in.bytes(checkpoint_magic.size())) == checkpoint_magic;
    const std::uint16_t version = in.u16();
    const std::uint64_t checksum = in.u64();
    if (!is_ours || !in.ok() || version == 0) {
        throw BadCheckpoint("the checkpoint is corrupt: it does not begin as one");
    }
    if (version > checkpoint_version) {
        throw UnfitCheckpoint(
            fmt::format("the checkpoint is newer than this program: it has version {}, not {}",
                        version, checkpoint_version));
    }
    const Bytes frame = in.rest();
    if (hash_bytes(frame) != checksum) {
        throw BadCheckpoint("the checkpoint is corrupt: its checksum is wrong");
    }
    const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > max_checkpoint_bytes) {
        throw BadCheckpoint("the checkpoint is corrupt: it claims an impossible size");
    }
    std::string contents(size, '\0');
    if (ZSTD_decompress(contents.data(), size, frame.data(), frame.size()) != size) {
        throw BadCheckpoint("the checkpoint is corrupt: it does not decompress");
    }
    return read_contents(bytes_of(contents), version);
}

}  // namespace tactus::detail
