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

/// The server was reached, and TLS with it failed. Trying again is unlikely to help.
class TlsRefused : public NotConnected {
public:
    using NotConnected::NotConnected;
};

/// For one thread at a time.
class HttpClient {
public:
    /// `url` is "http[s]://host[:port][/prefix]", and an empty key sends none. Throws an InputError
    /// if either is malformed. It connects at the first request. With no `trust`, it goes by the
    /// authorities in the file that TACTUS_CA_FILE names, or else by the system's.
    HttpClient(std::string_view url, std::string bearer_key, Duration timeout = 10s,
               const TlsTrust* trust = nullptr);

    /// Sends a body as JSON. Returns the response whatever its status, and throws a
    /// std::runtime_error if none came within the timeout. A POST or PATCH is never sent twice.
    HttpResponse request(std::string_view method, std::string_view target,
                         std::string_view body = {}, HttpHeaders headers = {});

    void set_timeout(Duration timeout) { timeout_ = timeout; }

private:
    [[noreturn]] void fail(const TransferError& error) const;

    void use_trust(const TlsTrust& trust);

    HttpUrl url_;
    std::string origin_;   ///< The scheme and authority that libcurl is given.
    std::string trusted_;  ///< Whose word is taken for a certificate, for messages.
    std::string bearer_key_;
    Duration timeout_;
    CurlSession session_;
};

}  // namespace tactus::detail
