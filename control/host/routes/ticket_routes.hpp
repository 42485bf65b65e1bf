// The routes that make matches and give out their seats.
#pragma once

#include <tactus/control/host/browser_access.hpp>
#include <tactus/control/host/matches/host_status.hpp>
#include <tactus/control/host/matches/match_starter.hpp>
#include <tactus/control/host/routes/match_answers.hpp>
#include <tactus/control/host/routes/recording_routes.hpp>
#include <tactus/control/host/routes/seat_finder.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct TicketRoutes {
    const MatchAnswers& answers;
    const RecordingRoutes& recordings;
    const MatchRegistry& registry;
    const LiveMatches& matches;
    MatchStarter& starter;
    HostStatus& status;
    const HostedMaps& maps;
    HistoryStore& history;
    const LiveKeys& keys;
    const Network& network;
    const MatchBuilder& builder;
    const BrowserAccess& browsers;
    const SeatFinder& finder;

    /// Requests with one idempotency key take turns, so that none sees a match half made.
    mutable std::array<std::mutex, 64> turns{};

    HttpResponse create_match(const Call& call) const;
    HttpResponse issue_ticket(const Call& call) const;
    HttpResponse admit_spectator(const Call& call, const MatchLock& locked) const;

    /// The map that a new match would be made from. Throws an HttpError if this host cannot make
    /// such a match at any time.
    HostedMap map_for(const MatchRequest& wanted) const;

    /// As MatchStarter::create. Throws an HttpError if the host takes no matches, or for bad rules.
    std::variant<MatchLock, MatchRecord> start(const MatchStarter::Order& order) const;

    /// The match, with a ticket for each of the players who has a grant.
    HttpResponse answer_with_tickets(const Call& call, const MatchSummary& match,
                                     std::span<const PlayerInfo> players,
                                     std::span<const std::optional<SeatGrant>> grants,
                                     bool is_new) const;

private:
    HttpResponse reserve_seat(const Call& call, const MatchLock& locked, const SeatRequest& wanted,
                              bool is_exclusive) const;
    HttpResponse repeat_creation(const Call& call, const MatchRequest& wanted,
                                 const MatchRecord& first) const;
    HttpResponse seat_roster(const Call& call, const MatchLock& locked, const MatchRequest& wanted,
                             bool is_new) const;

    /// All of a ticket that is the same for each seat of a match: how to reach the shard.
    Ticket directions_to(const Call& call, int shard) const;
    std::string ticket_for(const SeatGrant& grant, Ticket directions) const;
};

}  // namespace tactus::detail
