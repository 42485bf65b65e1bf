#include <algorithm>
#include <utility>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/core.h>

#include <tactus/control/http/url.hpp>
#include <tactus/control/http/wire.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

namespace http = boost::beast::http;

std::string_view view_of(boost::beast::string_view text) {
    return {text.data(), text.size()};
}

/// Beast's parser, within limits. Its own limit on headers holds for each piece that it is given,
/// not for their sum, and it has none on the lines between and after chunks.
template <bool IsRequest>
class BoundedParser {
public:
    explicit BoundedParser(std::size_t max_body_bytes) : max_body_bytes_(max_body_bytes) {
        beast.header_limit(max_http_header_bytes);
        beast.body_limit(max_body_bytes);
    }

    bool read(std::string& input) {
        std::size_t used = 0;
        boost::beast::error_code error;
        while (!error && !beast.is_done() && used < input.size()) {
            const bool in_header = !beast.is_header_done();
            const std::size_t room = max_http_header_bytes - (in_header ? header_bytes_ : 0);
            const std::size_t offered = std::min(input.size() - used, room);
            const std::size_t taken = beast.put(boost::asio::buffer(&input[used], offered), error);
            used += taken;
            header_bytes_ += in_header ? taken : 0;
            if (error == http::error::need_more && taken > 0) {
                error = {};
            } else if (error == http::error::need_more && offered == room) {
                error = http::error::header_limit;
            }
            if (in_header && beast.is_header_done()) {
                collect_headers();
            }
        }
        if (error && error != http::error::need_more) {
            throw refusal(error);
        }
        input.erase(0, used);
        return beast.is_done();
    }

    http::parser<IsRequest, http::string_body> beast;
    HttpHeaders headers;

private:
    /// Done before the body, because Beast mixes a chunked body's trailers in with the headers.
    void collect_headers() {
        for (const auto& field : beast.get()) {
            std::string& value = headers[lower_case(view_of(field.name_string()))];
            value += value.empty() ? "" : ", ";
            value += view_of(field.value());
        }
        // Beast would take such a body for the next message.
        const auto encoding = headers.find("transfer-encoding");
        if (encoding != headers.end() && lower_case(encoding->second) != "chunked") {
            throw HttpError(400, "the only Transfer-Encoding supported is chunked");
        }
    }

    HttpError refusal(const boost::beast::error_code& error) const {
        if (error == http::error::header_limit) {
            return {431, fmt::format("the headers exceed {} bytes", max_http_header_bytes)};
        }
        if (error == http::error::body_limit) {
            return {413, fmt::format("the body exceeds {} bytes", max_body_bytes_)};
        }
        return {400, fmt::format("the message is not plain HTTP/1.1 ({})", error.message())};
    }

    std::size_t max_body_bytes_;
    std::size_t header_bytes_ = 0;
};

/// Escaping keeps a line break in a value from starting a header of its own.
void write_header(std::string& out, std::string_view name, std::string_view value) {
    out += fmt::format("{}: {}\r\n", printable(name), printable(value));
}

}  // namespace

struct HttpRequestReader::Parser : BoundedParser<true> {
    using BoundedParser::BoundedParser;
};

HttpRequestReader::HttpRequestReader()
    : parser_(std::make_unique<Parser>(max_http_request_body_bytes)) {}

HttpRequestReader::~HttpRequestReader() = default;

bool HttpRequestReader::read(std::string& input) {
    // Some clients follow a body with a line break that they do not count.
    if (!parser_->beast.got_some()) {
        input.erase(0, input.find_first_not_of("\r\n"));
    }
    return parser_->read(input);
}

bool HttpRequestReader::expects_continue() const {
    const auto expect = parser_->headers.find("expect");
    return expect != parser_->headers.end() && lower_case(expect->second) == "100-continue" &&
           parser_->beast.get().version() >= 11;
}

bool HttpRequestReader::is_head() const {
    return parser_->beast.get().method() == http::verb::head;
}

bool HttpRequestReader::keep_alive() const {
    return parser_->beast.keep_alive();
}

HttpRequest HttpRequestReader::take() {
    auto& message = parser_->beast.get();
    HttpRequest request{.method = std::string{view_of(message.method_string())},
                        .headers = std::move(parser_->headers),
                        .body = std::move(message.body())};
    parse_target(view_of(message.target()), request);
    return request;
}

struct HttpResponseReader::Parser : BoundedParser<false> {
    using BoundedParser::BoundedParser;
};

HttpResponseReader::HttpResponseReader(bool answers_head)
    : parser_(std::make_unique<Parser>(max_http_response_body_bytes)) {
    parser_->beast.skip(answers_head);
}

HttpResponseReader::~HttpResponseReader() = default;

bool HttpResponseReader::read(std::string& input) {
    return parser_->read(input);
}

bool HttpResponseReader::read_end() {
    return parser_->beast.is_header_done() && parser_->beast.need_eof();
}

bool HttpResponseReader::keep_alive() const {
    return parser_->beast.keep_alive();
}

HttpResponse HttpResponseReader::take() {
    auto& message = parser_->beast.get();
    return {.status = static_cast<int>(message.result_int()),
            .content_type = std::string{view_of(message[http::field::content_type])},
            .body = std::move(message.body()),
            .headers = std::move(parser_->headers)};
}

std::string write_request(std::string_view method, std::string_view target,
                          const HttpHeaders& headers, std::string_view body) {
    std::string out = fmt::format("{} {} HTTP/1.1\r\n", method, target);
    for (const auto& [name, value] : headers) {
        write_header(out, name, value);
    }
    if (!body.empty() || (method != "GET" && method != "HEAD")) {
        write_header(out, "Content-Length", std::to_string(body.size()));
    }
    out += "\r\n";
    out += body;
    return out;
}

std::string write_response(const HttpResponse& response, bool answers_head, bool keep_alive) {
    const bool has_content = response.status != 204 && response.status != 304;
    std::string out =
        fmt::format("HTTP/1.1 {} {}\r\n", response.status, status_title(response.status));
    if (!response.content_type.empty()) {
        write_header(out, "Content-Type", response.content_type);
    }
    if (has_content) {
        write_header(out, "Content-Length", std::to_string(response.body.size()));
    }
    write_header(out, "Connection", keep_alive ? "keep-alive" : "close");
    for (const auto& [name, value] : response.headers) {
        write_header(out, name, value);
    }
    out += "\r\n";
    if (has_content && !answers_head) {
        out += response.body;
    }
    return out;
}

std::string_view status_title(int status) {
    return view_of(http::obsolete_reason(http::int_to_status(status)));
}

}  // namespace tactus::detail
