#include <fstream>

#include <fmt/core.h>
#include <sodium.h>

#include <tactus/control/http/url.hpp>
#include <tactus/control/storage/history/webhook.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/core/bytes.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t least_secret_bytes = 24;

/// Padded or not, and with white space at its end, as the Standard Webhooks libraries take it.
std::optional<std::string> from_base64(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    for (const int variant :
         {sodium_base64_VARIANT_ORIGINAL, sodium_base64_VARIANT_ORIGINAL_NO_PADDING}) {
        std::string bytes(text);
        std::size_t size = 0;
        if (sodium_base642bin(reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size(),
                              text.data(), text.size(), nullptr, &size, nullptr, variant) == 0) {
            return bytes.substr(0, size);
        }
    }
    return {};
}

/// Without the prefix, the libraries still decode a secret, and receivers written for release 0.1
/// use its bytes as they are. So both keys sign.
std::vector<std::string> signing_keys(std::string_view secret) {
    constexpr std::string_view prefix = "whsec_";
    std::vector<std::string> keys;
    if (secret.starts_with(prefix)) {
        secret.remove_prefix(prefix.size());
    } else {
        keys.emplace_back(secret);
    }
    if (const std::optional<std::string> decoded = from_base64(secret)) {
        keys.push_back(*decoded);
    }
    if (keys.empty()) {
        throw InputError("TACTUS_WEBHOOK_SECRET starts with whsec_, but the rest is not base64");
    }
    if (keys.front().size() < least_secret_bytes) {
        throw InputError(
            "a webhook needs TACTUS_WEBHOOK_SECRET, of at least 24 bytes; make one with: "
            "echo whsec_$(openssl rand -base64 32)");
    }
    // An empty key, from a secret of nothing but white space, is one that anybody could sign with.
    std::erase(keys, std::string());
    return keys;
}

std::string sign_with(const std::string& key, const std::string& signed_text) {
    crypto_auth_hmacsha256_state state;
    std::array<std::uint8_t, crypto_auth_hmacsha256_BYTES> tag{};
    crypto_auth_hmacsha256_init(&state, bytes_of(key).data(), key.size());
    crypto_auth_hmacsha256_update(&state, bytes_of(signed_text).data(), signed_text.size());
    crypto_auth_hmacsha256_final(&state, tag.data());
    std::array<char, 2 * tag.size()> text{};
    return std::string("v1,") + sodium_bin2base64(text.data(), text.size(), tag.data(), tag.size(),
                                                  sodium_base64_VARIANT_ORIGINAL);
}

void check_webhook_url(const std::string& url) {
    if (!(url.starts_with("http://") || url.starts_with("https://")) || !split_url(url)) {
        throw InputError("webhook.url is malformed; write https://HOST[:PORT]/PATH, or http://");
    }
}

}  // namespace

std::string webhook_signature(std::string_view secret, std::string_view id, std::int64_t seconds,
                              std::string_view body) {
    const std::string signed_text = fmt::format("{}.{}.{}", id, seconds, body);
    std::string signatures;
    for (const std::string& key : signing_keys(secret)) {
        signatures += (signatures.empty() ? "" : " ") + sign_with(key, signed_text);
    }
    return signatures;
}

WebhookClient::WebhookClient(WebhookSettings settings)
    : settings_(std::move(settings)), session_(settings_.ca_file) {
    check_webhook_url(settings_.url);
    signing_keys(settings_.secret);
    if (!settings_.ca_file.empty() && !std::ifstream(settings_.ca_file)) {
        throw InputError("cannot read webhook.ca_file, " + settings_.ca_file.string());
    }
}

void WebhookClient::post(const std::string& id, const std::string& body,
                         const std::stop_token& stop) {
    const std::int64_t seconds = wall_time_now().time_since_epoch() / 1s;
    const std::string all = webhook_signature(settings_.secret, id, seconds, body);
    const std::string first = all.substr(0, all.find(' '));
    const auto send = [&](bool has_one_signature) {
        return session_
            .send({.method = "POST",
                   .url = settings_.url,
                   .headers = {{"Content-Type", "application/json"},
                               {"webhook-id", id},
                               {"webhook-timestamp", std::to_string(seconds)},
                               {"webhook-signature", has_one_signature ? first : all}},
                   .body = body,
                   .may_repeat = true,  // Delivery is at least once, so receivers expect repeats.
                   .timeout = settings_.timeout,
                   .stop = stop})
            .status;
    };
    int status = send(wants_one_signature_);
    // A receiver that was written for release 0.1 may compare the whole header with one signature.
    if (first != all && status / 100 == 4 && status != 429) {
        status = send(!wants_one_signature_);
        wants_one_signature_ ^= status / 100 == 2;
    }
    if (status / 100 != 2) {
        throw std::runtime_error(fmt::format("it answered {}", status));
    }
}

}  // namespace tactus::detail
