#include <charconv>

#include <fmt/core.h>
#include <sodium.h>
#include <zlib.h>
#include <zstd.h>

#include <tactus/control/maps/tiled/tile_data.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail::tiled {
namespace {

using Buffer = std::vector<std::uint8_t>;

constexpr std::size_t bytes_per_cell = 4;

[[noreturn]] void refuse_cells(const Element& layer, std::string_view format, std::size_t count) {
    layer.fail(
        fmt::format("the {} data is damaged, or is not the {} tiles that width and height "
                    "call for; save the map again in Tiled",
                    format, count));
}

std::vector<std::uint32_t> from_csv(const Element& layer, std::string_view text,
                                    std::size_t count) {
    constexpr std::string_view separators = ", \t\n\r";
    std::vector<std::uint32_t> cells;
    for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(separators, start);
        const std::string_view word = text.substr(start, end - start);
        const auto [stop, error] = std::from_chars(word.begin(), word.end(), cells.emplace_back());
        const std::string_view rest(stop, word.end());
        if (error != std::errc{} || (!rest.empty() && rest != ".0")) {
            layer.fail(
                fmt::format("\"{}\" is not a tile id; save the map again in Tiled", excerpt(word)));
        }
        start = text.find_first_not_of(separators, end);
    }
    if (cells.size() != count) {
        layer.fail(
            fmt::format("has {} tiles where width and height call for {}; save the map "
                        "again in Tiled",
                        cells.size(), count));
    }
    return cells;
}

// These three give nothing for damaged data, or for data that would outgrow `size`.

Buffer from_base64(std::string_view text) {
    Buffer bytes(text.size() + 1);
    std::size_t size = 0;
    const int error = sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(),
                                        " \t\n\r", &size, nullptr, sodium_base64_VARIANT_ORIGINAL);
    bytes.resize(error == 0 ? size : 0);
    return bytes;
}

Buffer from_deflate(Buffer packed, std::size_t size) {
    constexpr int zlib_or_gzip_header = 32;
    Buffer bytes(size);
    z_stream stream{.next_in = packed.data(),
                    .avail_in = static_cast<uInt>(packed.size()),
                    .next_out = bytes.data(),
                    .avail_out = static_cast<uInt>(size)};
    const bool ended = inflateInit2(&stream, MAX_WBITS + zlib_or_gzip_header) == Z_OK &&
                       inflate(&stream, Z_FINISH) == Z_STREAM_END;
    bytes.resize(ended ? stream.total_out : 0);
    inflateEnd(&stream);
    return bytes;
}

Buffer from_zstd(const Buffer& packed, std::size_t size) {
    Buffer bytes(size);
    const std::size_t result = ZSTD_decompress(bytes.data(), size, packed.data(), packed.size());
    bytes.resize(ZSTD_isError(result) ? 0 : result);
    return bytes;
}

}  // namespace

std::vector<std::uint32_t> decode_cells(const Element& layer, const Element& chunk,
                                        std::size_t count) {
    const std::string_view encoding = layer.text("encoding");
    if (encoding.empty() || encoding == "csv") {
        return from_csv(layer, chunk.data, count);
    }
    if (encoding != "base64") {
        layer.fail(
            fmt::format("encoding \"{}\" is not supported; set the map's Tile Layer Format "
                        "to CSV or Base64",
                        excerpt(encoding)));
    }

    Buffer bytes = from_base64(chunk.data);
    const std::string_view compression = layer.text("compression");
    if (compression == "zlib" || compression == "gzip") {
        bytes = from_deflate(std::move(bytes), count * bytes_per_cell);
    } else if (compression == "zstd") {
        bytes = from_zstd(bytes, count * bytes_per_cell);
    } else if (!compression.empty()) {
        layer.fail(fmt::format("compression \"{}\" is not supported; use zlib, gzip, zstd or none",
                               excerpt(compression)));
    }
    if (bytes.size() != count * bytes_per_cell) {
        refuse_cells(layer, compression.empty() ? encoding : compression, count);
    }

    std::vector<std::uint32_t> cells(count);
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        cells[index / bytes_per_cell] |= std::uint32_t{bytes[index]}
                                         << (index % bytes_per_cell * 8);
    }
    return cells;
}

}  // namespace tactus::detail::tiled
