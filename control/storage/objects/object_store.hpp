// A bucket of an S3-compatible store. libcurl signs the requests.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include <tactus/control/http/curl_session.hpp>
#include <tactus/control/storage/objects/settings.hpp>
#include <tactus/control/support/circuit_breaker.hpp>

namespace tactus::detail {

/// The message names the store and the cause, and holds no secret.
class ObjectStoreError : public std::runtime_error {
public:
    explicit ObjectStoreError(const std::string& message, int status = 0)
        : std::runtime_error(message), status_(status) {}

    /// Of the store's refusal. Zero if there was no answer that could be used.
    int status() const { return status_; }

private:
    int status_;
};

struct StoredObject {
    std::string key;
    std::uint64_t bytes = 0;
};

struct ObjectPage {
    std::vector<StoredObject> objects;  ///< By rising key.
    bool has_more = false;
};

/// Any thread may call it. Each call blocks, tries once, and may throw an ObjectStoreError. Keys
/// are without the settings' prefix. Under a RequestDeadline a call ends by then, and fails at once
/// while the store is known not to answer.
class ObjectStore {
public:
    /// Throws an InputError if the credentials or the authorities will not do. It sends nothing.
    explicit ObjectStore(StorageSettings settings);

    /// Null if the settings name no store. It logs a warning if the bucket cannot be listed now.
    static std::unique_ptr<ObjectStore> open(const StorageSettings& settings);

    const StorageSettings& settings() const { return settings_; }

    /// The bucket's URL, for the log.
    const std::string& name() const { return url_; }

    void put(const std::string& key, std::string_view bytes, const std::string& content_type,
             const std::stop_token& stop = {});

    /// None if there is no such object.
    std::optional<std::string> get(const std::string& key);

    /// The object need not exist.
    void remove(const std::string& key, const std::stop_token& stop = {});

    /// The first of the keys that start with `prefix` and come after `after`.
    ObjectPage list(const std::string& prefix, const std::string& after,
                    const std::stop_token& stop = {});
    std::vector<StoredObject> list_all(const std::string& prefix, const std::stop_token& stop = {});

private:
    std::string url_of(const std::string& key) const;
    HttpResponse send(OutgoingRequest request);
    HttpResponse probe();
    [[noreturn]] void fail(const HttpResponse& refusal) const;

    StorageSettings settings_;
    std::string url_;
    std::string authorities_;

    std::mutex mutex_;
    std::vector<std::unique_ptr<CurlSession>> idle_;  ///< No more than have been used at once.
    CircuitBreaker breaker_;
};

}  // namespace tactus::detail
