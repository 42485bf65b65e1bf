#include <zstd.h>

#include <tactus/replay/file_format.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t checked_header_bytes = BlockHeader::size - 4;

std::uint32_t header_check(Bytes header) {
    return static_cast<std::uint32_t>(hash_bytes(header.first(checked_header_bytes)));
}

}  // namespace

std::array<std::uint8_t, BlockHeader::size> BlockHeader::bytes() const {
    std::array<std::uint8_t, size> header{};
    ByteWriter out(header);
    out.u8(static_cast<std::uint8_t>(kind));
    out.u64(step.number);
    out.u32(body_bytes);
    out.u32(header_check(header));
    return header;
}

std::optional<BlockHeader> BlockHeader::read(Bytes bytes) {
    ByteReader in(bytes);
    const BlockHeader header{
        static_cast<Kind>(in.u8()), {static_cast<std::int64_t>(in.u64())}, in.u32()};
    const std::uint32_t check = in.u32();
    const bool is_in_range = header.step >= Step{} && header.step.number <= max_step_number &&
                             header.body_bytes <= max_block_bytes;
    return in.ok() && check == header_check(bytes) && is_in_range ? std::optional(header)
                                                                  : std::nullopt;
}

RecordingTitle RecordingTitle::of(const Map& map) {
    return {.game = map.game().name,
            .game_version = static_cast<std::uint32_t>(map.game().version),
            .build_id = map.game().build_id,
            .map = map.name(),
            .steps_per_second = static_cast<std::uint16_t>(map.rate().per_second),
            .compiled_map = std::string(text_of(map.compiled()))};
}

std::string RecordingTitle::write() const {
    const std::string packed_map = compressed(bytes_of(compiled_map));
    std::vector<std::uint8_t> body(128 + host.size() + game.size() + map.size() +
                                   packed_map.size());
    ByteWriter out(body);
    out.bytes(signer);
    out.u64(match.value);
    out.u32(epoch);
    out.u64(unix_ms);
    out.sized_bytes(bytes_of(host));
    out.sized_bytes(bytes_of(game));
    out.u32(game_version);
    out.u64(build_id);
    out.sized_bytes(bytes_of(map));
    out.u16(steps_per_second);
    out.sized_bytes(bytes_of(packed_map));
    return std::string(text_of(out.written()));
}

std::optional<RecordingTitle> RecordingTitle::read(Bytes body) {
    ByteReader in(body);
    const auto text = [&] { return std::string(text_of(in.sized_bytes())); };
    RecordingTitle title{.signer = in.array<sizeof(Key)>(),
                         .match = {in.u64()},
                         .epoch = in.u32(),
                         .unix_ms = static_cast<std::int64_t>(in.u64()),
                         .host = text(),
                         .game = text(),
                         .game_version = in.u32(),
                         .build_id = in.u64(),
                         .map = text(),
                         .steps_per_second = in.u16()};
    std::optional<std::string> compiled = decompressed(in.sized_bytes());
    if (!compiled || title.steps_per_second == 0) {
        return {};
    }
    title.compiled_map = std::move(*compiled);
    return title;
}

Digest block_digest(const Digest& before, Bytes header, Bytes body) {
    return sha256({bytes_of(block_digest_label), before, header, body});
}

std::string compressed(Bytes bytes) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    const std::size_t size = ZSTD_compressCCtx(context.get(), packed.data(), packed.size(),
                                               bytes.data(), bytes.size(), 1);
    if (ZSTD_isError(size) != 0) {
        throw std::runtime_error(std::string("zstd: ") + ZSTD_getErrorName(size));
    }
    packed.resize(size);
    return packed;
}

std::optional<std::string> decompressed(Bytes bytes) {
    // The two values that stand for an error are larger than any size.
    const unsigned long long size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
    if (size > max_block_bytes) {
        return {};
    }
    std::string plain(size, '\0');
    const bool is_whole =
        ZSTD_decompress(plain.data(), plain.size(), bytes.data(), bytes.size()) == size;
    return is_whole ? std::optional(std::move(plain)) : std::nullopt;
}

}  // namespace tactus::detail
