// Blocking HTTP and HTTPS requests by libcurl, over a connection that is kept between them.
#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>

#include <tactus/control/http/message.hpp>
#include <tactus/control/http/tls/settings.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Room for the metrics of a full host.
inline constexpr std::size_t max_http_response_body_bytes = 64 << 20;

/// A request got no whole response. The message is libcurl's, and never quotes the URL.
class TransferError : public std::runtime_error {
public:
    enum class Kind : std::uint8_t {
        not_sent,   ///< No connection was made.
        untrusted,  ///< The server's certificate was refused.
        no_tls,     ///< The TLS handshake failed. After any later kind, the server may have acted.
        timed_out,
        closed,
        cut_short,
        too_large,
        unreadable,
    };

    TransferError(Kind kind, const std::string& message)
        : std::runtime_error(message), kind_(kind) {}

    Kind kind() const { return kind_; }

private:
    Kind kind_;
};

struct OutgoingRequest {
    std::string method;
    std::string url;
    std::string target;  ///< Unless empty, it is sent as it is, in place of the URL's path.
    HttpHeaders headers;
    std::string_view body;

    /// Whether to send it again if a kept connection closes under it, when the server may already
    /// have carried it out.
    bool may_repeat = false;

    Duration timeout = 10s;  ///< For the whole exchange, connecting included.
    std::stop_token stop;    ///< A stop ends the request within a second.

    /// The request fails if its response has a larger body.
    std::size_t max_response_bytes = max_http_response_body_bytes;
};

/// For one thread at a time. It checks certificates, follows no redirect, and uses no proxy,
/// whatever the environment says.
class CurlSession {
public:
    /// With a `ca_file`, only its certificates are trusted, and not the system's.
    explicit CurlSession(const std::filesystem::path& ca_file = {});

    /// The same, for certificates as PEM text.
    void trust_only(const std::string& authorities);

    /// Sends every request to this "host:port". Its URL then only says which name the certificate
    /// must have.
    void connect_to(const std::string& authority);

    /// Signs every request with AWS Signature Version 4, over all the headers that it is given. One
    /// with any method but GET must be given its Content-Type.
    void sign_for_s3(const std::string& region, const std::string& key_id,
                     const std::string& secret);

    /// Returns the response whatever its status, or throws a TransferError.
    HttpResponse send(const OutgoingRequest& request);

private:
    bool signs_ = false;
    std::shared_ptr<void> connect_to_;  ///< It outlives `curl_`, which points at it.
    std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace tactus::detail
