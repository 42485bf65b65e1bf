// The routes that make matches and give out their seats.
#pragma once

#include <tactus/control/host/browser_access.hpp>
#include <tactus/control/host/matches/host_status.hpp>
#include <tactus/control/host/matches/match_starter.hpp>
#include <tactus/control/host/routes/match_answers.hpp>
#include <tactus/control/host/routes/recording_routes.hpp>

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

    /// Requests with one idempotency key take turns, so that none sees a match half made.
    mutable std::array<std::mutex, 64> turns{};

    HttpResponse create_match(const Call& call) const;
    HttpResponse issue_ticket(const Call& call, const MatchLock& locked) const;
    HttpResponse admit_spectator(const Call& call, const MatchLock& locked) const;

private:
    HttpResponse repeat_creation(const Call& call, const MatchRequest& wanted,
                                 const MatchRecord& first) const;
    HttpResponse seat_roster(const Call& call, const MatchLock& locked,
                             std::span<const PlayerInfo> roster, bool is_new) const;

    /// All of a ticket that is the same for each seat of a match: how to reach the shard.
    Ticket directions_to(const Call& call, int shard) const;
    std::string ticket_for(const SeatGrant& grant, Ticket directions) const;
};

}  // namespace tactus::detail
