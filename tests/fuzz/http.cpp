// HTTP requests, targets and URLs. They are only parsed: no socket is opened.
#include <tactus/control/http/beast_messages.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/input_error.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {
namespace {

/// Gives the parser the text in two parts, as a socket might, and answers as the server would.
void read_request(std::string_view text) {
    HttpRequestParser parser;
    boost::beast::error_code error;
    std::size_t used = 0;
    for (const std::size_t arrived : {text.size() / 2, text.size()}) {
        error = {};
        while (!error && !parser.is_done() && used < arrived) {
            used += parser.put(boost::asio::buffer(&text[used], arrived - used), error);
        }
        if (error && error != boost::beast::http::error::need_more) {
            const std::optional<HttpResponse> refusal = refusal_for(error);
            require(refusal && refusal->status / 100 == 4, "a malformed request gets a 4xx");
            to_beast(*refusal, parser.is_head(), false);
            return;
        }
    }
    if (parser.is_done()) {
        const HttpRequest request = parser.take();
        require(request.path.starts_with('/'), "a path starts with a slash");
        require(request.body.size() <= max_http_request_body_bytes, "a body keeps to its limit");
    }
}

void encode_and_decode(std::string_view text) {
    require(percent_decoded(percent_encoded(text)) == text, "percent-encoding loses nothing");
}

void read_target(std::string_view text) {
    HttpRequest request;
    parse_target(text, request);
}

void read_url(std::string_view text) {
    const HttpUrl url = parse_url(text);
    require(is_visible_ascii(url.authority + url.prefix), "a URL cannot break a request's lines");
}

}  // namespace

std::vector<ByteVector> seeds() {
    return text_seeds({
        "GET /v1/matches?map=a%20b&limit=1+2 HTTP/1.1\r\nHost: a\r\nA: 1\r\nA: 2\r\n\r\n",
        "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
        "PUT http://a/b?c HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\nok",
        "http://[2001:db8::1]:8080/prefix/",
        "/a?b=%41&c",
    });
}

void run(Bytes input) {
    for (const auto read : {read_request, encode_and_decode, read_target, read_url}) {
        try {
            read(text_of(input));
        } catch (const HttpError& error) {
            to_beast(problem(error.status(), error.detail()), false, false);
        } catch (const InputError& error) {
            require(*error.what() != '\0', "a refusal says why");
        }
    }
}

}  // namespace tactus::detail::fuzz
