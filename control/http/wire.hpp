// HTTP/1.1 as bytes, with no socket in sight. Only its source file includes Beast.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <tactus/control/http/message.hpp>

namespace tactus::detail {

/// The first line and all headers together. A request with more gets 431.
inline constexpr std::size_t max_http_header_bytes = 8 << 10;

/// The API's requests are a few fields of JSON. A larger body gets 413.
inline constexpr std::size_t max_http_request_body_bytes = 64 << 10;

/// Room for the metrics of a full host. The client fails on a larger body.
inline constexpr std::size_t max_http_response_body_bytes = 64 << 20;

/// Reads one request, as its bytes arrive.
class HttpRequestReader {
public:
    HttpRequestReader();
    ~HttpRequestReader();

    /// Removes what it can use from the front of `input`. True once the request is whole. Throws
    /// an HttpError, after which the connection's further bytes mean nothing.
    bool read(std::string& input);

    /// True if the client holds its body back until it is told "100 Continue".
    bool expects_continue() const;

    bool is_head() const;
    bool keep_alive() const;

    /// The whole request, but for its addresses. Throws an HttpError.
    HttpRequest take();

private:
    struct Parser;
    std::unique_ptr<Parser> parser_;
};

/// Reads one response, as its bytes arrive.
class HttpResponseReader {
public:
    /// The answer to HEAD states a length, and has no body.
    explicit HttpResponseReader(bool answers_head);
    ~HttpResponseReader();

    /// As `HttpRequestReader::read`.
    bool read(std::string& input);

    /// The server has closed the connection. True if that is how this response ends.
    bool read_end();

    bool keep_alive() const;
    HttpResponse take();

private:
    struct Parser;
    std::unique_ptr<Parser> parser_;
};

std::string write_request(std::string_view method, std::string_view target,
                          const HttpHeaders& headers, std::string_view body);

std::string write_response(const HttpResponse& response, bool answers_head, bool keep_alive);

/// "Not Found" for 404.
std::string_view status_title(int status);

}  // namespace tactus::detail
