#include <fmt/core.h>

#include <tactus/control/http/client.hpp>
#include <tactus/control/http/tls/certificate.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

HttpClient::HttpClient(std::string_view url, std::string bearer_key, Duration timeout,
                       const TlsTrust* trust)
    : url_(parse_url(url)),
      origin_((url_.is_https ? "https://" : "http://") + url_.authority),
      bearer_key_(std::move(bearer_key)),
      timeout_(timeout) {
    if (printable(bearer_key_) != bearer_key_) {
        throw InputError("the API key holds a line break or another control character; remove it");
    }
    if (url_.is_https && trust != nullptr) {
        use_trust(*trust);
    } else if (url_.is_https) {
        const char* ca_file = std::getenv("TACTUS_CA_FILE");
        use_trust(ca_file != nullptr && *ca_file != '\0' ? load_trust(ca_file) : TlsTrust{});
    }
}

void HttpClient::use_trust(const TlsTrust& trust) {
    trusted_ = trust.source.empty() ? "the system's authorities (TACTUS_CA_FILE names others)"
                                    : trust.source;
    if (!trust.authorities.empty()) {
        session_.trust_only(trust.authorities);
    }
    if (!trust.name.empty()) {
        origin_ = "https://" + trust.name;
        session_.connect_to(url_.authority);
    }
}

HttpResponse HttpClient::request(std::string_view method, std::string_view target,
                                 std::string_view body, HttpHeaders headers) {
    if (!target.starts_with('/') || !is_visible_ascii(target)) {
        throw std::runtime_error(fmt::format(
            "cannot request \"{}\"; start a path with / and percent-encode it", excerpt(target)));
    }
    if (!bearer_key_.empty()) {
        headers["Authorization"] = "Bearer " + bearer_key_;
    }
    if (!body.empty()) {
        headers["Content-Type"] = "application/json";
    }
    try {
        return session_.send({.method = std::string(method),
                              .url = origin_,
                              .target = url_.prefix + std::string(target),
                              .headers = std::move(headers),
                              .body = body,
                              .may_repeat = method != "POST" && method != "PATCH",
                              .timeout = timeout_});
    } catch (const TransferError& error) {
        fail(error);
    }
}

void HttpClient::fail(const TransferError& error) const {
    const std::string& server = url_.authority;
    std::string_view flaw;
    switch (error.kind()) {
        case TransferError::Kind::not_sent:
            throw NotConnected(
                fmt::format("cannot reach {}: {}; is the server running?", server, error.what()));
        case TransferError::Kind::untrusted:
            throw TlsRefused(fmt::format("the certificate of {} is refused, going by {}: {}",
                                         server, trusted_, error.what()));
        case TransferError::Kind::no_tls:
            throw TlsRefused(
                fmt::format("cannot start TLS with {}: {}; does the server have a certificate?",
                            server, error.what()));
        case TransferError::Kind::timed_out:
            throw std::runtime_error(
                fmt::format("{} did not answer within {:.3g} s; is the server overloaded?", server,
                            to_seconds(timeout_)));
        case TransferError::Kind::closed:
            throw std::runtime_error(fmt::format(
                "{} closed the connection without answering; see the server's log", server));
        case TransferError::Kind::cut_short: flaw = "it was cut short"; break;
        case TransferError::Kind::too_large: flaw = "it is too large"; break;
        case TransferError::Kind::unreadable: flaw = "it is not plain HTTP/1.1"; break;
    }
    throw std::runtime_error(fmt::format(
        "cannot read the answer from {}: {}; is that the server's HTTP port?", server, flaw));
}

}  // namespace tactus::detail
