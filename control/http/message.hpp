// HTTP requests and responses as plain values.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include <tactus/core/address.hpp>

namespace tactus::detail {

/// Names are in lower case when received. A repeated header's values are joined by commas.
using HttpHeaders = std::map<std::string, std::string>;

/// Adds a header that was received, under the rules of HttpHeaders.
void add_header(HttpHeaders& headers, std::string_view name, std::string_view value);

struct HttpRequest {
    std::string method;
    std::string path;                          ///< As sent, without the query.
    std::map<std::string, std::string> query;  ///< Decoded. Of a repeated name, the last value.
    std::multimap<std::string, std::string> replaced_query;  ///< The earlier values of those.
    HttpHeaders headers;
    std::string body;
    Address local;  ///< The address that the client reached, even on a server bound to all.
    Address remote;
};

struct HttpResponse {
    int status = 200;
    std::string content_type;
    std::string body;
    HttpHeaders headers;  ///< The server adds the content's type and length, and `Connection`.
};

/// An `application/problem+json` response. `detail` may hold any bytes.
HttpResponse problem(int status, std::string_view detail);

/// Thrown by a handler, it becomes `problem(status, detail)`.
class HttpError : public std::runtime_error {
public:
    HttpError(int status, const std::string& detail)
        : std::runtime_error(detail), status_(status), detail_(detail) {}

    int status() const { return status_; }
    const std::string& detail() const { return detail_; }

private:
    int status_;
    std::string detail_;  ///< Whole, where `what()` would stop at a zero byte.
};

}  // namespace tactus::detail
