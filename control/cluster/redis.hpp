// A blocking, pipelining Redis client. It speaks to one server, to the master that sentinels
// name, or to a cluster.
#pragma once

#include <tactus/control/cluster/redis/topology.hpp>
#include <tactus/control/support/circuit_breaker.hpp>

namespace tactus::detail {

/// Any thread may call it, and each has a connection to itself while it does. A command may be sent
/// twice, so it must be safe to repeat.
///
/// A Redis that is silent, or that answers but refuses writes, is away. Until a probe can write to
/// it again every command fails at once, reads too: the leases in it lapse though their holders
/// live. The same goes for a cluster that lacks one of its masters, and for a master that has fewer
/// replicas than the URL waits for.
class Redis {
public:
    /// It connects when it first needs to, and again after a failure.
    explicit Redis(RedisUrl url, Duration timeout = 500ms);

    /// Sends them all, and then reads their replies. Throws a RedisError. In a cluster only those
    /// with one key keep their order, and a script must name all its keys, which must be
    /// `together`.
    std::vector<RedisReply> pipeline(std::span<const RedisCommand> commands);
    RedisReply run(const RedisCommand& command) { return std::move(pipeline({&command, 1})[0]); }

    const RedisUrl& url() const { return url_; }

    /// For part of a key: keys that have the same such part are on one server.
    std::string together(const std::string& part) const {
        return url_.mode == RedisUrl::Mode::cluster ? "{" + part + "}" : part;
    }

    /// Whether the last command worked.
    bool is_up() const { return is_up_; }

    /// Why the last command failed. Empty if it worked.
    std::string outage() const;

    /// Commands that failed, connections that broke and failovers, so far. After any of them Redis
    /// may lack writes that it had confirmed.
    std::uint64_t failure_count() const {
        return failure_count_ + connections_.broken_count() + topology_.disturbances();
    }

private:
    /// A command that has yet to be answered, and where a cluster has said to ask for it once.
    struct Pending {
        std::size_t index = 0;
        std::optional<RedisServer> asking{};
    };

    std::vector<RedisReply> attempt(std::span<const RedisCommand> commands);
    void send_to(const RedisServer& server, std::span<const Pending> batch,
                 std::span<const RedisCommand> commands, std::span<RedisReply> replies);
    std::vector<RedisReply> exchange(const RedisServer& server,
                                     std::span<const RedisCommand* const> commands);
    void check_replicated(const RedisReply& count) const;
    std::optional<Pending> redirection(const RedisReply& reply, const RedisServer& from,
                                       std::size_t index);
    void note_success();
    [[noreturn]] void fail(const std::string& reason);
    bool is_lasting(const RedisError& error, Instant began) const;
    std::vector<RedisCommand> probing_writes();
    std::optional<std::string> probe();

    RedisUrl url_;
    Duration timeout_;
    mutable std::mutex mutex_;
    std::string outage_;
    RedisConnections connections_{url_, timeout_};
    RedisTopology topology_{url_, timeout_};
    std::atomic<bool> is_up_{true};
    std::atomic<std::uint64_t> failure_count_{0};
    CircuitBreaker breaker_{[this] { return probe(); }};
};

}  // namespace tactus::detail
