#include <fmt/core.h>

#include <tactus/control/cluster/cluster_locks.hpp>
#include <tactus/control/cluster/reconnect_cache.hpp>
#include <tactus/control/cluster/vacancies.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

/// As long as a coordinator waits for a host, which it may have to do twice.
constexpr Duration creation_lock_lifetime = 4s;

/// A party that this many matches have turned down gets a new one. Each had the seats, but not on
/// one team, or lost them to another party.
constexpr std::size_t max_matches_tried = 16;

/// The last key is the lock. Arguments: the party's size, the lock's token or nothing, the lock's
/// lifetime, how many members to read of each key, and the members to pass over. Answers with a
/// key's index and a member; or with 0 if it has the lock; or with nothing.
constexpr const char* take_vacancy_or_lock = R"(
local passed = {}
for index = 5, #ARGV do
    passed[ARGV[index]] = true
end
for index = 1, #KEYS - 1 do
    local key = KEYS[index]
    for _, match in ipairs(redis.call('ZRANGEBYSCORE', key, ARGV[1], '+inf', 'LIMIT', 0, ARGV[4])) do
        if not passed[match] then
            if tonumber(redis.call('ZINCRBY', key, '-' .. ARGV[1], match)) <= 0 then
                redis.call('ZREM', key, match)
            end
            return {index, match}
        end
    end
end
if ARGV[2] ~= '' and (redis.call('GET', KEYS[#KEYS]) or ARGV[2]) == ARGV[2] then
    redis.call('SET', KEYS[#KEYS], ARGV[2], 'PX', ARGV[3])
    return {0}
end
return {})";

std::string member_for(const Vacancy& vacancy) {
    return to_string(vacancy.match) + " " + vacancy.host;
}

}  // namespace

std::string pool_name(const std::string& map, const MatchOptions& options) {
    const std::string text =
        fmt::format("{} {} {}", joined_tags(options.tags),
                    options.seed ? std::to_string(*options.seed) : "", options.rules);
    return fmt::format("{}:{:016x}", map, hash_bytes(bytes_of(text)));
}

std::string vacancies_key(const std::string& pool, const std::string& zone, std::uint64_t build,
                          bool is_world) {
    return fmt::format("tactus:{{join}}:vacancies:{}:{}:{:016x}{}", pool, zone, build,
                       is_world ? ":world" : "");
}

void Vacancy::write(std::vector<RedisCommand>& commands) const {
    if (seats == 0) {
        commands.push_back({"ZREM", key, member_for(*this)});
        return;
    }
    commands.push_back({"ZADD", key, std::to_string(seats), member_for(*this)});
    commands.push_back({"PEXPIRE", key, std::to_string(seat_record_lifetime / 1ms)});
}

VacancySearch::VacancySearch(Redis& redis, std::vector<std::string> keys, std::string lock,
                             int party_size)
    : redis_(redis),
      keys_(std::move(keys)),
      lock_(std::move(lock)),
      party_size_(party_size),
      token_(std::to_string(secure_random<std::uint64_t>())) {}

void VacancySearch::unlock() noexcept {
    try {
        if (std::exchange(has_lock_, false)) {
            redis_.run(unlock_command({lock_}, token_));
        }
    } catch (const std::exception&) {
        return;  // It expires by itself.
    }
}

std::optional<Vacancy> VacancySearch::next() {
    return run(false);
}

std::optional<Vacancy> VacancySearch::next_or_lock() {
    return run(true);
}

std::optional<Vacancy> VacancySearch::run(bool may_lock) {
    RedisCommand command{"EVAL", take_vacancy_or_lock, std::to_string(keys_.size() + 1)};
    command.insert(command.end(), keys_.begin(), keys_.end());
    command.insert(command.end(),
                   {lock_key(lock_), std::to_string(party_size_), may_lock ? token_ : "",
                    std::to_string(creation_lock_lifetime / 1ms),
                    std::to_string(given_.size() < max_matches_tried ? given_.size() + 1 : 0)});
    command.insert(command.end(), given_.begin(), given_.end());
    const std::vector<RedisReply> answer = redis_.run(command).items;
    if (answer.size() < 2) {
        has_lock_ = answer.size() == 1;
        return {};
    }
    const std::string& member = given_.emplace_back(answer[1].text);
    const std::size_t space = member.find(' ');
    return Vacancy{keys_.at(static_cast<std::size_t>(answer[0].number - 1)),
                   {parse_unsigned(member.substr(0, space), 16).value_or(0)},
                   member.substr(space + 1)};
}

void VacancySearch::forget(const Vacancy& vacancy) {
    redis_.run({"ZREM", vacancy.key, member_for(vacancy)});
    std::erase(given_, member_for(vacancy));
}

}  // namespace tactus::detail
