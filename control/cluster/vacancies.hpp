// Which of a cluster's matches have room for a party. Hosts write it to Redis, and coordinators
// read it. It is only a guide: the match itself decides who is seated.
#pragma once

#include <optional>

#include <tactus/control/cluster/redis.hpp>
#include <tactus/control/storage/checkpoints/match_options.hpp>
#include <tactus/core/ids.hpp>

namespace tactus::detail {

/// Names the matches of a map that have these options: a pool.
std::string pool_name(const std::string& map, const MatchOptions& options);

/// The Redis key of a pool's matches in one zone and build. Persistent worlds have their own.
std::string vacancies_key(const std::string& pool, const std::string& zone, std::uint64_t build,
                          bool is_world);

struct Vacancy {
    std::string key;
    MatchId match;
    std::string host;
    int seats = 0;  ///< Those that a join may take.

    /// Adds the commands that tell Redis of it.
    void write(std::vector<RedisCommand>& commands) const;
};

/// One party's search of some keys. For one thread. Each call may throw a RedisError.
class VacancySearch {
public:
    /// Earlier keys are preferred. Searches with the same `lock` take turns at making matches.
    VacancySearch(Redis& redis, std::vector<std::string> keys, std::string lock, int party_size);
    VacancySearch(const VacancySearch&) = delete;
    ~VacancySearch() { unlock(); }

    /// The fullest match that has room and has not been given before. The party's seats are taken
    /// off its count, so that no more parties are sent to a match than may fit.
    std::optional<Vacancy> next();

    /// The same. If there is none it takes the lock, unless another has that. The two are one step
    /// in Redis, so whoever gets the lock has seen the match that its last holder made.
    std::optional<Vacancy> next_or_lock();

    /// Until `unlock`, or for a few seconds.
    bool has_lock() const { return has_lock_; }
    void unlock() noexcept;

    /// For a match whose host has gone.
    void forget(const Vacancy& vacancy);

private:
    std::optional<Vacancy> run(bool may_lock);

    Redis& redis_;
    std::vector<std::string> keys_;
    std::string lock_;
    int party_size_;
    std::string token_;
    std::vector<std::string> given_;
    bool has_lock_ = false;
};

}  // namespace tactus::detail
