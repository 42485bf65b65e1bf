// HTTP requests, responses, targets and URLs. They are only parsed: no socket is opened.
#include <tactus/control/http/url.hpp>
#include <tactus/control/http/wire.hpp>
#include <tactus/control/support/input_error.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {
namespace {

/// Gives the reader the text in two parts, as a socket might. True if it has a whole message.
bool feed(auto& reader, std::string_view text) {
    std::string arrived(text.substr(0, text.size() / 2));
    return reader.read(arrived) || reader.read(arrived.append(text.substr(text.size() / 2)));
}

void read_request(std::string_view text) {
    HttpRequestReader reader;
    if (feed(reader, text)) {
        require(reader.take().path.starts_with('/'), "a path starts with a slash");
    }
}

void read_response(std::string_view text) {
    HttpResponseReader reader(false);
    if (feed(reader, text) || reader.read_end()) {
        reader.take();
    }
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
        "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 2\r\n\r\nok",
        "http://[2001:db8::1]:8080/prefix/",
        "/a?b=%41&c",
    });
}

void run(Bytes input) {
    for (const auto read : {read_request, read_response, read_target, read_url}) {
        try {
            read(text_of(input));
        } catch (const HttpError& error) {
            write_response(problem(error.status(), error.detail()), false, false);
        } catch (const InputError& error) {
            require(*error.what() != '\0', "a refusal says why");
        }
    }
}

}  // namespace tactus::detail::fuzz
