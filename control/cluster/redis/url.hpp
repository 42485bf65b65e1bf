// Where Redis is, and how to log in to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tactus::detail {

struct RedisServer {
    std::string host;  ///< Or the path of a Unix socket, if `port` is 0.
    int port = 6379;

    std::string name() const;

    friend auto operator<=>(const RedisServer&, const RedisServer&) = default;
};

struct RedisLogin {
    std::string user;
    std::string password;
};

/// Each is the path of a PEM file, or empty.
struct RedisTlsFiles {
    std::string authorities;  ///< Empty: the system's.
    std::string certificate;
    std::string key;
};

struct RedisUrl {
    enum class Mode : std::uint8_t { single, sentinel, cluster };

    Mode mode = Mode::single;
    std::vector<RedisServer> servers;  ///< The one server, the sentinels, or some of a cluster.
    RedisLogin login{};
    RedisLogin sentinel_login{};
    std::string master{};  ///< Its name among the sentinels.
    std::string database{};
    std::optional<RedisTlsFiles> tls{};
    int replicas = 0;  ///< How many must have each write before it counts as done.

    /// Reads the forms in docs/deployment.md. Throws an InputError, which does not quote the URL.
    static RedisUrl parse(std::string_view url);

    /// For the log.
    std::string name() const;
};

}  // namespace tactus::detail
