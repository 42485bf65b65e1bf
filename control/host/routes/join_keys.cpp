#include <tactus/control/host/routes/join_keys.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

std::string join_key_in_redis(const std::string& key) {
    return "tactus:join:" + key;
}

}  // namespace

std::optional<JoinKeys::Join> JoinKeys::find(const std::string& key, Instant now) {
    if (redis_ != nullptr) {
        const std::string stored = redis_->run({"GET", join_key_in_redis(key)}).text;
        const std::size_t space = stored.find(' ');
        const std::optional<std::uint64_t> match = parse_unsigned(stored.substr(0, space), 16);
        return match ? std::optional(Join{{*match}, stored.substr(space + 1)}) : std::nullopt;
    }
    const std::scoped_lock lock(mutex_);
    for (; !expiries_.empty() && expiries_.front().first <= now; expiries_.pop_front()) {
        joins_.erase(expiries_.front().second);
    }
    const auto found = joins_.find(key);
    return found != joins_.end() ? std::optional(found->second) : std::nullopt;
}

void JoinKeys::add(const std::string& key, const Join& join, Instant now) {
    if (redis_ != nullptr) {
        redis_->run({"SET", join_key_in_redis(key), to_string(join.match) + " " + join.fingerprint,
                     "PX", std::to_string(join_key_lifetime / 1ms)});
        return;
    }
    const std::scoped_lock lock(mutex_);
    if (joins_.emplace(key, join).second) {
        expiries_.emplace_back(now + join_key_lifetime, key);
    }
}

}  // namespace tactus::detail
