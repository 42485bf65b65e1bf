#include <sstream>

#include <fmt/core.h>

#include <tactus/control/cluster/reconnect_cache.hpp>
#include <tactus/control/storage/checkpoints/crash_record.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view label_version = "1";
constexpr Duration loss_memory = 60s;

constexpr const char* unwritten_key = "tactus:unwritten";
constexpr const char* worlds_key = "tactus:worlds";

/// Keys: the match's and its fence. Arguments: an epoch, a label, a checkpoint and its lifetime.
/// Answers with the number of a StoreResult.
constexpr const char* store_unless_fenced = R"(
local epoch = tonumber(ARGV[1])
if epoch < tonumber(redis.call('HGET', KEYS[1], 'epoch') or 0) then
    return 3
elseif epoch <= tonumber(redis.call('GET', KEYS[2]) or 0) then
    return 2
end
redis.call('HSET', KEYS[1], 'epoch', ARGV[1], 'label', ARGV[2], 'checkpoint', ARGV[3])
redis.call('PEXPIRE', KEYS[1], ARGV[4])
return 0)";
static_assert(StoreResult{0} == StoreResult::stored && StoreResult{2} == StoreResult::fenced &&
              StoreResult{3} == StoreResult::superseded);

/// Arguments: a member, and how long the set must last.
constexpr const char* add_and_keep = R"(
redis.call('SADD', KEYS[1], ARGV[1])
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[2]) then
    redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
return 0)";

/// Keys: the match's, its fence, and the fence's holders.
constexpr const char* fence_and_read = R"(
if tonumber(ARGV[1]) >= tonumber(redis.call('GET', KEYS[2]) or 0) then
    redis.call('SET', KEYS[2], ARGV[1], 'PX', ARGV[2])
end
redis.call('SADD', KEYS[3], ARGV[3])
redis.call('PEXPIRE', KEYS[3], ARGV[2])
return redis.call('HGET', KEYS[1], 'checkpoint'))";

/// Keys: the fence and its holders.
constexpr const char* remove_fence = R"(
redis.call('SREM', KEYS[2], ARGV[1])
if redis.call('EXISTS', KEYS[2]) == 0 then
    redis.call('DEL', KEYS[1])
end
return 0)";

/// Keys: the crashes, the losses, and the crashes that are excused. Arguments: a host that blamed
/// no match, or nothing; and how long to remember it.
constexpr const char* count_losses = R"(
if ARGV[1] ~= '' and redis.call('SADD', KEYS[2], ARGV[1]) == 1 then
    redis.call('PEXPIRE', KEYS[2], ARGV[2])
end
return {#redis.call('SDIFF', KEYS[1], KEYS[3]), redis.call('SCARD', KEYS[2])})";

std::string seat_key(const std::string& player) {
    return "tactus:seat:" + player;
}

std::string blamed_key(const std::string& host) {
    return "tactus:blamed:" + host;
}

std::string in_ms(Duration duration) {
    return std::to_string(duration / 1ms);
}

/// The map's name comes last, as it may hold spaces.
std::string label_text(const CheckpointLabel& label) {
    return fmt::format("{} {} {} {} {} {} {} {:d} {}", label_version, label.epoch, label.host,
                       label.shard, label.build, label.map_hash,
                       label.time.time_since_epoch().count(), label.is_persistent, label.map);
}

std::optional<CheckpointLabel> read_label(MatchId match, const std::string& text) {
    std::istringstream in(text);
    CheckpointLabel label{match};
    std::string version;
    std::int64_t time_ms = 0;
    in >> version >> label.epoch >> label.host >> label.shard >> label.build >> label.map_hash >>
        time_ms >> label.is_persistent;
    if (!in || version != label_version) {
        return {};
    }
    label.time = WallTime{time_ms * 1ms};
    std::getline(in.ignore(), label.map);
    return label;
}

std::vector<MatchId> match_ids_in(const RedisReply& reply) {
    std::vector<MatchId> matches;
    for (const RedisReply& item : reply.items) {
        if (const std::optional<std::uint64_t> id = parse_unsigned(item.text, 16)) {
            matches.push_back({*id});
        }
    }
    return matches;
}

}  // namespace

ReconnectCache::ReconnectCache(Redis& redis)
    : redis_(redis), fence_owner_(std::to_string(secure_random<std::uint64_t>())) {}

std::string ReconnectCache::match_key(MatchId match) const {
    return "tactus:match:" + redis_.together(to_string(match));
}

std::vector<StoreResult> ReconnectCache::store(std::span<const PackedCheckpoint> checkpoints) {
    // The next renewal of the lease will find out when Redis is back. No request need wait for
    // that.
    if (!redis_.is_up()) {
        return {checkpoints.size(), StoreResult::failed};
    }
    const auto lifetime_of = [](const CheckpointLabel& label) {
        return in_ms(label.is_persistent ? world_checkpoint_lifetime : checkpoint_lifetime);
    };
    std::vector<RedisCommand> stores;
    for (const PackedCheckpoint& checkpoint : checkpoints) {
        const CheckpointLabel& label = checkpoint.label;
        const std::string key = match_key(label.match);
        stores.push_back({"EVAL",
                          store_unless_fenced,
                          "2",
                          key,
                          key + ":seized",
                          std::to_string(label.epoch),
                          label_text(label),
                          {},
                          lifetime_of(label)});
        stores.back()[7] = checkpoint.bytes;  // An initialiser list would copy it twice.
    }
    try {
        std::vector<StoreResult> outcomes;
        std::vector<RedisCommand> additions;
        for (const RedisReply& reply : redis_.pipeline(stores)) {
            const PackedCheckpoint& checkpoint = checkpoints[outcomes.size()];
            const auto outcome = outcomes.emplace_back(static_cast<StoreResult>(reply.number));
            const auto add_if = [&](bool belongs, const char* set) {
                if (belongs && outcome == StoreResult::stored) {
                    additions.push_back({"EVAL", add_and_keep, "1", set,
                                         to_string(checkpoint.label.match),
                                         lifetime_of(checkpoint.label)});
                }
            };
            add_if(checkpoint.lacks_row, unwritten_key);
            add_if(checkpoint.label.is_persistent, worlds_key);
        }
        redis_.pipeline(additions);
        return outcomes;
    } catch (const RedisError&) {
        return {checkpoints.size(), StoreResult::failed};
    }
}

std::optional<std::string> ReconnectCache::fence(MatchId match, std::uint32_t epoch) {
    const std::string key = match_key(match);
    RedisReply reply =
        redis_.run({"EVAL", fence_and_read, "3", key, key + ":seized", key + ":bidders",
                    std::to_string(epoch), in_ms(fence_time), fence_owner_});
    return reply.is_nil ? std::nullopt : std::optional(std::move(reply.text));
}

void ReconnectCache::unfence(MatchId match) {
    try {
        redis_.run({"EVAL", remove_fence, "2", match_key(match) + ":seized",
                    match_key(match) + ":bidders", fence_owner_});
    } catch (const RedisError&) {
        return;  // The fence expires by itself.
    }
}

std::optional<CheckpointLabel> ReconnectCache::label(MatchId match) {
    return read_label(match, redis_.run({"HGET", match_key(match), "label"}).text);
}

std::string ReconnectCache::peek(MatchId match) {
    return redis_.run({"HGET", match_key(match), "checkpoint"}).text;
}

std::vector<MatchId> ReconnectCache::unwritten() {
    return match_ids_in(redis_.run({"SMEMBERS", unwritten_key}));
}

void ReconnectCache::note_written(MatchId match) {
    redis_.run({"SREM", unwritten_key, to_string(match)});
}

std::vector<MatchId> ReconnectCache::worlds() {
    return match_ids_in(redis_.run({"SMEMBERS", worlds_key}));
}

void ReconnectCache::forget_world(MatchId world) {
    redis_.run({"SREM", worlds_key, to_string(world)});
}

bool ReconnectCache::record(std::span<const SeatRecord> seats, std::span<const Vacancy> vacancies) {
    if ((seats.empty() && vacancies.empty()) || !redis_.is_up()) {
        return redis_.is_up();
    }
    std::vector<RedisCommand> commands;
    for (const SeatRecord& record : seats) {
        const std::string key = seat_key(record.player);
        if (record.seat) {
            commands.push_back(
                {"HSET", key, to_string(record.match), std::to_string(record.seat.index)});
            commands.push_back({"PEXPIRE", key, in_ms(seat_record_lifetime)});
        } else {
            commands.push_back({"HDEL", key, to_string(record.match)});
        }
    }
    for (const Vacancy& vacancy : vacancies) {
        vacancy.write(commands);
    }
    try {
        redis_.pipeline(commands);
        return true;
    } catch (const RedisError&) {
        return false;
    }
}

std::vector<MatchId> ReconnectCache::matches_of(const std::string& player) {
    return match_ids_in(redis_.run({"HKEYS", seat_key(player)}));
}

std::vector<MatchId> ReconnectCache::matches_of_each(std::span<const std::string> players) {
    std::vector<RedisCommand> commands;
    for (const std::string& player : players) {
        commands.push_back({"HKEYS", seat_key(player)});
    }
    std::vector<MatchId> matches;
    for (const RedisReply& reply : redis_.pipeline(commands)) {
        std::ranges::copy(match_ids_in(reply), std::back_inserter(matches));
    }
    return matches;
}

void ReconnectCache::record_crash(MatchId match, const std::string& host) {
    const std::string key = match_key(match) + ":crashes";
    const std::array<RedisCommand, 3> commands{
        {{"SADD", key, host},
         {"PEXPIRE", key, in_ms(crash_memory)},
         {"SET", blamed_key(host), to_string(match), "PX", in_ms(crash_memory)}}};
    redis_.pipeline(commands);
}

void ReconnectCache::excuse_crashes(MatchId match) {
    // The crashes are not just deleted, since a host reports its recent ones again at each start.
    const std::string key = match_key(match);
    const std::array<RedisCommand, 3> commands{{{"SUNIONSTORE", key + ":excused", key + ":crashes"},
                                                {"PEXPIRE", key + ":excused", in_ms(crash_memory)},
                                                {"DEL", key + ":losses"}}};
    redis_.pipeline(commands);
}

CrashCounts ReconnectCache::note_loss(MatchId match, const std::string& host) {
    const bool has_blamed = redis_.run({"EXISTS", blamed_key(host)}).number == 1;
    const std::string key = match_key(match);
    const RedisReply counts =
        redis_.run({"EVAL", count_losses, "3", key + ":crashes", key + ":losses", key + ":excused",
                    has_blamed ? "" : host, in_ms(loss_memory)});
    return {static_cast<int>(counts.items.at(0).number),
            static_cast<int>(counts.items.at(1).number)};
}

}  // namespace tactus::detail
