#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/core.h>
#include <hiredis/hiredis.h>

#include <tactus/control/cluster/redis/connections.hpp>
#include <tactus/control/cluster/redis/tls.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

struct RefusalCode {
    std::string_view code;
    std::string_view meaning;
};

constexpr auto refusal_codes =
    std::to_array<RefusalCode>({{"OOM ", "it is out of memory"},
                                {"READONLY ", "it is a read-only replica"},
                                {"MASTERDOWN ", "it is a replica that has lost its master"},
                                {"MISCONF ", "it cannot write to its disk"},
                                {"NOREPLICAS ", "it has too few replicas"},
                                {"LOADING ", "it is loading its data"},
                                {"CLUSTERDOWN ", "some of its slots have no master"},
                                {"BUSY ", "it is busy with a script"}});

RedisReply copy_of(const redisReply& reply) {
    RedisReply copy{.is_nil = reply.type == REDIS_REPLY_NIL,
                    .is_error = reply.type == REDIS_REPLY_ERROR,
                    .number = reply.integer};
    if (reply.str != nullptr) {
        copy.text.assign(reply.str, reply.len);
    }
    for (std::size_t index = 0; index < reply.elements; ++index) {
        copy.items.push_back(copy_of(*reply.element[index]));
    }
    return copy;
}

}  // namespace

void throw_if_error(const RedisReply& reply) {
    if (!reply.is_error) {
        return;
    }
    // An unknown command is quoted with its arguments, which may be a password.
    const std::string text = printable(reply.text.substr(0, reply.text.find(", with args")));
    for (const auto& [code, meaning] : refusal_codes) {
        // Before version 7, an error in a script is quoted inside another.
        if (text.starts_with(code) || text.find(fmt::format("-{}", code)) != std::string::npos) {
            throw WritesRefused(fmt::format("{}, and refuses writes ({})", meaning, text));
        }
    }
    throw RedisError(text);
}

class RedisConnections::Connection {
public:
    Connection(const RedisServer& server, const RedisUrl& url, Duration timeout) {
        const timeval limit{timeout / 1s, timeout % 1s / 1us};
        context_.reset(server.port == 0
                           ? redisConnectUnixWithTimeout(server.host.c_str(), limit)
                           : redisConnectWithTimeout(server.host.c_str(), server.port, limit));
        if (!context_ || context_->err != 0 || redisSetTimeout(context_.get(), limit) != REDIS_OK) {
            throw RedisError(context_ ? context_->errstr : "out of memory");
        }
        if (url.tls) {
            tls_.emplace(context_->fd, server, url);
        }
        const auto& [user, password] = url.login;
        if (!password.empty()) {
            set_up(user.empty() ? RedisCommand{"AUTH", password}
                                : RedisCommand{"AUTH", user, password});
        }
        if (!url.database.empty() && url.mode != RedisUrl::Mode::cluster) {
            set_up({"SELECT", url.database});
        }
    }

    /// None if the server had closed the connection.
    std::optional<std::vector<RedisReply>> exchange(std::span<const RedisCommand* const> commands) {
        for (const RedisCommand* command : commands) {
            std::vector<const char*> words;
            std::vector<std::size_t> sizes;
            for (const std::string& word : *command) {
                words.push_back(word.data());
                sizes.push_back(word.size());
            }
            redisAppendCommandArgv(context_.get(), static_cast<int>(words.size()), words.data(),
                                   sizes.data());
        }
        std::vector<RedisReply> replies;
        while (replies.size() < commands.size()) {
            const std::unique_ptr<void, void (*)(void*)> reply(
                tls_ ? next_reply_by_tls() : next_reply(), freeReplyObject);
            if (!reply) {
                return {};
            }
            replies.push_back(copy_of(*static_cast<const redisReply*>(reply.get())));
        }
        return replies;
    }

    RedisError closed() const {
        return RedisError(context_->err != 0 ? context_->errstr : "it closed the connection");
    }

private:
    void set_up(const RedisCommand& command) {
        const auto replies = exchange(std::array{&command});
        if (!replies) {
            throw closed();
        }
        throw_if_error(replies->front());
    }

    void* next_reply() {
        void* reply = nullptr;
        if (redisGetReply(context_.get(), &reply) != REDIS_OK && context_->err == REDIS_ERR_IO &&
            errno == EAGAIN) {
            throw RedisError("it did not answer in time");
        }
        return reply;
    }

    /// hiredis still writes the commands and reads the replies, but does not touch the socket.
    void* next_reply_by_tls() {
        // Even if the server has gone, it may have left an alert that says why.
        tls_->write({context_->obuf, sdslen(context_->obuf)});
        sdssetlen(context_->obuf, 0);
        void* reply = nullptr;
        std::array<char, 16 << 10> bytes;
        while (redisGetReplyFromReader(context_.get(), &reply) == REDIS_OK && reply == nullptr) {
            const std::size_t count = tls_->read(bytes.data(), bytes.size());
            if (count == 0) {
                break;
            }
            redisReaderFeed(context_->reader, bytes.data(), count);
        }
        return reply;
    }

    std::unique_ptr<redisContext, void (*)(redisContext*)> context_{nullptr, redisFree};
    std::optional<RedisTls> tls_;
};

RedisConnections::RedisConnections(RedisUrl url, Duration timeout)
    : url_(std::move(url)), timeout_(timeout) {
    // hiredis uses plain `write`, which raises SIGPIPE if Redis has closed the connection.
    std::signal(SIGPIPE, SIG_IGN);
    if (url_.tls) {
        check_redis_tls_files(*url_.tls);
    }
}

RedisConnections::~RedisConnections() = default;

std::unique_ptr<RedisConnections::Connection> RedisConnections::take_idle(
    const RedisServer& server) {
    const std::scoped_lock lock(mutex_);
    auto idle = idle_.extract(server);
    return idle ? std::move(idle.mapped()) : nullptr;
}

void RedisConnections::close_idle() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
}

std::vector<RedisReply> RedisConnections::exchange(const RedisServer& server,
                                                   std::span<const RedisCommand* const> commands) {
    std::unique_ptr<Connection> connection = take_idle(server);
    auto replies = connection ? connection->exchange(commands) : std::nullopt;
    if (!replies) {
        // An idle connection may date from before a restart.
        broken_count_ += connection ? 1 : 0;
        connection = std::make_unique<Connection>(server, url_, timeout_);
        replies = connection->exchange(commands);
    }
    if (!replies) {
        throw connection->closed();
    }
    // A user who has been changed or removed must log in again.
    const auto is_refusal = [](const RedisReply& reply) {
        return reply.is_error && reply.text.starts_with("NO");
    };
    if (std::ranges::none_of(*replies, is_refusal)) {
        const std::scoped_lock lock(mutex_);
        idle_.emplace(server, std::move(connection));
    }
    return std::move(*replies);
}

RedisReply RedisConnections::exchange(const RedisServer& server, const RedisCommand& command) {
    RedisReply reply = std::move(exchange(server, std::array{&command}).front());
    throw_if_error(reply);
    return reply;
}

}  // namespace tactus::detail
