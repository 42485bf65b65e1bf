#include <random>
#include <thread>

#include <fmt/core.h>

#include <tactus/control/coordinator/join_router.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

/// Redis hears of a seat that a player has left only with the match's next checkpoint. So before a
/// match is made, this many hosts are asked directly.
constexpr std::size_t max_hosts_polled = 4;

/// Hosts that may turn one new match down before the next zones are tried.
constexpr int max_hosts_asked_to_make = 4;

constexpr Duration making_patience = 10s;
constexpr Duration making_retry_pause = 2ms;

/// The hosts of zones that are equally good for a party, nearest first.
using Tier = std::vector<HostLease>;

/// Best first. With a bound on the latency, every zone within it is good enough.
std::vector<Tier> tiers_for(const JoinRequest& wanted, std::vector<HostLease> hosts) {
    const PlacementRequest& placement = wanted.match.placement;
    std::map<double, Tier> by_latency;
    for (HostLease& host : hosts) {
        if (offer_for(host, placement) != nullptr && wanted.allows_zone(host.zone)) {
            by_latency[median_latency(placement.players, host.zone)].push_back(std::move(host));
        }
    }
    std::vector<Tier> tiers;
    for (auto& [latency, equals] : by_latency) {
        if (tiers.empty() || !placement.max_latency_ms) {
            tiers.emplace_back();
        }
        std::ranges::move(equals, std::back_inserter(tiers.back()));
    }
    return tiers;
}

}  // namespace

/// One party's way through the hosts. Each step returns true once there is an answer.
class JoinRouter::Attempt {
public:
    Attempt(JoinRouter& router, const HttpRequest& request, const JoinRequest& wanted)
        : router_(router),
          request_(request),
          wanted_(wanted),
          pool_(pool_name(wanted.match.placement.map, wanted.match.options)) {}

    /// There is one world for all zones, and it comes before a nearer match that keeps nothing.
    bool try_worlds(std::span<const Tier> tiers) {
        std::vector<std::string> keys;
        for (const Tier& tier : tiers) {
            add_keys(tier, true, keys);
        }
        VacancySearch search(router_.cluster_.redis, std::move(keys), "", party_size());
        try {
            const auto vacancy = router_.cluster_.redis.is_up() ? search.next() : std::nullopt;
            return vacancy && router_.directory_.is_live(vacancy->host) &&
                   offer(vacancy->host, "?match=" + to_string(vacancy->match));
        } catch (const RedisError&) {
            return false;
        }
    }

    bool try_in(const Tier& tier) {
        const std::string& first_zone = std::ranges::min_element(tier, {}, &HostLease::zone)->zone;
        const std::string lock = fmt::format("pool:{}:{}", pool_, first_zone);
        VacancySearch search(router_.cluster_.redis, keys_of(tier), lock, party_size());
        std::optional<NameLocks::Lock> turn;
        try {
            if (router_.cluster_.redis.is_up() && try_vacancies(search, lock, turn)) {
                return true;
            }
        } catch (const RedisError&) {
            turn.reset();
        }
        if (!turn) {
            take_turn(lock, turn);
        }
        const bool is_answered = poll(tier) || make_match(tier);
        search.unlock();
        return is_answered;
    }

    Outcome outcome;

private:
    int party_size() const { return static_cast<int>(wanted_.match.roster.size()); }

    void add_keys(const Tier& tier, bool is_world, std::vector<std::string>& keys) const {
        for (const HostLease& host : tier) {
            const std::uint64_t build = offer_for(host, wanted_.match.placement)->build;
            std::string key = vacancies_key(pool_, host.zone, build, is_world);
            if (std::ranges::count(keys, key) == 0) {
                keys.push_back(std::move(key));
            }
        }
    }

    /// A map's world comes before the matches that take its overflow.
    std::vector<std::string> keys_of(const Tier& tier) const {
        std::vector<std::string> keys;
        add_keys(tier, true, keys);
        add_keys(tier, false, keys);
        return keys;
    }

    void take_turn(const std::string& lock, std::optional<NameLocks::Lock>& turn) {
        turn.emplace(router_.making_, std::vector{lock}, RequestDeadline::limit(making_patience));
        RequestDeadline::check();
    }

    /// False once no match has room, and the search has the lock.
    bool try_vacancies(VacancySearch& search, const std::string& lock,
                       std::optional<NameLocks::Lock>& turn) {
        for (;;) {
            std::optional<Vacancy> vacancy = search.next();
            if (!vacancy) {
                take_turn(lock, turn);
                for (vacancy = search.next_or_lock(); !vacancy && !search.has_lock();
                     vacancy = search.next_or_lock()) {
                    std::this_thread::sleep_for(making_retry_pause);
                    RequestDeadline::check();
                }
            }
            if (!vacancy) {
                return false;
            }
            turn.reset();
            HostDirectory& directory = router_.directory_;
            if (!directory.is_live(vacancy->host)) {
                directory.refresh();
            }
            if (!directory.is_live(vacancy->host)) {
                search.forget(*vacancy);
            } else if (offer(vacancy->host, "?match=" + to_string(vacancy->match))) {
                return true;
            }
        }
    }

    bool poll(const Tier& tier) {
        std::vector<HostLease> chosen;
        std::ranges::sample(tier, std::back_inserter(chosen), max_hosts_polled,
                            std::minstd_rand(secure_random<std::uint32_t>()));
        return std::ranges::any_of(chosen,
                                   [&](const HostLease& host) { return offer(host.id, ""); });
    }

    bool make_match(const Tier& tier) {
        PlacementRequest placement = wanted_.match.placement;
        for (const HostLease& host : router_.directory_.hosts()) {
            if (std::ranges::count(tier, host.zone, &HostLease::zone) == 0) {
                placement.avoided_hosts.insert(host.id);
            }
        }
        for (int tries = 0; tries < max_hosts_asked_to_make; ++tries) {
            placement.avoided_hosts.insert(outcome.avoided_hosts.begin(),
                                           outcome.avoided_hosts.end());
            const std::optional<HostDirectory::Choice> host = router_.directory_.place(placement);
            if (!host) {
                return false;
            }
            if (offer(host->id, "?new=1")) {
                return true;
            }
            outcome.avoided_hosts.insert(host->id);
        }
        return false;
    }

    bool offer(const std::string& host, const std::string& query) {
        const std::optional<Address> api = router_.directory_.api_of(host);
        if (!api || outcome.avoided_hosts.contains(host)) {
            return false;
        }
        try {
            HttpResponse answer =
                router_.cluster_.peers.pass_on(*api, request_, "/peer/v1/join" + query);
            if (answer.status == no_host_can_seat) {
                throw HttpError(503, detail_of(answer));
            }
            if (answer.status != no_seats_here && answer.status != 421 && answer.status != 503) {
                outcome.answer = std::move(answer);
                return true;
            }
            if (answer.status != no_seats_here) {
                outcome.last_refusal = detail_of(answer);
            }
            return false;
        } catch (const PeerClosed& error) {
            outcome.last_refusal = error.what();
        } catch (const PeerUnreachable& error) {
            outcome.last_refusal = error.what();
            // Only the seat records keep the next host from seating the party a second time.
            if (!router_.cluster_.redis.is_up()) {
                throw HttpError(
                    503, "the party may or may not have been seated: " + outcome.last_refusal);
            }
        }
        outcome.avoided_hosts.insert(host);
        return false;
    }

    JoinRouter& router_;
    const HttpRequest& request_;
    const JoinRequest& wanted_;
    std::string pool_;
};

JoinRouter::Outcome JoinRouter::join(const HttpRequest& request, const JoinRequest& wanted) {
    std::vector<Tier> tiers = tiers_for(wanted, directory_.hosts());
    if (tiers.empty() && directory_.refresh()) {
        tiers = tiers_for(wanted, directory_.hosts());
    }
    Attempt attempt(*this, request, wanted);
    if (tiers.size() > 1 && attempt.try_worlds(tiers)) {
        return std::move(attempt.outcome);
    }
    for (const Tier& tier : tiers) {
        if (attempt.try_in(tier)) {
            break;
        }
    }
    return std::move(attempt.outcome);
}

}  // namespace tactus::detail
