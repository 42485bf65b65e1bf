// A blocking HTTP client for one server, which keeps its connection between requests.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <tactus/control/http/curl_session.hpp>
#include <tactus/control/http/message.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// No connection could be made. So the request was certainly not sent.
class NotConnected : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// For one thread at a time.
class HttpClient {
public:
    /// `url` is "http://host[:port][/prefix]", and an empty key sends none. Throws an InputError
    /// if either is malformed. It connects at the first request.
    HttpClient(std::string_view url, std::string bearer_key, Duration timeout = 10s);

    /// Sends a body as JSON. Returns the response whatever its status, and throws a
    /// std::runtime_error if none came within the timeout. A POST or PATCH is never sent twice.
    HttpResponse request(std::string_view method, std::string_view target,
                         std::string_view body = {}, HttpHeaders headers = {});

    void set_timeout(Duration timeout) { timeout_ = timeout; }

private:
    [[noreturn]] void fail(const TransferError& error) const;

    HttpUrl url_;
    std::string bearer_key_;
    Duration timeout_;
    CurlSession session_;
};

}  // namespace tactus::detail
