// Between our HTTP messages and Boost.Beast, which parses and writes them for the servers.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include <tactus/control/http/message.hpp>

namespace tactus::detail {

/// The first line and all headers together. A request with more gets 431.
inline constexpr std::size_t max_http_header_bytes = 8 << 10;

/// The API's requests are a few fields of JSON. A larger body gets 413.
inline constexpr std::size_t max_http_request_body_bytes = 256 << 10;

/// Beast's parser for one request, filling an HttpRequest. Beast's own `request_parser` would keep
/// any number of headers that arrive one at a time, and would mix trailers in with them.
class HttpRequestParser : public boost::beast::http::basic_parser<true> {
public:
    using ErrorCode = boost::beast::error_code;

    HttpRequestParser();

    /// True if the client holds its body back until it is told "100 Continue".
    bool expects_continue() const;

    bool is_head() const { return is_head_; }

    /// The request, but for its addresses. Throws an HttpError if its target is malformed.
    HttpRequest take();

private:
    using Text = boost::beast::string_view;
    using Length = boost::optional<std::uint64_t>;

    void on_request_impl(boost::beast::http::verb verb, Text method, Text target, int version,
                         ErrorCode& error) override;
    void on_field_impl(boost::beast::http::field field, Text name, Text value,
                       ErrorCode& error) override;
    void on_header_impl(ErrorCode& error) override;
    std::size_t on_body_impl(Text bytes, ErrorCode& error) override;
    std::size_t on_chunk_body_impl(std::uint64_t remaining, Text bytes, ErrorCode& error) override;

    void on_response_impl(int, Text, int, ErrorCode&) override {}
    void on_body_init_impl(const Length&, ErrorCode&) override {}
    void on_chunk_header_impl(std::uint64_t, Text, ErrorCode&) override {}
    void on_finish_impl(ErrorCode&) override {}

    HttpRequest request_;
    std::string target_;
    int version_ = 0;  ///< 11 for HTTP/1.1.
    bool is_head_ = false;
    std::size_t header_bytes_ = 0;  ///< Of the names and values kept so far.
};

/// The answer to a request that Beast could not read. None if the connection failed or was closed,
/// so that nobody is there to take one.
std::optional<HttpResponse> refusal_for(const boost::beast::error_code& error);

using BeastResponse = boost::beast::http::response<boost::beast::http::string_body>;

/// The answer to HEAD states its body's length, and leaves the body out.
BeastResponse to_beast(HttpResponse response, bool answers_head, bool keep_alive);

}  // namespace tactus::detail
