#include <algorithm>
#include <memory>

#include <curl/curl.h>
#include <fmt/core.h>

#include <tactus/control/http/url.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

using CurlText = std::unique_ptr<char, void (*)(void*)>;

/// Empty if the URL has no such part.
std::string part_of(CURLU* url, CURLUPart part) {
    char* text = nullptr;
    curl_url_get(url, part, &text, 0);
    const CurlText owner(text, curl_free);
    return text == nullptr ? "" : text;
}

Problem url_problem(CURLUcode code) {
    switch (code) {
        case CURLUE_NO_HOST: return {"has no host"};
        case CURLUE_BAD_IPV6: return {"has a malformed IPv6 address, or lacks the ] after it"};
        case CURLUE_BAD_PORT_NUMBER:
            return {"needs a port from 1 to 65535, and [brackets] around an IPv6 address"};
        default: return {fmt::format("is malformed ({})", curl_url_strerror(code))};
    }
}

/// Removes and returns the text up to the first `separator`, which is removed too.
std::string_view take_field(std::string_view& text, char separator) {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

std::string decode_query_part(std::string_view text) {
    std::string spaced(text);
    std::ranges::replace(spaced, '+', ' ');
    const std::optional<std::string> decoded = percent_decoded(spaced);
    if (!decoded) {
        throw HttpError(400, "a % in the query lacks its two hex digits; write % as %25");
    }
    return *decoded;
}

}  // namespace

Result<UrlParts> split_url(const std::string& url) {
    const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
    const CURLUcode code = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(),
                                        CURLU_NON_SUPPORT_SCHEME | CURLU_PATH_AS_IS);
    if (code != CURLUE_OK) {
        return url_problem(code);
    }
    UrlParts parts{.scheme = part_of(parsed.get(), CURLUPART_SCHEME),
                   .host = part_of(parsed.get(), CURLUPART_HOST),
                   .path = part_of(parsed.get(), CURLUPART_PATH)};
    if (const std::string port = part_of(parsed.get(), CURLUPART_PORT); !port.empty()) {
        parts.port = std::stoi(port);
    }
    // libcurl passes over an empty host or port, as an unset shell variable leaves behind.
    if (url.compare(parts.scheme.size(), 4, ":///") == 0) {
        return url_problem(CURLUE_NO_HOST);
    }
    if (parts.port == 0 || url.find(parts.host + ":/", parts.scheme.size()) != std::string::npos ||
        url.ends_with(parts.host + ":")) {
        return url_problem(CURLUE_BAD_PORT_NUMBER);
    }
    if (parts.host.starts_with('[')) {
        const std::string zone = part_of(parsed.get(), CURLUPART_ZONEID);
        parts.host = parts.host.substr(1, parts.host.size() - 2) + (zone.empty() ? "" : "%" + zone);
    }
    return parts;
}

HttpUrl parse_url(std::string_view url) {
    const std::string text(trimmed(url));
    const auto check = [&](bool holds, std::string_view problem) {
        if (!holds) {
            throw InputError(fmt::format("the URL \"{}\" {}; write it as http://HOST:PORT",
                                         excerpt(url), problem));
        }
    };
    // This comes first, and leaves the URL out, so that a password reaches no log.
    if (text.find('@') != std::string::npos) {
        throw InputError("the URL holds a user name; remove it, and give the API key separately");
    }
    const bool is_https = lower_case(text).starts_with("https://");
    check(is_https || lower_case(text).starts_with("http://"),
          "does not start with http:// or https://");
    check(is_visible_ascii(text), "holds a space or a character that is not ASCII");
    check(text.find_first_of("?#") == std::string::npos, "has a query or a fragment");
    Result<UrlParts> parts = split_url(text);
    if (!parts) {
        check(false, parts.problem());
    }
    const bool is_ipv6 = parts->host.find(':') != std::string::npos;
    return {.is_https = is_https,
            .authority = (is_ipv6 ? "[" + parts->host + "]" : parts->host) +
                         (parts->port ? fmt::format(":{}", *parts->port) : ""),
            .host = parts->host,
            .prefix = parts->path.substr(0, parts->path.find_last_not_of('/') + 1)};
}

void parse_target(std::string_view target, HttpRequest& request) {
    const std::string_view path = take_field(target, '?');
    request.path = path;
    if (!path.starts_with('/')) {
        // A proxy may send the whole URL.
        Result<UrlParts> url = split_url(request.path);
        if (!url || url->scheme != "http") {
            throw HttpError(400, "the request's path must start with /");
        }
        request.path = url->path;
    }
    while (!target.empty()) {
        std::string_view pair = take_field(target, '&');
        if (const std::string name = decode_query_part(take_field(pair, '=')); !name.empty()) {
            request.replaced_query.insert(request.query.extract(name));
            request.query[name] = decode_query_part(pair);
        }
    }
}

std::string percent_encoded(std::string_view text) {
    const std::string terminated(text);  // libcurl measures the text itself if its size is 0.
    const CurlText encoded(
        curl_easy_escape(nullptr, terminated.c_str(), static_cast<int>(text.size())), curl_free);
    return encoded.get();
}

std::optional<std::string> percent_decoded(std::string_view text) {
    const std::string terminated(text);
    int size = 0;
    const CurlText decoded(
        curl_easy_unescape(nullptr, terminated.c_str(), static_cast<int>(text.size()), &size),
        curl_free);
    // libcurl leaves a malformed escape as it is, while each good one saves two bytes.
    if (size + 2 * std::ranges::count(text, '%') != std::ssize(text)) {
        return std::nullopt;
    }
    return std::string(decoded.get(), size);
}

bool is_visible_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter < 0x7f; });
}

}  // namespace tactus::detail
