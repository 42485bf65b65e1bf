#include <csignal>

#include <fmt/core.h>
#include <hiredis/hiredis.h>

#include <tactus/control/cluster/redis.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

void check_url(bool holds, std::string_view problem) {
    if (!holds) {
        throw InputError(
            fmt::format("--redis (or TACTUS_REDIS): the URL {}; write it as "
                        "redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE] or unix:///PATH",
                        problem));
    }
}

std::string credential(std::string_view encoded) {
    const std::optional<std::string> decoded = percent_decoded(encoded);
    check_url(decoded.has_value(), "has a % without two hex digits after it");
    return *decoded;
}

/// Redis answers, but is in a state in which it takes no writes.
class WritesRefused : public RedisError {
public:
    using RedisError::RedisError;
};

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
                                {"BUSY ", "it is busy with a script"}});

[[noreturn]] void throw_error_reply(const std::string& text) {
    for (const auto& [code, meaning] : refusal_codes) {
        // Before version 7, an error in a script is quoted inside another.
        if (text.starts_with(code) || text.find(fmt::format("-{}", code)) != std::string::npos) {
            throw WritesRefused(fmt::format("{}, and refuses writes ({})", meaning, text));
        }
    }
    throw RedisError(text);
}

RedisReply copy_of(const redisReply& reply) {
    if (reply.type == REDIS_REPLY_ERROR) {
        // An unknown command is quoted with its arguments, which may be a password.
        const std::string_view text(reply.str, reply.len);
        throw_error_reply(printable(text.substr(0, text.find(", with args"))));
    }
    RedisReply copy{.is_nil = reply.type == REDIS_REPLY_NIL, .number = reply.integer};
    if (reply.str != nullptr) {
        copy.text.assign(reply.str, reply.len);
    }
    for (std::size_t index = 0; index < reply.elements; ++index) {
        copy.items.push_back(copy_of(*reply.element[index]));
    }
    return copy;
}

bool has_timed_out(const redisContext& connection) {
    return connection.err == REDIS_ERR_IO && errno == EAGAIN;
}

/// Sends the commands and reads their replies. None if the server had closed the connection.
std::optional<std::vector<RedisReply>> send_and_read(redisContext& connection,
                                                     std::span<const RedisCommand> commands) {
    for (const RedisCommand& command : commands) {
        std::vector<const char*> words;
        std::vector<std::size_t> sizes;
        for (const std::string& word : command) {
            words.push_back(word.data());
            sizes.push_back(word.size());
        }
        redisAppendCommandArgv(&connection, static_cast<int>(words.size()), words.data(),
                               sizes.data());
    }
    std::vector<RedisReply> replies;
    while (replies.size() < commands.size()) {
        void* raw = nullptr;
        if (redisGetReply(&connection, &raw) != REDIS_OK) {
            if (has_timed_out(connection)) {
                throw RedisError("it did not answer in time");
            }
            return {};
        }
        const std::unique_ptr<void, void (*)(void*)> owner(raw, freeReplyObject);
        replies.push_back(copy_of(*static_cast<const redisReply*>(raw)));
    }
    return replies;
}

}  // namespace

RedisUrl RedisUrl::parse(std::string_view url) {
    constexpr std::string_view scheme = "redis://";
    constexpr std::string_view unix_scheme = "unix://";
    url = trimmed(url);
    if (url.starts_with(unix_scheme)) {
        check_url(url.substr(unix_scheme.size()).starts_with('/'), "needs an absolute path");
        return {.host = std::string(url.substr(unix_scheme.size())), .port = 0};
    }
    check_url(!url.starts_with("rediss://"), "asks for TLS, which needs a tunnel such as stunnel");
    check_url(url.starts_with(scheme), "does not start with redis://");
    url.remove_prefix(scheme.size());

    // The credentials are cut off first, since a password may hold an unescaped /, ? or @, at
    // which libcurl would end it.
    RedisUrl parsed;
    if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
        const std::size_t colon = url.substr(0, at).find(':');
        const std::size_t password = colon == std::string_view::npos ? 0 : colon + 1;
        parsed.user = credential(url.substr(0, password == 0 ? 0 : colon));
        parsed.password = credential(url.substr(password, at - password));
        url.remove_prefix(at + 1);
    }
    check_url(url.find_first_of("?#") == std::string_view::npos, "has a query or a fragment");
    Result<UrlParts> parts = split_url(fmt::format("{}{}", scheme, url));
    if (!parts) {
        check_url(false, parts.problem());
    }
    parsed.host = parts->host;
    parsed.port = parts->port.value_or(parsed.port);
    parsed.database = parts->path.substr(1);
    check_url(parsed.database.empty() || parse_unsigned(parsed.database),
              "has a database that is not a number");
    return parsed;
}

std::string RedisUrl::name() const {
    return port == 0 ? "Redis at " + host : fmt::format("Redis at {}:{}", host, port);
}

Redis::Redis(RedisUrl url, Duration timeout) : url_(std::move(url)), timeout_(timeout) {
    // hiredis uses plain `write`, which raises SIGPIPE if Redis has closed the connection.
    std::signal(SIGPIPE, SIG_IGN);
}

Redis::~Redis() = default;

Redis::Connection Redis::connect() const {
    const timeval limit{timeout_ / 1s, timeout_ % 1s / 1us};
    Connection connection(url_.port == 0
                              ? redisConnectUnixWithTimeout(url_.host.c_str(), limit)
                              : redisConnectWithTimeout(url_.host.c_str(), url_.port, limit),
                          redisFree);
    if (!connection || connection->err != 0 ||
        redisSetTimeout(connection.get(), limit) != REDIS_OK) {
        throw RedisError(connection ? connection->errstr : "out of memory");
    }
    std::vector<RedisCommand> setup;
    if (!url_.password.empty()) {
        setup.push_back(url_.user.empty() ? RedisCommand{"AUTH", url_.password}
                                          : RedisCommand{"AUTH", url_.user, url_.password});
    }
    if (!url_.database.empty()) {
        setup.push_back({"SELECT", url_.database});
    }
    if (!send_and_read(*connection, setup)) {
        throw RedisError(connection->errstr);
    }
    return connection;
}

Redis::Connection Redis::take_idle() {
    const std::scoped_lock lock(mutex_);
    Connection connection(nullptr, redisFree);
    if (!idle_.empty()) {
        connection = std::move(idle_.back());
        idle_.pop_back();
    }
    return connection;
}

std::vector<RedisReply> Redis::attempt(std::span<const RedisCommand> commands) {
    Connection connection = take_idle();
    auto replies = connection ? send_and_read(*connection, commands) : std::nullopt;
    if (!replies) {
        // An idle connection may date from before a restart.
        failure_count_ += connection ? 1 : 0;
        connection = connect();
        replies = send_and_read(*connection, commands);
    }
    if (!replies) {
        throw RedisError(connection->errstr);
    }
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(connection));
    return std::move(*replies);
}

std::vector<RedisReply> Redis::pipeline(std::span<const RedisCommand> commands) {
    if (const std::optional<std::string> reason = breaker_.outage()) {
        fail(*reason);
    }
    const Instant began = SystemClock().now();
    try {
        std::vector<RedisReply> replies = attempt(commands);
        note_success();
        return replies;
    } catch (const RedisError& error) {
        if (is_lasting(error, began)) {
            breaker_.trip(error.what());
            // The name may lead to another server by the time that the outage ends.
            const std::scoped_lock lock(mutex_);
            idle_.clear();
        }
        fail(error.what());
    }
}

/// A connection that is refused keeps nobody waiting, so each caller may as well try for itself.
bool Redis::is_lasting(const RedisError& error, Instant began) const {
    return dynamic_cast<const WritesRefused*>(&error) != nullptr ||
           SystemClock().now() - began >= timeout_ * 9 / 10;
}

std::optional<std::string> Redis::probe() const {
    // Redis refuses a write only once it is over its limit, and each lease that lapses brings it a
    // little under. So the last write here passes only if there is 256 KiB to spare.
    const std::string key = "tactus:probe";
    const RedisCommand write{"SET", key, "", "PX", "1000"};
    const std::array<RedisCommand, 4> commands{
        {write, {"SETRANGE", key, "262143", "x"}, write, {"DEL", key}}};
    const Instant began = SystemClock().now();
    try {
        send_and_read(*connect(), commands);
        return {};
    } catch (const RedisError& error) {
        return is_lasting(error, began) ? std::optional<std::string>(error.what()) : std::nullopt;
    }
}

void Redis::note_success() {
    const std::scoped_lock lock(mutex_);
    // A read that was under way when a write was refused does not end the outage.
    if (!is_up_ && !breaker_.outage()) {
        is_up_ = true;
        outage_.clear();
        log(LogLevel::info, url_.name() + " is back");
    }
}

void Redis::fail(const std::string& reason) {
    ++failure_count_;
    const std::scoped_lock lock(mutex_);
    outage_ = url_.name() + " is unavailable: " + reason;
    if (is_up_.exchange(false)) {
        log(LogLevel::warning, outage_);
    }
    throw RedisError(outage_);
}

std::string Redis::outage() const {
    const std::scoped_lock lock(mutex_);
    return outage_;
}

}  // namespace tactus::detail
