// As much of S3 as a host uses, in memory and on loopback, with faults on demand. It checks no
// signature: tests/system/object-storage leaves that to a real store.
#pragma once

#include <atomic>
#include <mutex>

#include <tactus/control/http/server.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/storage/objects/settings.hpp>

#include "support/port.hpp"

namespace tactus::detail {

class FakeObjectStore {
public:
    using Objects = std::map<std::string, std::string>;

    std::string url() const { return server_.url(); }

    StorageSettings settings() const {
        return {.endpoint = url(), .bucket = "bucket", .credentials = {"id", "sesame", "token"}};
    }

    Objects objects() const {
        const std::scoped_lock lock(mutex_);
        return objects_;
    }

    HttpRequest last_request() const {
        const std::scoped_lock lock(mutex_);
        return last_request_;
    }

    /// Each request whose "METHOD PATH" holds the text is refused. None: all are served again.
    void refuse(std::optional<std::string> text, int status = 503) {
        const std::scoped_lock lock(mutex_);
        refused_ = std::move(text);
        refusal_status_ = status;
    }

    std::atomic<bool> loses_answers{false};  ///< A PUT is carried out, and answered with 500.
    std::atomic<int> downloads{0};

private:
    /// Few, so that most listings have several pages.
    static constexpr int keys_in_a_page = 3;

    static HttpResponse error(int status, const std::string& code) {
        return {status, "application/xml",
                "<Error><Code>" + code + "</Code><Message>as told</Message></Error>"};
    }

    HttpResponse list(std::map<std::string, std::string> query) const {
        std::string entries;
        int count = 0;
        for (const auto& [key, bytes] : objects_) {
            if (key.starts_with(query["prefix"]) && key > query["start-after"] &&
                ++count <= keys_in_a_page) {
                entries += "<Contents><Key>" + key + "</Key><Size>" + std::to_string(bytes.size()) +
                           "</Size></Contents>";
            }
        }
        const std::string is_truncated = count > keys_in_a_page ? "true" : "false";
        return {200, "application/xml",
                "<ListBucketResult><IsTruncated>" + is_truncated + "</IsTruncated>" + entries +
                    "</ListBucketResult>"};
    }

    HttpResponse answer(const HttpRequest& request) {
        constexpr std::string_view bucket = "/bucket/";
        const std::scoped_lock lock(mutex_);
        last_request_ = request;
        if (refused_ &&
            (request.method + " " + request.path).find(*refused_) != std::string::npos) {
            return error(refusal_status_, "Refused");
        }
        if (!request.path.starts_with(bucket)) {
            return error(404, "NoSuchBucket");
        }
        const std::string key = percent_decoded(request.path.substr(bucket.size())).value();
        if (request.method == "PUT") {
            objects_[key] = request.body;
            return loses_answers ? error(500, "InternalError")
                                 : HttpResponse{.headers = {{"ETag", "\"1\""}}};
        }
        if (request.method == "DELETE") {
            objects_.erase(key);
            return {};
        }
        if (key.empty()) {
            return list(request.query);
        }
        ++downloads;
        return objects_.contains(key) ? HttpResponse{200, "application/octet-stream", objects_[key]}
                                      : error(404, "NoSuchKey");
    }

    mutable std::mutex mutex_;
    Objects objects_;
    HttpRequest last_request_;
    std::optional<std::string> refused_;
    int refusal_status_ = 0;
    HttpServer server_{any_loopback_port, 1,
                       [this](const HttpRequest& request) { return answer(request); }};
};

}  // namespace tactus::detail
