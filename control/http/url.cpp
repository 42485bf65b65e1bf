#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include <tactus/control/http/url.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view scheme = "http://";

/// Removes and returns all that comes before the first of the `stops`.
std::string_view take_until(std::string_view& text, std::string_view stops) {
    const std::string_view taken = text.substr(0, text.find_first_of(stops));
    text.remove_prefix(taken.size());
    return taken;
}

bool skip(std::string_view& text, std::string_view prefix) {
    const bool found = lower_case(text.substr(0, prefix.size())) == prefix;
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

std::optional<std::uint16_t> parse_number(std::string_view digits, int base) {
    std::uint16_t number = 0;
    const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), number, base);
    return error == std::errc{} && stop == digits.end() ? std::optional{number} : std::nullopt;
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

std::string percent_encoded(std::string_view text) {
    std::string encoded;
    for (const unsigned char byte : text) {
        const bool is_plain = byte < 0x80 && (std::isalnum(byte) != 0 || byte == '-');
        encoded +=
            is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
    }
    return encoded;
}

std::optional<std::string> percent_decoded(std::string_view text) {
    std::string decoded(take_until(text, "%"));
    while (skip(text, "%")) {
        const auto byte = parse_number(text.substr(0, 2), 16);
        if (text.size() < 2 || !byte) {
            return {};
        }
        text.remove_prefix(2);
        decoded += static_cast<char>(*byte);
        decoded += take_until(text, "%");
    }
    return decoded;
}

HttpUrl parse_url(std::string_view url) {
    std::string_view rest = trimmed(url);
    const auto check = [&](bool holds, std::string_view problem) {
        if (!holds) {
            throw InputError(fmt::format("the URL \"{}\" {}; write it as http://HOST:PORT",
                                         excerpt(url), problem));
        }
    };
    // This comes first, and leaves the URL out, so that a password reaches no log.
    if (rest.find('@') != std::string_view::npos) {
        throw InputError("the URL holds a user name; remove it, and give the API key separately");
    }
    check(!skip(rest, "https://"), "uses https, which is not supported");
    check(skip(rest, scheme), "does not start with http://");
    check(is_visible_ascii(rest), "holds a space or a character that is not ASCII");
    check(rest.find_first_of("?#") == std::string_view::npos, "has a query or a fragment");

    HttpUrl parsed;
    std::string_view authority = take_until(rest, "/");
    parsed.authority = authority;
    parsed.prefix = rest.substr(0, rest.find_last_not_of('/') + 1);
    if (skip(authority, "[")) {
        parsed.host = take_until(authority, "]");
        check(skip(authority, "]"), "lacks the ] after its IPv6 address");
    } else {
        check(std::ranges::count(authority, ':') <= 1, "needs [brackets] around an IPv6 address");
        parsed.host = take_until(authority, ":");
    }
    check(!parsed.host.empty(), "has no host");
    if (authority.empty()) {
        authority = ":80";
    }
    check(skip(authority, ":") && parse_number(authority, 10).value_or(0) != 0,
          "needs a port from 1 to 65535");
    parsed.port = authority;
    return parsed;
}

void parse_target(std::string_view target, HttpRequest& request) {
    // A proxy may send the whole URL.
    if (skip(target, scheme)) {
        take_until(target, "/?");
    } else if (!target.starts_with('/')) {
        throw HttpError(400, "the request's path must start with /");
    }
    const std::string_view path = take_until(target, "?");
    request.path = path.empty() ? "/" : path;
    while (skip(target, "?") || skip(target, "&")) {
        const std::string name = decode_query_part(take_until(target, "=&"));
        skip(target, "=");
        const std::string_view value = take_until(target, "&");
        if (!name.empty()) {
            request.query[name] = decode_query_part(value);
        }
    }
}

bool is_visible_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter < 0x7f; });
}

}  // namespace tactus::detail
