// Connections to Redis servers, by hiredis, kept open from one use to the next.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include <tactus/control/cluster/redis/command.hpp>
#include <tactus/control/cluster/redis/url.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Redis answers, at least in part, but is in a state in which it cannot be written to.
class WritesRefused : public RedisError {
public:
    using RedisError::RedisError;
};

/// If the reply is an error.
void throw_if_error(const RedisReply& reply);

/// Any thread may call it, and each has a connection to itself while it does.
class RedisConnections {
public:
    /// Throws an InputError if the URL's TLS files are of no use.
    RedisConnections(RedisUrl url, Duration timeout);
    ~RedisConnections();

    /// Sends them all, and then reads their replies. They are sent again if an idle connection
    /// turns out to be closed. Throws a RedisError, but not for a reply that is one.
    std::vector<RedisReply> exchange(const RedisServer& server,
                                     std::span<const RedisCommand* const> commands);
    RedisReply exchange(const RedisServer& server, const RedisCommand& command);

    void close_idle();
    std::uint64_t broken_count() const { return broken_count_; }

private:
    class Connection;

    std::unique_ptr<Connection> take_idle(const RedisServer& server);

    RedisUrl url_;
    Duration timeout_;
    std::mutex mutex_;
    std::multimap<RedisServer, std::unique_ptr<Connection>> idle_;
    std::atomic<std::uint64_t> broken_count_{0};
};

}  // namespace tactus::detail
