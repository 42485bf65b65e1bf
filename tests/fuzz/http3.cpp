// A browser's request for a WebTransport session, as its stream brings it.
#include <tactus/control/webtransport/session.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {

std::vector<ByteVector> seeds() {
    const std::string request = http3_headers_frame({{":method", "CONNECT"},
                                                     {":protocol", "webtransport"},
                                                     {":authority", "game.example:7778"},
                                                     {"origin", "https://game.example"}});
    return text_seeds({request, "\x21\x02hi" + request, http3_control_stream()});
}

void run(Bytes input) {
    Http3HeaderReader whole;
    whole.read(input);

    Http3HeaderReader piecemeal;
    const std::size_t piece = input.empty() ? 1 : 1 + input.back() % 16;
    for (std::size_t at = 0; at < input.size(); at += piece) {
        piecemeal.read(input.subspan(at, std::min(piece, input.size() - at)));
    }
    require(whole.headers() == piecemeal.headers() && whole.error() == piecemeal.error(),
            "where a stream is cut changes nothing");
    require(!whole.headers() || !whole.error(), "a request is read or refused, and not both");
    if (whole.headers()) {
        judge_webtransport_request(*whole.headers(), {});
    }
}

}  // namespace tactus::detail::fuzz
