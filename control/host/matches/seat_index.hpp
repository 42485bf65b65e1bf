// Who sits where: in this host's memory, and in a cluster also as seat records and vacancies in
// Redis.
#pragma once

#include <set>

#include <tactus/control/cluster/reconnect_cache.hpp>
#include <tactus/control/host/matches/match_capture.hpp>

namespace tactus::detail {

class HostStatus;

/// Any thread may call it, while it has the lock of the match that it names.
class SeatIndex {
public:
    /// `cache` is null on a lone host. With no `status` it publishes no vacancies.
    explicit SeatIndex(ReconnectCache* cache, const HostStatus* status = nullptr)
        : cache_(cache), status_(cache != nullptr ? status : nullptr) {}

    /// Adds the match's open seats, if Redis should be told of them. Call it before `update`.
    void add_vacancies(MatchEntry& entry, Instant now, std::vector<Vacancy>& vacancies) const;

    /// Brings the entry and the index up to date, and adds what Redis should be told.
    void update(MatchEntry& entry, const MatchCapture& capture, Instant now,
                std::vector<SeatRecord>& records);

    /// Tells Redis, if there is one. False if it is away.
    bool publish(std::span<const SeatRecord> records, std::span<const Vacancy> vacancies) const {
        return cache_ == nullptr || cache_->record(records, vacancies);
    }

    /// The match has left this host. Its seat records in Redis are its next owner's to keep.
    void remove(const MatchEntry& entry);

    /// The matches in which the player may have a seat. The match has the last word.
    std::vector<MatchId> matches_of(std::string_view player) const;

private:
    /// Players are spread over these by the hash of their name, so that threads seldom meet.
    struct Stripe {
        mutable std::mutex mutex;
        std::multiset<std::pair<std::uint64_t, MatchId>> seats;  ///< By that hash.
    };

    void set_seated(std::string_view player, MatchId match, bool is_seated);
    void list_in_pools(const MatchEntry& entry, int seats, std::vector<Vacancy>& vacancies) const;

    ReconnectCache* cache_;
    const HostStatus* status_;
    std::array<Stripe, 64> stripes_;
};

}  // namespace tactus::detail
