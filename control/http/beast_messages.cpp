#include <fmt/core.h>

#include <tactus/control/http/beast_messages.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

namespace http = boost::beast::http;

std::string_view view_of(boost::beast::string_view text) {
    return {text.data(), text.size()};
}

}  // namespace

HttpRequestParser::HttpRequestParser() {
    header_limit(max_http_header_bytes);
    body_limit(max_http_request_body_bytes);
}

bool HttpRequestParser::expects_continue() const {
    const auto expect = request_.headers.find("expect");
    return expect != request_.headers.end() && lower_case(expect->second) == "100-continue" &&
           version_ >= 11;
}

HttpRequest HttpRequestParser::take() {
    detail::parse_target(target_, request_);
    return std::move(request_);
}

void HttpRequestParser::on_request_impl(http::verb verb, Text method, Text target, int version,
                                        ErrorCode& /*error*/) {
    is_head_ = verb == http::verb::head;
    request_.method = view_of(method);
    target_ = view_of(target);
    version_ = version;
}

void HttpRequestParser::on_field_impl(http::field /*field*/, Text name, Text value,
                                      ErrorCode& error) {
    if (is_header_done()) {
        return;  // It is a trailer, after a chunked body.
    }
    header_bytes_ += name.size() + value.size();
    if (header_bytes_ > max_http_header_bytes) {
        error = http::error::header_limit;
    } else {
        add_header(request_.headers, view_of(name), view_of(value));
    }
}

void HttpRequestParser::on_header_impl(ErrorCode& error) {
    // Beast would take a body in any other encoding for the start of the next request.
    const auto encoding = request_.headers.find("transfer-encoding");
    if (encoding != request_.headers.end() && lower_case(encoding->second) != "chunked") {
        error = http::error::bad_transfer_encoding;
    }
}

std::size_t HttpRequestParser::on_body_impl(Text bytes, ErrorCode& /*error*/) {
    request_.body += view_of(bytes);
    return bytes.size();
}

std::size_t HttpRequestParser::on_chunk_body_impl(std::uint64_t /*remaining*/, Text bytes,
                                                  ErrorCode& error) {
    return on_body_impl(bytes, error);
}

std::optional<HttpResponse> refusal_for(const boost::beast::error_code& error) {
    if (error.category() != make_error_code(http::error::bad_method).category() ||
        error == http::error::end_of_stream || error == http::error::partial_message) {
        return std::nullopt;
    }
    if (error == http::error::header_limit || error == http::error::buffer_overflow) {
        return problem(431, fmt::format("the headers exceed {} bytes", max_http_header_bytes));
    }
    if (error == http::error::body_limit) {
        return problem(413, fmt::format("the body exceeds {} bytes", max_http_request_body_bytes));
    }
    if (error == http::error::bad_transfer_encoding) {
        return problem(400,
                       "the only Transfer-Encoding supported is chunked, with no Content-Length");
    }
    return problem(400, fmt::format("the message is not plain HTTP/1.1 ({})", error.message()));
}

BeastResponse to_beast(HttpResponse response, bool answers_head, bool keep_alive) {
    const bool has_content = response.status != 204 && response.status != 304;
    BeastResponse message;
    message.result(response.status);
    // Escaping keeps a line break in a value from starting a header of its own.
    if (!response.content_type.empty()) {
        message.set(http::field::content_type, printable(response.content_type));
    }
    if (has_content) {
        message.content_length(response.body.size());
    }
    message.set(http::field::connection, keep_alive ? "keep-alive" : "close");
    for (const auto& [name, value] : response.headers) {
        message.insert(printable(name), printable(value));
    }
    if (has_content && !answers_head) {
        message.body() = std::move(response.body);
    }
    return message;
}

}  // namespace tactus::detail
