#include <sstream>

#include <fmt/core.h>

#include <tactus/control/cluster/redis.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// While a slot's keys move, a command that needs several of them has to wait.
constexpr Duration pause_for_a_moving_slot = 5ms;

/// The search for a key on each master of a cluster ends here, and may miss one with few slots.
constexpr int max_probe_keys_tried = 1000;

}  // namespace

Redis::Redis(RedisUrl url, Duration timeout) : url_(std::move(url)), timeout_(timeout) {}

std::vector<RedisReply> Redis::exchange(const RedisServer& server,
                                        std::span<const RedisCommand* const> commands) {
    try {
        return connections_.exchange(server, commands);
    } catch (const RedisError& error) {
        if (url_.mode != RedisUrl::Mode::cluster) {
            throw;
        }
        // Otherwise each answer from another master would seem to end the outage.
        throw WritesRefused(fmt::format("{}: {}", printable(server.name()), error.what()));
    }
}

void Redis::check_replicated(const RedisReply& count) const {
    throw_if_error(count);
    if (count.number < url_.replicas) {
        throw WritesRefused(
            fmt::format("only {} of its replicas confirmed a write, and the URL has replicas={}",
                        count.number, url_.replicas));
    }
}

void Redis::send_to(const RedisServer& server, std::span<const Pending> batch,
                    std::span<const RedisCommand> commands, std::span<RedisReply> replies) {
    static const RedisCommand asking{"ASKING"};
    std::vector<const RedisCommand*> sent;
    for (const Pending& pending : batch) {
        if (pending.asking) {
            sent.push_back(&asking);
        }
        sent.push_back(&commands[pending.index]);
    }
    // Reads wait too, so that nobody acts on a write that a failover could still undo.
    const RedisCommand wait{"WAIT", std::to_string(url_.replicas),
                            std::to_string(timeout_ / 2 / 1ms)};
    if (url_.replicas > 0) {
        sent.push_back(&wait);
    }
    std::vector<RedisReply> answers = exchange(server, sent);
    bool was_any_done = false;
    auto answer = answers.begin();
    for (const Pending& pending : batch) {
        answer += pending.asking ? 1 : 0;
        was_any_done = was_any_done || !answer->is_error;
        replies[pending.index] = std::move(*answer++);
    }
    if (url_.replicas > 0 && was_any_done) {
        check_replicated(answers.back());
    }
}

std::optional<Redis::Pending> Redis::redirection(const RedisReply& reply, const RedisServer& from,
                                                 std::size_t index) {
    if (!reply.is_error) {
        return {};
    }
    std::string code;
    int slot = 0;
    std::string place;
    std::istringstream(reply.text) >> code >> slot >> place;
    if (code != "MOVED" && code != "ASK" && code != "TRYAGAIN" && code != "CROSSSLOT") {
        return {};
    }
    if (url_.mode != RedisUrl::Mode::cluster) {
        throw RedisError(
            "it is a Redis Cluster; begin its URL with redis+cluster:// or rediss+cluster://");
    }
    const std::size_t colon = place.rfind(':');
    if (colon == std::string::npos) {
        return code == "TRYAGAIN" ? std::optional(Pending{index}) : std::nullopt;
    }
    const RedisServer server{colon == 0 ? from.host : place.substr(0, colon),
                             static_cast<int>(parse_unsigned(place.substr(colon + 1)).value_or(1))};
    if (code == "ASK") {
        return Pending{index, server};
    }
    topology_.move_slot(slot, server);
    return Pending{index};
}

std::vector<RedisReply> Redis::attempt(std::span<const RedisCommand> commands) {
    const Instant deadline = SystemClock().now() + timeout_;
    std::vector<RedisReply> replies(commands.size());
    std::vector<Pending> left;
    left.reserve(commands.size());
    for (std::size_t index = 0; index < commands.size(); ++index) {
        left.push_back({index});
    }
    for (int round = 0; !left.empty(); ++round) {
        if (round > 1) {
            if (SystemClock().now() >= deadline) {
                throw RedisError(
                    "a slot has been moving between its nodes for too long; if no reshard is under "
                    "way, run redis-cli --cluster fix");
            }
            std::this_thread::sleep_for(pause_for_a_moving_slot);
        }
        std::map<RedisServer, std::vector<Pending>> batches;
        for (const Pending& pending : std::exchange(left, {})) {
            batches[pending.asking ? *pending.asking
                                   : topology_.server_for(commands[pending.index])]
                .push_back(pending);
        }
        for (const auto& [server, batch] : batches) {
            send_to(server, batch, commands, replies);
            for (const Pending& pending : batch) {
                if (const auto again = redirection(replies[pending.index], server, pending.index)) {
                    left.push_back(*again);
                } else {
                    throw_if_error(replies[pending.index]);
                }
            }
        }
    }
    return replies;
}

std::vector<RedisReply> Redis::pipeline(std::span<const RedisCommand> commands) {
    if (commands.empty()) {
        return {};
    }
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
            connections_.close_idle();
        }
        fail(error.what());
    }
}

/// A connection that is refused keeps nobody waiting, so each caller may as well try for itself.
bool Redis::is_lasting(const RedisError& error, Instant began) const {
    return dynamic_cast<const WritesRefused*>(&error) != nullptr ||
           SystemClock().now() - began >= timeout_ * 9 / 10;
}

/// Redis refuses a write only once it is over its limit, and each lease that lapses brings it a
/// little under. So the last write to each master passes only if it has 256 KiB to spare.
std::vector<RedisCommand> Redis::probing_writes() {
    std::vector<RedisCommand> commands;
    std::set<RedisServer> reached;
    for (int tried = 0; tried < max_probe_keys_tried; ++tried) {
        const std::string key = "tactus:probe" + (tried == 0 ? "" : ":" + std::to_string(tried));
        const RedisCommand write{"SET", key, "", "PX", "1000"};
        if (reached.insert(topology_.server_for(write)).second) {
            commands.insert(commands.end(), {write, RedisCommand{"SETRANGE", key, "262143", "x"},
                                             write, RedisCommand{"DEL", key}});
            if (reached.size() >= topology_.masters().size()) {
                break;
            }
        }
    }
    return commands;
}

std::optional<std::string> Redis::probe() {
    const Instant began = SystemClock().now();
    try {
        connections_.close_idle();
        attempt(probing_writes());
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
