// URLs, taken apart by libcurl, and the target that a server is sent.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <tactus/control/http/message.hpp>
#include <tactus/core/result.hpp>

namespace tactus::detail {

/// A URL of any scheme. Nothing in it is percent-decoded.
struct UrlParts {
    std::string scheme;  ///< In lower case.
    std::string host;    ///< An IPv6 address is without its brackets.
    std::optional<int> port;
    std::string path;  ///< At least "/".
};

/// A problem reads on from "the URL ", and quotes none of it, since it may hold a password.
Result<UrlParts> split_url(const std::string& url);

/// The URL of an API.
struct HttpUrl {
    bool is_https = false;
    std::string authority;  ///< As in "example.com:8080" or "[::1]".
    std::string host;       ///< An IPv6 address is without its brackets.
    std::string prefix;     ///< Empty, or a path with no slash at its end.
};

/// Reads "http[s]://host[:port][/prefix]". Throws an InputError.
HttpUrl parse_url(std::string_view url);

/// Sets the request's path and query. Throws an HttpError.
void parse_target(std::string_view target, HttpRequest& request);

/// Any bytes, as one segment of a path or one value of a query.
std::string percent_encoded(std::string_view text);

/// None if a % lacks its two hex digits.
std::optional<std::string> percent_decoded(std::string_view text);

/// True if the text can stand in a request line or a header as one word.
bool is_visible_ascii(std::string_view text);

}  // namespace tactus::detail
