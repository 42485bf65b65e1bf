// POST /v1/join on a host: gives a party the seats that it has, or else seats in a running match,
// or else a new match. docs/joining.md gives the rules.
#pragma once

#include <tactus/control/host/matches/first_world.hpp>
#include <tactus/control/host/routes/join_keys.hpp>
#include <tactus/control/host/routes/party.hpp>
#include <tactus/control/host/routes/ticket_routes.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct JoinRoutes {
    const MatchAnswers& answers;
    const TicketRoutes& tickets;
    const SeatFinder& finder;
    const FirstWorld& first_world;
    const MatchRegistry& registry;
    const LiveMatches& matches;
    const HostStatus& status;
    ClusterLocks& locks;
    JoinKeys& keys;

    /// A coordinator's query may name a `match` to try first. Unless it has `new`, no match is made
    /// for it, and the answer may be 404.
    HttpResponse join(const Call& call) const;

    /// From another host, which has found that one of the party may have a seat in the match. The
    /// answer is 404 if they cannot all be seated there.
    HttpResponse rejoin(const Call& call) const;

private:
    struct Attempt;

    std::optional<HttpResponse> seat(const Attempt& attempt) const;
    HttpResponse repeat(const Attempt& attempt, MatchId match) const;

    // Each gives none if the party was not seated.
    std::optional<HttpResponse> return_to_seats(const Attempt& attempt) const;
    std::optional<HttpResponse> return_to(const Attempt& attempt, MatchId match,
                                          Party::Entry entry) const;
    std::optional<HttpResponse> return_here(const Attempt& attempt, const MatchLock& locked,
                                            Party::Entry entry) const;
    std::optional<HttpResponse> join_by_last_counts(const Attempt& attempt, Party& party) const;
    std::optional<HttpResponse> join_by_fresh_counts(const Attempt& attempt, Party& party) const;
    std::optional<HttpResponse> seat_in(const Attempt& attempt, const MatchLock& locked,
                                        Party& party, Party::Entry entry) const;

    HttpResponse join_or_make(const Attempt& attempt, const HostedMap& hosted, Party& party) const;

    /// The matches here that a party may be added to, if they have room.
    std::vector<MatchSummary> pool_for(const JoinRequest& wanted) const;
};

}  // namespace tactus::detail
