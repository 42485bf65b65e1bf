#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <tactus/control/cluster/redis/url.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr int sentinel_port = 26379;
constexpr std::uint64_t max_awaited_replicas = 9;

void check_url(bool holds, std::string_view problem) {
    if (!holds) {
        throw InputError(fmt::format(
            "--redis (or TACTUS_REDIS): the URL {}; write it as "
            "redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], redis+sentinel://HOST,HOST/MASTER, "
            "redis+cluster://HOST,HOST or unix:///PATH, with rediss in place of redis for TLS",
            problem));
    }
}

std::string decoded_part(std::string_view encoded) {
    const std::optional<std::string> decoded = percent_decoded(encoded);
    check_url(decoded.has_value(), "has a % without two hex digits after it");
    return *decoded;
}

/// Takes what comes before the separator off the text, and the separator too.
std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

void read_scheme(std::string_view scheme, RedisUrl& url) {
    const std::string_view protocol = take_until(scheme, '+');
    check_url((protocol == "redis" || protocol == "rediss") &&
                  (scheme.empty() || scheme == "sentinel" || scheme == "cluster"),
              "does not start with redis:// or another known scheme");
    if (protocol == "rediss") {
        url.tls.emplace();
    }
    if (!scheme.empty()) {
        url.mode = scheme == "sentinel" ? RedisUrl::Mode::sentinel : RedisUrl::Mode::cluster;
    }
}

void read_servers(std::string_view list, RedisUrl& url) {
    do {
        Result<UrlParts> parts = split_url(fmt::format("redis://{}", take_until(list, ',')));
        if (!parts) {
            check_url(false, parts.problem());
        }
        const int usual = url.mode == RedisUrl::Mode::sentinel ? sentinel_port : RedisServer{}.port;
        url.servers.push_back({parts->host, parts->port.value_or(usual)});
    } while (!list.empty());
    check_url(url.servers.size() == 1 || url.mode != RedisUrl::Mode::single,
              "has several hosts, and does not say whether they are sentinels or a cluster");
}

void read_options(std::string_view query, RedisUrl& url) {
    std::string replicas = "0";
    std::map<std::string_view, std::string*> options{{"replicas", &replicas}};
    if (url.tls) {
        options["ca"] = &url.tls->authorities;
        options["cert"] = &url.tls->certificate;
        options["key"] = &url.tls->key;
    }
    if (url.mode == RedisUrl::Mode::sentinel) {
        options["sentinel_user"] = &url.sentinel_login.user;
        options["sentinel_password"] = &url.sentinel_login.password;
    }
    while (!query.empty()) {
        std::string_view value = take_until(query, '&');
        const auto option = options.find(take_until(value, '='));
        check_url(option != options.end(),
                  "has an option in its query that is not replicas; ca, cert or key for rediss; "
                  "or sentinel_user or sentinel_password for sentinels");
        *option->second = decoded_part(value);
    }
    check_url(!url.tls || url.tls->certificate.empty() == url.tls->key.empty(),
              "needs both of cert and key, or neither");
    const std::optional<std::uint64_t> count = parse_unsigned(replicas);
    check_url(count && *count <= max_awaited_replicas, "needs a number from 0 to 9 for replicas");
    url.replicas = static_cast<int>(*count);
}

}  // namespace

RedisUrl RedisUrl::parse(std::string_view url) {
    url = trimmed(url);
    const std::size_t scheme_end = url.find("://");
    check_url(scheme_end != std::string_view::npos, "does not start with redis://");
    const std::string_view scheme = url.substr(0, scheme_end);
    url.remove_prefix(scheme_end + 3);
    if (scheme == "unix") {
        check_url(url.starts_with('/'), "needs an absolute path");
        return {.servers = {{std::string(url), 0}}};
    }
    RedisUrl parsed;
    read_scheme(scheme, parsed);

    // The credentials are cut off first, since a password may hold an unescaped /, ? or @, at
    // which libcurl would end it.
    if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
        const std::size_t colon = url.substr(0, at).find(':');
        const std::size_t password = colon == std::string_view::npos ? 0 : colon + 1;
        parsed.login = {decoded_part(url.substr(0, password == 0 ? 0 : colon)),
                        decoded_part(url.substr(password, at - password))};
        url.remove_prefix(at + 1);
    }
    check_url(url.find('#') == std::string_view::npos, "has a fragment");
    std::string_view path = take_until(url, '?');
    read_servers(take_until(path, '/'), parsed);
    if (parsed.mode == Mode::sentinel) {
        parsed.master = decoded_part(take_until(path, '/'));
        check_url(!parsed.master.empty(), "lacks the master's name after the sentinels");
    }
    parsed.database = path;
    check_url(path.empty() || parse_unsigned(parsed.database),
              "has a database that is not a number");
    check_url(parsed.mode != Mode::cluster || path.empty() || path == "0",
              "has a database other than 0, which a Redis Cluster lacks");
    read_options(url, parsed);
    return parsed;
}

std::string RedisServer::name() const {
    return port == 0 ? host : fmt::format("{}:{}", host, port);
}

std::string RedisUrl::name() const {
    if (mode == Mode::sentinel) {
        return fmt::format("Redis master {}", printable(master));
    }
    return (mode == Mode::cluster ? "Redis Cluster at " : "Redis at ") + servers.front().name();
}

}  // namespace tactus::detail
