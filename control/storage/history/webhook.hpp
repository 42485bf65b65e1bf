// Posting to a studio's webhook, over HTTP or HTTPS, signed as Standard Webhooks lays down.
#pragma once

#include <stop_token>

#include <tactus/control/http/curl_session.hpp>
#include <tactus/control/storage/history/records.hpp>
#include <tactus/control/storage/history/settings.hpp>

namespace tactus::detail {

/// For each key, "v1," and the base64 of the HMAC-SHA-256 of "ID.SECONDS.BODY", with spaces
/// between. The key of "whsec_BASE64" is the bytes that it stands for. Any other secret is itself a
/// key, and if it is base64 its bytes are a second. Throws an InputError if the first key is too
/// short.
std::string webhook_signature(std::string_view secret, std::string_view id, std::int64_t seconds,
                              std::string_view body);

/// For one thread at a time.
class WebhookClient {
public:
    /// Throws an InputError, which quotes neither the URL nor the secret.
    explicit WebhookClient(WebhookSettings settings);

    /// Throws a std::runtime_error unless the answer is 2xx. A stop cuts it short within a second.
    void post(const std::string& id, const std::string& body, const std::stop_token& stop);

private:
    WebhookSettings settings_;
    CurlSession session_;
    bool wants_one_signature_ = false;  ///< As the receiver last showed.
};

}  // namespace tactus::detail
