#include <thread>

#include <tactus/control/cluster/cluster_locks.hpp>
#include <tactus/control/http/message.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

constexpr Duration lock_patience = 3s;
constexpr Duration lock_retry_pause = 3ms;

/// A lock outlasts its request by this much, for the writes that were begun just in time.
constexpr Duration lock_margin = 2s;
constexpr Duration longest_locked_request = 30s;

/// Arguments: a token, and a lifetime.
constexpr const char* lock_all_or_none = R"(
for _, key in ipairs(KEYS) do
    if (redis.call('GET', key) or ARGV[1]) ~= ARGV[1] then
        return 0
    end
end
for _, key in ipairs(KEYS) do
    redis.call('SET', key, ARGV[1], 'PX', ARGV[2])
end
return 1)";

constexpr const char* unlock_own = R"(
for _, key in ipairs(KEYS) do
    if redis.call('GET', key) == ARGV[1] then
        redis.call('DEL', key)
    end
end
return 0)";

RedisCommand script_on_locks(const char* script, const std::vector<std::string>& names,
                             const std::string& token) {
    RedisCommand command{"EVAL", script, std::to_string(names.size())};
    std::ranges::transform(names, std::back_inserter(command), lock_key);
    command.push_back(token);
    return command;
}

HttpError still_locked(const std::vector<std::string>& names) {
    return {503, "another request is still busy with " + excerpt(names.front()) +
                     (names.size() > 1 ? " or the rest of this one" : "") + "; try again"};
}

}  // namespace

std::string lock_key(const std::string& name) {
    // The braces keep locks and vacancies, which scripts use together, on one node of a cluster.
    return "tactus:{join}:lock:" + name;
}

RedisCommand unlock_command(const std::vector<std::string>& names, const std::string& token) {
    return script_on_locks(unlock_own, names, token);
}

ClusterLocks::Lock::Lock(ClusterLocks& locks, const std::vector<std::string>& names, Reach reach)
    : redis_(locks.redis_), local_(locks.local_, names, RequestDeadline::limit(lock_patience)) {
    if (!local_) {
        throw still_locked(names);
    }
    if (redis_ == nullptr || names.empty() || reach == Reach::process ||
        (reach == Reach::cluster_if_up && !redis_->is_up())) {
        return;
    }
    const Instant due = SystemClock().now() + RequestDeadline::limit(lock_patience);
    try {
        while (!try_in_redis(names)) {
            if (SystemClock().now() >= due) {
                throw still_locked(names);
            }
            std::this_thread::sleep_for(lock_retry_pause);
        }
    } catch (const RedisError&) {
        if (reach == Reach::cluster) {
            throw;
        }
    }
}

bool ClusterLocks::Lock::try_in_redis(const std::vector<std::string>& names) {
    const std::string token = std::to_string(secure_random<std::uint64_t>());
    const Duration work =
        RequestDeadline::is_set() ? RequestDeadline::limit(longest_locked_request) : lock_patience;
    RedisCommand command = script_on_locks(lock_all_or_none, names, token);
    command.push_back(std::to_string((work + lock_margin) / 1ms));
    if (redis_->run(command).number == 1) {
        release_ = unlock_command(names, token);
    }
    return !release_.empty();
}

ClusterLocks::Lock::~Lock() {
    try {
        if (!release_.empty()) {
            redis_->run(release_);
        }
    } catch (const std::exception&) {
        return;  // It expires by itself.
    }
}

}  // namespace tactus::detail
