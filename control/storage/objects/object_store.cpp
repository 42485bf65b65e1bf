#include <fmt/format.h>
#include <pugixml.hpp>

#include <tactus/control/http/tls/certificate.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/storage/objects/object_store.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

/// An upload gets a second more for each so many bytes.
constexpr Duration store_timeout = 10s;
constexpr std::size_t slowest_upload_bytes_per_second = 128 << 10;

constexpr Duration download_timeout = 5min;
constexpr Duration store_probe_timeout = 2s;

/// The largest recording that can be read.
constexpr std::size_t max_object_bytes = std::size_t{1} << 30;

constexpr std::size_t longest_store_message = 200;

std::string bucket_url(const StorageSettings& settings) {
    const HttpUrl endpoint = parse_url(settings.endpoint);
    const std::string scheme = endpoint.is_https ? "https://" : "http://";
    return settings.has_path_style ? scheme + endpoint.authority + "/" + settings.bucket
                                   : scheme + settings.bucket + "." + endpoint.authority;
}

/// Of an answer that is an S3 error. Empty for any other.
std::string error_field(const HttpResponse& response, const char* name) {
    pugi::xml_document document;
    document.load_buffer(response.body.data(), response.body.size());
    const std::string_view text = document.child("Error").child_value(name);
    return printable(text.substr(0, longest_store_message));
}

}  // namespace

ObjectStore::ObjectStore(StorageSettings settings)
    : settings_(std::move(settings)),
      url_(bucket_url(settings_)),
      authorities_(settings_.ca_file.empty() ? "" : load_trust(settings_.ca_file).authorities),
      breaker_([this]() -> std::optional<std::string> {
          try {
              probe();
          } catch (const ObjectStoreError& error) {
              return error.what();
          }
          return {};
      }) {
    const auto& [key_id, secret, session_token] = settings_.credentials;
    if (key_id.empty() || secret.empty()) {
        throw InputError("storage.endpoint needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    if (!is_visible_ascii(key_id + session_token) || printable(secret) != secret) {
        throw InputError(
            "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY or AWS_SESSION_TOKEN holds a line break or "
            "another stray character; remove it");
    }
}

std::unique_ptr<ObjectStore> ObjectStore::open(const StorageSettings& settings) {
    if (!settings.is_enabled()) {
        return nullptr;
    }
    auto store = std::make_unique<ObjectStore>(settings);
    try {
        if (const HttpResponse answer = store->probe(); answer.status != 200) {
            store->fail(answer);
        }
    } catch (const ObjectStoreError& error) {
        log(LogLevel::warning, error.what());
    }
    return store;
}

// libcurl signs a URL as it is given. So each is in its canonical form: all is percent-encoded but
// the path's slashes, and the query's names are in order.

std::string ObjectStore::url_of(const std::string& key) const {
    std::string url = url_ + '/';
    const std::string path = settings_.prefix + key;
    std::size_t start = 0;
    for (std::size_t slash = path.find('/'); slash != std::string::npos;
         slash = path.find('/', start)) {
        url += percent_encoded(path.substr(start, slash - start)) + '/';
        start = slash + 1;
    }
    return url + percent_encoded(path.substr(start));
}

HttpResponse ObjectStore::probe() {
    return send({.method = "GET",
                 .url = url_ + "/?list-type=2&max-keys=1&prefix=" +
                        percent_encoded(settings_.prefix + "recordings/"),
                 .timeout = store_probe_timeout});
}

HttpResponse ObjectStore::send(OutgoingRequest request) {
    const bool is_awaited = RequestDeadline::is_set();
    if (const std::optional<std::string> outage = is_awaited ? breaker_.outage() : std::nullopt) {
        throw ObjectStoreError(*outage);
    }
    const StorageCredentials& credentials = settings_.credentials;
    request.headers["x-amz-content-sha256"] =
        fmt::format("{:02x}", fmt::join(sha256({bytes_of(request.body)}), ""));
    if (!credentials.session_token.empty()) {
        request.headers["x-amz-security-token"] = credentials.session_token;
    }
    request.may_repeat = true;
    request.timeout = RequestDeadline::limit(request.timeout);

    std::unique_ptr<CurlSession> session;
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
        session = std::move(idle_.back());
        idle_.pop_back();
    }
    if (!session) {
        session = std::make_unique<CurlSession>();
        session->sign_for_s3(settings_.region, credentials.key_id, credentials.secret);
        if (!authorities_.empty()) {
            session->trust_only(authorities_);
        }
    }
    try {
        HttpResponse response = session->send(request);
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(session));
        return response;
    } catch (const TransferError& error) {
        if (is_awaited) {
            breaker_.suspect();
        }
        throw ObjectStoreError(
            fmt::format("the object store {} gave no answer: {}", url_, error.what()));
    }
}

void ObjectStore::fail(const HttpResponse& refusal) const {
    const std::string code = error_field(refusal, "Code");
    throw ObjectStoreError(
        fmt::format("the object store {} answered {}{}", url_, refusal.status,
                    code.empty() ? "" : ", " + code + ": " + error_field(refusal, "Message")),
        refusal.status);
}

void ObjectStore::put(const std::string& key, std::string_view bytes,
                      const std::string& content_type, const std::stop_token& stop) {
    const auto seconds = static_cast<int>(bytes.size() / slowest_upload_bytes_per_second);
    const HttpResponse answer = send({.method = "PUT",
                                      .url = url_of(key),
                                      .headers = {{"Content-Type", content_type}},
                                      .body = bytes,
                                      .timeout = store_timeout + seconds * 1s,
                                      .stop = stop});
    // The host's copy is about to go, and some other server may answer 200 to anything.
    if (answer.status != 200) {
        fail(answer);
    }
    if (!answer.headers.contains("etag")) {
        throw ObjectStoreError(url_ + " took an object and gave no ETag; is it an S3 endpoint?");
    }
}

std::optional<std::string> ObjectStore::get(const std::string& key) {
    HttpResponse answer = send({.method = "GET",
                                .url = url_of(key),
                                .timeout = download_timeout,
                                .max_response_bytes = max_object_bytes});
    if (answer.status == 404 && error_field(answer, "Code") == "NoSuchKey") {
        return {};
    }
    if (answer.status != 200) {
        fail(answer);
    }
    return std::move(answer.body);
}

void ObjectStore::remove(const std::string& key, const std::stop_token& stop) {
    const HttpResponse answer = send({.method = "DELETE",
                                      .url = url_of(key),
                                      .headers = {{"Content-Type", "application/octet-stream"}},
                                      .timeout = store_timeout,
                                      .stop = stop});
    if (answer.status / 100 != 2 && answer.status != 404) {
        fail(answer);
    }
}

ObjectPage ObjectStore::list(const std::string& prefix, const std::string& after,
                             const std::stop_token& stop) {
    const std::string& root = settings_.prefix;
    const HttpResponse answer =
        send({.method = "GET",
              .url = url_ + "/?list-type=2&prefix=" + percent_encoded(root + prefix) +
                     (after.empty() ? "" : "&start-after=" + percent_encoded(root + after)),
              .timeout = store_timeout,
              .stop = stop});
    if (answer.status != 200) {
        fail(answer);
    }
    pugi::xml_document document;
    const bool is_xml = document.load_buffer(answer.body.data(), answer.body.size());
    const pugi::xml_node listing = document.child("ListBucketResult");
    if (!is_xml || listing.empty()) {
        throw ObjectStoreError(url_ + " did not answer with a listing; is it an S3 endpoint?");
    }
    ObjectPage page{.has_more = listing.child("IsTruncated").text().as_bool()};
    for (const pugi::xml_node& entry : listing.children("Contents")) {
        const std::string key = entry.child_value("Key");
        if (key.starts_with(root + prefix) && key > root + after) {
            page.objects.push_back(
                {key.substr(root.size()), entry.child("Size").text().as_ullong()});
        }
    }
    if (page.has_more && page.objects.empty()) {
        throw ObjectStoreError("the object store " + url_ + " gave a listing that does not go on");
    }
    std::ranges::sort(page.objects, {}, &StoredObject::key);
    return page;
}

std::vector<StoredObject> ObjectStore::list_all(const std::string& prefix,
                                                const std::stop_token& stop) {
    std::vector<StoredObject> all;
    for (bool has_more = true; has_more;) {
        ObjectPage page = list(prefix, all.empty() ? "" : all.back().key, stop);
        std::ranges::move(page.objects, std::back_inserter(all));
        has_more = page.has_more;
    }
    return all;
}

}  // namespace tactus::detail
