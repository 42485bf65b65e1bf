#include <algorithm>
#include <system_error>

#include <curl/curl.h>
#include <fmt/core.h>

#include <tactus/control/http/curl_session.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// What libcurl's callbacks share during one request.
struct Transfer {
    const OutgoingRequest& request;
    int times_sent = 0;
    std::string response_body;
    std::array<char, CURL_ERROR_SIZE> error_text{};
};

/// libcurl calls this once it has a connection, just before it sends. If a kept connection closes
/// with no answer, it would send any request again on a new one, even a POST.
int before_sending(void* context, char*, char*, int, int) {
    Transfer& transfer = *static_cast<Transfer*>(context);
    const bool may_send = transfer.times_sent++ == 0 || transfer.request.may_repeat;
    return may_send ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

std::size_t append_to_body(char* bytes, std::size_t /*one*/, std::size_t count, void* context) {
    Transfer& transfer = *static_cast<Transfer*>(context);
    std::string& body = transfer.response_body;
    if (body.size() + count > transfer.request.max_response_bytes) {
        return 0;
    }
    body.append(bytes, count);
    return count;
}

int abort_if_stopped(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return context != nullptr && static_cast<Transfer*>(context)->request.stop.stop_requested() ? 1
                                                                                                : 0;
}

using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

HeaderList header_list_of(const HttpHeaders& headers, bool is_signed) {
    HeaderList list(nullptr, curl_slist_free_all);
    const auto append = [&](const std::string& line) {
        list.reset(curl_slist_append(list.release(), line.c_str()));
    };
    for (const auto& [name, value] : headers) {
        // Escaping keeps a line break in a value from starting a header of its own.
        append(printable(value.empty() ? name + ";" : fmt::format("{}: {}", name, value)));
    }
    // A name with nothing after its colon keeps libcurl from adding that header by itself. But it
    // would sign such a name, though it does not send it.
    if (!is_signed) {
        append("Content-Type:");
        append("Expect:");
    }
    return list;
}

void set_method_and_body(CURL* curl, const OutgoingRequest& request) {
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);  // Forgets the last request's method.
    if (request.method == "HEAD") {
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    } else if (request.method != "GET" || !request.body.empty()) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
        // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given above.
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    }
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
}

/// Points libcurl at what lasts only for one request, or at nothing.
void set_request_state(CURL* curl, Transfer* transfer, curl_slist* headers) {
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER,
                     transfer != nullptr ? transfer->error_text.data() : nullptr);
}

TransferError::Kind failure_kind(CURLcode code, const Transfer& transfer) {
    using Kind = TransferError::Kind;
    if (transfer.times_sent == 0) {
        return code == CURLE_PEER_FAILED_VERIFICATION ? Kind::untrusted
               : code == CURLE_SSL_CONNECT_ERROR      ? Kind::no_tls
                                                      : Kind::not_sent;
    }
    switch (code) {
        case CURLE_OPERATION_TIMEDOUT: return Kind::timed_out;
        case CURLE_PARTIAL_FILE: return Kind::cut_short;
        case CURLE_WRITE_ERROR: return Kind::too_large;
        case CURLE_UNSUPPORTED_PROTOCOL:
        case CURLE_WEIRD_SERVER_REPLY: return Kind::unreadable;
        default: return Kind::closed;
    }
}

std::string failure_text(CURL* curl, CURLcode code, const Transfer& transfer) {
    // Only the longer text says what is wrong with a certificate.
    if ((code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CONNECT_ERROR) &&
        transfer.error_text.front() != '\0') {
        return printable(transfer.error_text.data());
    }
    long error = 0;
    curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &error);
    return code == CURLE_COULDNT_CONNECT && error != 0
               ? std::generic_category().message(static_cast<int>(error))
               : curl_easy_strerror(code);
}

HttpResponse response_of(CURL* curl, std::string body) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    HttpResponse response{.status = static_cast<int>(status), .body = std::move(body)};
    curl_header* header = nullptr;
    while ((header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) != nullptr) {
        add_header(response.headers, header->name, header->value);
    }
    if (const auto type = response.headers.find("content-type"); type != response.headers.end()) {
        response.content_type = type->second;
    }
    return response;
}

}  // namespace

CurlSession::CurlSession(const std::filesystem::path& ca_file)
    : curl_(curl_easy_init(), curl_easy_cleanup) {
    CURL* curl = curl_.get();
    if (curl == nullptr) {
        throw std::runtime_error("libcurl did not start");
    }
    if (!ca_file.empty()) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file.c_str());
        curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
    }
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "tactus");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to_body);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_stopped);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

void CurlSession::trust_only(const std::string& authorities) {
    curl_blob blob{const_cast<char*>(authorities.data()), authorities.size(), CURL_BLOB_COPY};
    curl_easy_setopt(curl_.get(), CURLOPT_CAINFO_BLOB, &blob);
    curl_easy_setopt(curl_.get(), CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(curl_.get(), CURLOPT_CAPATH, nullptr);
}

void CurlSession::connect_to(const std::string& authority) {
    const std::shared_ptr<curl_slist> rule(curl_slist_append(nullptr, ("::" + authority).c_str()),
                                           curl_slist_free_all);
    curl_easy_setopt(curl_.get(), CURLOPT_CONNECT_TO, rule.get());
    connect_to_ = rule;
}

void CurlSession::sign_for_s3(const std::string& region, const std::string& key_id,
                              const std::string& secret) {
    curl_easy_setopt(curl_.get(), CURLOPT_AWS_SIGV4, ("aws:amz:" + region + ":s3").c_str());
    curl_easy_setopt(curl_.get(), CURLOPT_USERNAME, key_id.c_str());
    curl_easy_setopt(curl_.get(), CURLOPT_PASSWORD, secret.c_str());
    signs_ = true;
}

HttpResponse CurlSession::send(const OutgoingRequest& request) {
    CURL* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
    curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET,
                     request.target.empty() ? nullptr : request.target.c_str());
    // To libcurl a timeout of 0 means none.
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::max<long>(request.timeout / 1ms, 1));
    set_method_and_body(curl, request);

    Transfer transfer{request};
    const HeaderList headers = header_list_of(request.headers, signs_);
    set_request_state(curl, &transfer, headers.get());
    const CURLcode code = curl_easy_perform(curl);
    set_request_state(curl, nullptr, nullptr);
    if (code != CURLE_OK) {
        throw TransferError(failure_kind(code, transfer), failure_text(curl, code, transfer));
    }
    return response_of(curl, std::move(transfer.response_body));
}

}  // namespace tactus::detail
