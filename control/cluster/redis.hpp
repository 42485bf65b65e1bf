// A blocking, pipelining Redis client. Only its source file includes hiredis.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <tactus/control/support/circuit_breaker.hpp>
#include <tactus/core/time.hpp>

struct redisContext;  // NOLINT(readability-identifier-naming): the library's name

namespace tactus::detail {

/// The message holds no password. The commands may or may not have been carried out.
class RedisError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct RedisUrl {
    std::string host;  ///< Or the path of a Unix socket, if `port` is 0.
    int port = 6379;
    std::string user;
    std::string password;
    std::string database;

    /// Reads "redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]" or "unix:///PATH". Throws an
    /// InputError, which does not quote the URL.
    static RedisUrl parse(std::string_view url);

    /// For the log.
    std::string name() const;
};

/// Each word may hold any bytes.
using RedisCommand = std::vector<std::string>;

struct RedisReply {
    bool is_nil = false;
    std::int64_t number = 0;
    std::string text;
    std::vector<RedisReply> items;
};

/// Any thread may call it, and each has a connection to itself while it does. A command may be sent
/// twice, so it must be safe to repeat.
///
/// A Redis that is silent, or that answers but refuses writes, is away. Until a probe can write to
/// it again every command fails at once, reads too: the leases in it lapse though their holders
/// live.
class Redis {
public:
    /// It connects when it first needs to, and again after a failure.
    explicit Redis(RedisUrl url, Duration timeout = 500ms);
    ~Redis();

    /// Sends them all, and then reads their replies. Throws a RedisError.
    std::vector<RedisReply> pipeline(std::span<const RedisCommand> commands);
    RedisReply run(const RedisCommand& command) { return std::move(pipeline({&command, 1})[0]); }

    const RedisUrl& url() const { return url_; }

    /// Whether the last command worked.
    bool is_up() const { return is_up_; }

    /// Why the last command failed. Empty if it worked.
    std::string outage() const;

    /// Commands that failed and connections that broke, so far.
    std::uint64_t failure_count() const { return failure_count_; }

private:
    using Connection = std::unique_ptr<redisContext, void (*)(redisContext*)>;

    std::vector<RedisReply> attempt(std::span<const RedisCommand> commands);
    Connection connect() const;
    Connection take_idle();
    void note_success();
    [[noreturn]] void fail(const std::string& reason);
    bool is_lasting(const RedisError& error, Instant began) const;
    std::optional<std::string> probe() const;

    RedisUrl url_;
    Duration timeout_;
    mutable std::mutex mutex_;
    std::string outage_;
    std::vector<Connection> idle_;
    std::atomic<bool> is_up_{true};
    std::atomic<std::uint64_t> failure_count_{0};
    CircuitBreaker breaker_{[this] { return probe(); }};
};

}  // namespace tactus::detail
