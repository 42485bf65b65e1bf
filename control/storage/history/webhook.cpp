#include <fstream>

#include <curl/curl.h>
#include <fmt/core.h>
#include <sodium.h>

#include <tactus/control/storage/history/webhook.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/core/bytes.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t least_secret_bytes = 24;

std::string signing_key(std::string_view secret) {
    std::string key(secret);
    if (constexpr std::string_view prefix = "whsec_"; secret.starts_with(prefix)) {
        secret.remove_prefix(prefix.size());
        std::size_t size = 0;
        if (sodium_base642bin(reinterpret_cast<std::uint8_t*>(key.data()), key.size(),
                              secret.data(), secret.size(), nullptr, &size, nullptr,
                              sodium_base64_VARIANT_ORIGINAL) != 0) {
            throw InputError(
                "TACTUS_WEBHOOK_SECRET starts with whsec_, but the rest is not base64");
        }
        key.resize(size);
    }
    if (key.size() < least_secret_bytes) {
        throw InputError(
            "a webhook needs TACTUS_WEBHOOK_SECRET, of at least 24 bytes; make one with: "
            "echo whsec_$(openssl rand -base64 32)");
    }
    return key;
}

void check_webhook_url(const std::string& url) {
    const std::unique_ptr<CURLU, void (*)(CURLU*)> parts(curl_url(), curl_url_cleanup);
    if (!(url.starts_with("http://") || url.starts_with("https://")) ||
        curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
        throw InputError("webhook.url is malformed; write https://HOST[:PORT]/PATH, or http://");
    }
}

std::size_t ignore_body(char*, std::size_t size, std::size_t count, void*) {
    return size * count;
}

int abort_if_stopped(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return stop != nullptr && static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

std::string webhook_signature(std::string_view secret, std::string_view id, std::int64_t seconds,
                              std::string_view body) {
    const std::string key = signing_key(secret);
    const std::string signed_text = fmt::format("{}.{}.{}", id, seconds, body);
    crypto_auth_hmacsha256_state state;
    std::array<std::uint8_t, crypto_auth_hmacsha256_BYTES> tag{};
    crypto_auth_hmacsha256_init(&state, bytes_of(key).data(), key.size());
    crypto_auth_hmacsha256_update(&state, bytes_of(signed_text).data(), signed_text.size());
    crypto_auth_hmacsha256_final(&state, tag.data());
    std::array<char, 2 * tag.size()> text{};
    return std::string("v1,") + sodium_bin2base64(text.data(), text.size(), tag.data(), tag.size(),
                                                  sodium_base64_VARIANT_ORIGINAL);
}

WebhookClient::WebhookClient(WebhookSettings settings)
    : settings_(std::move(settings)), curl_(curl_easy_init(), curl_easy_cleanup) {
    check_webhook_url(settings_.url);
    signing_key(settings_.secret);
    CURL* curl = curl_.get();
    if (curl == nullptr) {
        throw std::runtime_error("libcurl did not start");
    }
    if (!settings_.ca_file.empty()) {
        if (!std::ifstream(settings_.ca_file)) {
            throw InputError("cannot read webhook.ca_file, " + settings_.ca_file.string());
        }
        curl_easy_setopt(curl, CURLOPT_CAINFO, settings_.ca_file.c_str());
        curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
    }
    // libcurl checks certificates and follows no redirect, unless it is told otherwise.
    curl_easy_setopt(curl, CURLOPT_URL, settings_.url.c_str());
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "tactus");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(settings_.timeout / 1ms));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, ignore_body);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_stopped);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

void WebhookClient::post(const std::string& id, const std::string& body, std::stop_token stop) {
    const std::int64_t seconds = wall_time_now().time_since_epoch() / 1s;
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
    for (const std::string& header :
         {std::string("Content-Type: application/json"), std::string("Expect:"),
          "webhook-id: " + id, fmt::format("webhook-timestamp: {}", seconds),
          "webhook-signature: " + webhook_signature(settings_.secret, id, seconds, body)}) {
        headers.reset(curl_slist_append(headers.release(), header.c_str()));
    }
    CURL* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
    const CURLcode outcome = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, nullptr);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, nullptr);
    if (outcome != CURLE_OK) {
        throw std::runtime_error(curl_easy_strerror(outcome));
    }
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 != 2) {
        throw std::runtime_error(fmt::format("it answered {}", status));
    }
}

}  // namespace tactus::detail
