// The little of HTTP/3 (RFC 9114) that opens a WebTransport session. nghttp3 codes the headers; the
// release in Debian knows nothing of WebTransport, so the frames around them are made here.
#pragma once

#include <optional>
#include <string>

#include <tactus/control/http/message.hpp>
#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// The codes with which a connection is closed.
enum class Http3Error : std::uint16_t {
    none = 0x100,
    stream_creation_error = 0x103,
    frame_unexpected = 0x105,
    excessive_load = 0x107,
    message_error = 0x10e,
};

/// Reads one of QUIC's variable-length integers from the front of `bytes`, which it shortens. If
/// the integer is not all there it gives none, and leaves them.
std::optional<std::uint64_t> take_quic_integer(Bytes& bytes);

/// The start of a control stream: its type, and the settings that offer WebTransport.
std::string http3_control_stream();

std::string http3_headers_frame(const HttpHeaders& headers);

/// Reads a request stream, in whatever pieces it comes, as far as the end of its headers.
class Http3HeaderReader {
public:
    /// Of the stream up to there, and also of the names and values once they are decoded.
    static constexpr std::size_t max_bytes = 8 << 10;

    /// Bytes that come after the headers, or after an error, are ignored.
    void read(Bytes bytes);

    /// With the pseudo-headers, such as ":method".
    const std::optional<HttpHeaders>& headers() const { return headers_; }
    void forget_headers() { headers_ = HttpHeaders{}; }
    std::optional<Http3Error> error() const { return error_; }

private:
    void read_frames();

    std::string stream_;
    std::size_t frame_start_ = 0;  ///< The frames before this were skipped.
    std::optional<HttpHeaders> headers_;
    std::optional<Http3Error> error_;
};

}  // namespace tactus::detail
