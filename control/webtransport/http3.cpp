#include <algorithm>
#include <memory>
#include <vector>

#include <nghttp3/nghttp3.h>

#include <tactus/control/webtransport/http3.hpp>

namespace tactus::detail {
namespace {

constexpr std::uint64_t headers_frame_type = 0x01;
constexpr std::uint64_t settings_frame_type = 0x04;

/// DATA, the control stream's frames, and those reserved from HTTP/2. Any other may be skipped.
constexpr std::array<std::uint64_t, 10> frames_out_of_place{0, 2, 3, 4, 5, 6, 7, 8, 9, 0x0d};

/// Each is sent with the value 1. Browsers speak different drafts, and ignore each other's.
constexpr std::array<std::uint64_t, 5> webtransport_settings{
    0x08,        // The extended CONNECT.
    0x33,        // HTTP datagrams.
    0x2b603742,  // WebTransport is on: draft 2, for Chromium and Firefox.
    0xc671706a,  // The most sessions: draft 7.
    0x14e9cd29,  // The same, as later drafts number it.
};

void append_quic_integer(std::string& out, std::uint64_t value) {
    const int size_code = value < 0x40 ? 0 : value < 0x4000 ? 1 : value < 0x4000'0000 ? 2 : 3;
    const int bits = 8 << size_code;
    value |= static_cast<std::uint64_t>(size_code) << (bits - 2);
    for (int shift = bits - 8; shift >= 0; shift -= 8) {
        out += static_cast<char>(value >> shift);
    }
}

std::string http3_frame(std::uint64_t type, const std::string& payload) {
    std::string frame;
    append_quic_integer(frame, type);
    append_quic_integer(frame, payload.size());
    return frame + payload;
}

/// For calls that fail only when memory runs out.
void check_qpack(int result) {
    if (result != 0) {
        throw std::bad_alloc();
    }
}

struct QpackBuffer : nghttp3_buf {
    QpackBuffer() : nghttp3_buf{} {}
    QpackBuffer(const QpackBuffer&) = delete;
    ~QpackBuffer() { nghttp3_buf_free(this, nghttp3_mem_default()); }

    std::string text() const { return {pos, last}; }
};

std::string take_text(nghttp3_rcbuf* counted) {
    const std::unique_ptr<nghttp3_rcbuf, void (*)(nghttp3_rcbuf*)> owner(counted,
                                                                         nghttp3_rcbuf_decref);
    const nghttp3_vec bytes = nghttp3_rcbuf_get_buf(counted);
    return {bytes.base, bytes.base + bytes.len};
}

/// Our settings allow no dynamic table, so each block of headers stands alone.
std::optional<HttpHeaders> decode_headers(Bytes block) {
    nghttp3_qpack_decoder* decoder = nullptr;
    check_qpack(nghttp3_qpack_decoder_new(&decoder, 0, 0, nghttp3_mem_default()));
    const std::shared_ptr<nghttp3_qpack_decoder> decoder_owner(decoder, nghttp3_qpack_decoder_del);
    nghttp3_qpack_stream_context* stream = nullptr;
    check_qpack(nghttp3_qpack_stream_context_new(&stream, 0, nghttp3_mem_default()));
    const std::shared_ptr<nghttp3_qpack_stream_context> stream_owner(
        stream, nghttp3_qpack_stream_context_del);

    HttpHeaders headers;
    for (std::size_t decoded_bytes = 0; decoded_bytes <= Http3HeaderReader::max_bytes;) {
        nghttp3_qpack_nv field{};
        std::uint8_t flags = 0;
        const nghttp3_ssize used = nghttp3_qpack_decoder_read_request(
            decoder, stream, &field, &flags, block.data(), block.size(), 1);
        if (used < 0) {
            return {};
        }
        if ((flags & NGHTTP3_QPACK_DECODE_FLAG_EMIT) == 0) {
            const bool is_whole = (flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL) != 0;
            return is_whole ? std::optional(std::move(headers)) : std::nullopt;
        }
        block = block.subspan(used);
        const std::string name = take_text(field.name);
        const std::string value = take_text(field.value);
        add_header(headers, name, value);
        decoded_bytes += name.size() + value.size() + 1;
    }
    return {};
}

}  // namespace

std::optional<std::uint64_t> take_quic_integer(Bytes& bytes) {
    const std::size_t size = bytes.empty() ? 1 : std::size_t{1} << (bytes.front() >> 6);
    if (bytes.size() < size) {
        return {};
    }
    std::uint64_t value = bytes.front() & 0x3f;
    for (const std::uint8_t byte : bytes.subspan(1, size - 1)) {
        value = value << 8 | byte;
    }
    bytes = bytes.subspan(size);
    return value;
}

std::string http3_control_stream() {
    std::string settings;
    for (const std::uint64_t setting : webtransport_settings) {
        append_quic_integer(settings, setting);
        append_quic_integer(settings, 1);
    }
    constexpr char control_stream_type = 0;
    return control_stream_type + http3_frame(settings_frame_type, settings);
}

std::string http3_headers_frame(const HttpHeaders& headers) {
    // Pseudo-headers must come first, and do, since a colon sorts before every letter.
    std::vector<nghttp3_nv> fields;
    fields.reserve(headers.size());
    for (const auto& [name, value] : headers) {
        fields.push_back({const_cast<std::uint8_t*>(bytes_of(name).data()),
                          const_cast<std::uint8_t*>(bytes_of(value).data()), name.size(),
                          value.size(), NGHTTP3_NV_FLAG_NONE});
    }
    nghttp3_qpack_encoder* encoder = nullptr;
    check_qpack(nghttp3_qpack_encoder_new(&encoder, 0, nghttp3_mem_default()));
    const std::shared_ptr<nghttp3_qpack_encoder> owner(encoder, nghttp3_qpack_encoder_del);
    QpackBuffer prefix;
    QpackBuffer lines;
    QpackBuffer table_changes;
    check_qpack(nghttp3_qpack_encoder_encode(encoder, &prefix, &lines, &table_changes, 0,
                                             fields.data(), fields.size()));
    return http3_frame(headers_frame_type, prefix.text() + lines.text());
}

void Http3HeaderReader::read(Bytes bytes) {
    if (headers_ || error_) {
        return;
    }
    stream_ += text_of(bytes.first(std::min(bytes.size(), max_bytes - stream_.size())));
    read_frames();
    if (!headers_ && !error_ && stream_.size() == max_bytes) {
        error_ = Http3Error::excessive_load;
    }
    if (headers_ || error_) {
        std::string{}.swap(stream_);
    }
}

void Http3HeaderReader::read_frames() {
    while (!headers_ && !error_) {
        Bytes rest = bytes_of(stream_).subspan(frame_start_);
        const std::optional<std::uint64_t> type = take_quic_integer(rest);
        const std::optional<std::uint64_t> size = type ? take_quic_integer(rest) : std::nullopt;
        if (!size) {
            return;
        }
        if (std::ranges::count(frames_out_of_place, *type) > 0) {
            error_ = Http3Error::frame_unexpected;
        } else if (*size > max_bytes) {
            error_ = Http3Error::excessive_load;
        } else if (*size > rest.size()) {
            return;
        } else if (*type == headers_frame_type) {
            headers_ = decode_headers(rest.first(*size));
            error_ = headers_ ? std::nullopt : std::optional(Http3Error::message_error);
        } else {
            frame_start_ = stream_.size() - rest.size() + *size;
        }
    }
}

}  // namespace tactus::detail
