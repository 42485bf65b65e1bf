// A blocking HTTP client for one server, which keeps its connection between requests.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <tactus/control/http/message.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/core/time.hpp>
#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {

/// No connection could be made. A POST has then not been sent.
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
    /// std::runtime_error if none came within the timeout. A POST is never sent twice.
    HttpResponse request(std::string_view method, std::string_view target,
                         std::string_view body = {}, HttpHeaders headers = {});

private:
    Descriptor connect(Instant deadline) const;

    /// Nothing if the connection ended before the first byte of an answer.
    std::optional<HttpResponse> exchange(Descriptor socket, std::string_view message, bool is_head,
                                         Instant deadline);

    void send(const Descriptor& socket, std::string_view message, Instant deadline) const;

    /// Appends to `input`. False if the connection has ended.
    bool receive(const Descriptor& socket, std::string& input, Instant deadline) const;

    void wait(const Descriptor& socket, short events, Instant deadline) const;

    HttpUrl url_;
    std::string bearer_key_;
    Duration timeout_;
    Descriptor kept_;  ///< Open only between two requests, after a whole response.
};

}  // namespace tactus::detail
