#include <fmt/core.h>

#include <tactus/control/api/answers.hpp>
#include <tactus/control/host/routes/join_routes.hpp>
#include <tactus/control/host/routes/roster.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// Each is a visit to a shard. After these, one visit counts the seats of them all.
constexpr std::size_t tries_by_last_counts = 2;

bool is_of_sort(const JoinRequest& wanted, const MatchEntry& match) {
    const PlacementRequest& placement = wanted.match.placement;
    const std::uint64_t build = match.map->game().build_id;
    return match.map->name() == placement.map && placement.build.value_or(build) == build &&
           wanted.allows(*match.options, match.is_persistent);
}

/// Lowest first: a world before its overflow, and then the fullest, so that matches fill one at a
/// time and large parties still find room.
std::pair<bool, int> rank_of(const MatchSummary& match) {
    return {!match.is_persistent, match.open_seats};
}

}  // namespace

struct JoinRoutes::Attempt {
    const Call& call;
    JoinRequest wanted = JoinRequest::read(call.request);

    bool has_flag(const std::string& name) const { return call.request.query.contains(name); }
    bool may_make() const { return call.operation == Operation::join || has_flag("new"); }

    MatchId suggested() const {
        const bool has_one = call.operation == Operation::join_on_host && has_flag("match");
        return {has_one ? parse_unsigned(call.request.query.at("match"), 16).value_or(0) : 0};
    }
};

HttpResponse JoinRoutes::join(const Call& call) const try {
    const Attempt attempt{call};
    const MatchRequest& wanted = attempt.wanted.match;
    // The coordinator has counted the party against that match, whatever now becomes of them.
    if (const std::shared_ptr<MatchEntry> suggested = registry.find(attempt.suggested())) {
        suggested->published_seats = -1;
    }
    const std::string& key = wanted.idempotency_key;
    const ClusterLocks::Lock party =
        finder.lock(wanted.players(), wanted.is_exclusive || !key.empty(), key);
    if (const auto first = key.empty() ? std::nullopt : keys.find(key, SystemClock().now())) {
        wanted.check_repeats(first->fingerprint);
        return repeat(attempt, first->match);
    }
    const std::optional<HttpResponse> answer = seat(attempt);
    if (!answer) {
        return problem(no_seats_here, "no match of this host has room for the party");
    }
    if (!key.empty() && answer->status / 100 == 2) {
        const std::string id = Json::parse(answer->body).at("id");
        keys.add(key, {{parse_unsigned(id, 16).value()}, wanted.fingerprint}, SystemClock().now());
    }
    return *answer;
} catch (const SeatsUnknown& error) {
    return problem(call.operation == Operation::join ? error.status() : no_host_can_seat,
                   error.detail());
}

HttpResponse JoinRoutes::rejoin(const Call& call) const {
    const Attempt attempt{call};
    const MatchLock locked = registry.lock(call.match());
    if (!locked) {
        throw taken_over();
    }
    const auto entry = attempt.has_flag("repeat") ? Party::Entry::repeat : Party::Entry::rejoin;
    return return_here(attempt, locked, entry)
        .value_or(problem(no_seats_here, "the party does not fit the match"));
}

HttpResponse JoinRoutes::repeat(const Attempt& attempt, MatchId match) const {
    if (std::optional<HttpResponse> answer = return_to(attempt, match, Party::Entry::repeat)) {
        return std::move(*answer);
    }
    const std::optional<MatchSummary> here = matches.find(match);
    std::optional<MatchRecord> record = here ? std::nullopt : answers.history.find(match);
    if (!here && !record) {
        return problem(409, "that key's match has ended");
    }
    if (record && !is_final(record->state)) {
        record->state = MatchState::ended;  // Its result is on the way to the database.
    }
    Json ended = here ? answers.describe(attempt.call, *here) : describe_record(*record);
    ended["tickets"] = Json::array();
    return reply(200, ended);
}

std::optional<HttpResponse> JoinRoutes::seat(const Attempt& attempt) const {
    const HostedMap hosted = tickets.map_for(attempt.wanted.match);
    Party party(attempt.wanted, *hosted.map);
    if (std::optional<HttpResponse> answer = return_to_seats(attempt)) {
        return answer;
    }
    if (const std::string& zone = status.identity().zone; !attempt.wanted.allows_zone(zone)) {
        return problem(
            503, fmt::format(
                     "this host is in zone {}, which is not within the party's \"max_latency_ms\"",
                     zone));
    }
    if (std::optional<HttpResponse> answer = join_by_last_counts(attempt, party)) {
        return answer;
    }
    return attempt.may_make() ? join_or_make(attempt, hosted, party)
                              : join_by_fresh_counts(attempt, party);
}

std::optional<HttpResponse> JoinRoutes::return_to_seats(const Attempt& attempt) const {
    const MatchRequest& wanted = attempt.wanted.match;
    if (wanted.is_exclusive) {
        const std::vector<HeldSeat> held = finder.held_by(wanted.players());
        if (held.empty()) {
            return {};
        }
        const MatchId match = held.front().match;
        const bool are_together =
            std::ranges::count(held, match, &HeldSeat::match) == std::ssize(held);
        const auto answer =
            are_together ? return_to(attempt, match, Party::Entry::rejoin) : std::nullopt;
        return answer.value_or(already_seated(held.front()));
    }
    for (const MatchId match : finder.likely_matches(wanted.players())) {
        try {
            if (std::optional<HttpResponse> answer =
                    return_to(attempt, match, Party::Entry::rejoin)) {
                return answer;
            }
        } catch (const OwnerSilent& silent) {
            if (silent.match.map == wanted.placement.map &&
                silent.match.tags == wanted.options.tags) {
                throw;
            }
        }
    }
    return {};
}

std::optional<HttpResponse> JoinRoutes::return_to(const Attempt& attempt, MatchId match,
                                                  Party::Entry entry) const {
    if (const MatchLock locked = registry.lock(match)) {
        return return_here(attempt, locked, entry);
    }
    const std::optional<HttpResponse> answer =
        finder.ask_owner(match, entry == Party::Entry::repeat ? "rejoin?repeat=1" : "rejoin",
                         attempt.call.request.body);
    return answer && answer->status != no_seats_here ? answer : std::nullopt;
}

std::optional<HttpResponse> JoinRoutes::return_here(const Attempt& attempt, const MatchLock& locked,
                                                    Party::Entry entry) const {
    const std::string& zone = attempt.wanted.match.placement.zone;
    if (entry != Party::Entry::repeat) {
        const bool is_in_zone = zone.empty() || zone == status.identity().zone;
        // A match that has moved may have been in that zone when it seated them.
        if (!is_of_sort(attempt.wanted, *locked) || (!is_in_zone && locked->epoch == 1)) {
            return {};
        }
        entry = is_in_zone ? entry : Party::Entry::reclaim;
    }
    Party party(attempt.wanted, *locked->map);
    return seat_in(attempt, locked, party, entry);
}

std::vector<MatchSummary> JoinRoutes::pool_for(const JoinRequest& wanted) const {
    return registry.page({}, SIZE_MAX, [&](const MatchEntry& match) {
        return match.state < HostedState::ending && is_of_sort(wanted, match) &&
               status.takes_joins(match.is_persistent);
    });
}

std::optional<HttpResponse> JoinRoutes::join_by_last_counts(const Attempt& attempt,
                                                            Party& party) const {
    std::vector<MatchSummary> pool = pool_for(attempt.wanted);
    std::erase_if(pool, [&](const MatchSummary& match) { return match.open_seats < party.size(); });
    std::ranges::stable_sort(pool, {},
                             [suggested = attempt.suggested()](const MatchSummary& match) {
                                 return std::pair(match.id != suggested, rank_of(match));
                             });
    pool.resize(std::min(pool.size(), tries_by_last_counts));
    for (const MatchSummary& match : pool) {
        const MatchLock locked = registry.lock(match.id);
        if (locked && locked->open_seats >= party.size()) {
            if (auto answer = seat_in(attempt, locked, party, Party::Entry::join)) {
                return answer;
            }
        }
    }
    return {};
}

std::optional<HttpResponse> JoinRoutes::join_by_fresh_counts(const Attempt& attempt,
                                                             Party& party) const {
    std::vector<MatchSummary> pool = pool_for(attempt.wanted);
    for (MatchSummary& match : pool) {
        match.open_seats = 0;
    }
    matches.each_of(pool, [&](MatchSummary& summary, Match& match) {
        const int seats = open_seats_of(match);
        if (seats >= party.size() && party.fit(match, Party::Entry::join) == Party::Fit::fits) {
            summary.open_seats = seats;
        }
    });
    std::erase_if(pool, [](const MatchSummary& match) { return match.open_seats == 0; });
    std::ranges::stable_sort(pool, {}, rank_of);
    for (const MatchSummary& match : pool) {
        const MatchLock locked = registry.lock(match.id);
        if (auto answer =
                locked ? seat_in(attempt, locked, party, Party::Entry::join) : std::nullopt) {
            return answer;
        }
    }
    return {};
}

HttpResponse JoinRoutes::join_or_make(const Attempt& attempt, const HostedMap& hosted,
                                      Party& party) const {
    const MatchRequest& wanted = attempt.wanted.match;
    const std::string& map = wanted.placement.map;
    // Among hosts, the coordinators take turns. Here, whoever has waited looks again first.
    const ClusterLocks::Lock only_maker =
        hosted.settings.is_persistent()
            ? first_world.lock(map)
            : ClusterLocks::Lock(locks, {"pool:" + pool_name(map, wanted.options)},
                                 ClusterLocks::Reach::process);
    if (std::optional<HttpResponse> answer = join_by_fresh_counts(attempt, party)) {
        return std::move(*answer);
    }
    const MatchLock made =
        std::get<MatchLock>(tickets.start({.hosted = first_world.plan(hosted, wanted.options.tags),
                                           .is_endless = wanted.is_endless,
                                           .fill_to = wanted.fill_to,
                                           .options = wanted.options}));
    // The match is there now, so the party has its seats whether or not anyone still waits.
    const RequestDeadline none = RequestDeadline::lifted();
    return seat_in(attempt, made, party, Party::Entry::founding)
        .value_or(problem(503, "the new match ended at once"));
}

std::optional<HttpResponse> JoinRoutes::seat_in(const Attempt& attempt, const MatchLock& locked,
                                                Party& party, Party::Entry entry) const {
    RequestDeadline::check();
    auto fit = Party::Fit::does_not_fit;
    const MatchSummary match = answers.change_as_owner(locked, [&](Match& running, Instant now) {
        fit = party.seat(running, entry, now);
        return fit == Party::Fit::fits;
    });
    locked->open_seats = match.open_seats;
    if (fit != Party::Fit::fits) {
        return fit == Party::Fit::in_doubt ? std::optional(seat_in_doubt()) : std::nullopt;
    }
    if (attempt.wanted.match.is_exclusive) {
        finder.expect_recorded(locked);
    }
    return tickets.answer_with_tickets(attempt.call, match, party.players(), party.grants(),
                                       entry == Party::Entry::founding);
}

}  // namespace tactus::detail
