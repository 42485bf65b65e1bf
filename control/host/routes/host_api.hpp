// The API as a host gives it: which group of routes answers each operation. docs/http-api.md
// describes the routes.
#pragma once

#include <tactus/control/host/matches/restart.hpp>
#include <tactus/control/host/routes/admin_routes.hpp>
#include <tactus/control/host/routes/change_routes.hpp>
#include <tactus/control/host/routes/join_routes.hpp>
#include <tactus/control/host/routes/peer_routes.hpp>
#include <tactus/control/host/routes/profile_routes.hpp>
#include <tactus/control/host/routes/query_routes.hpp>
#include <tactus/control/host/routes/ticket_routes.hpp>
#include <tactus/control/storage/objects/stored_events.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct HostApi {
    const MatchRegistry& registry;
    const Restart& restart;
    MatchAnswers answers;
    AdminRoutes admin;
    QueryRoutes queries;
    ChangeRoutes changes;
    ProfileRoutes profiles;
    RecordingRoutes recordings;
    SeatFinder finder;
    TicketRoutes tickets;
    JoinRoutes joins;
    PeerRoutes peers;
    EventFiles event_files;

    HttpResponse answer(const Call& call) const;

private:
    HttpResponse dispatch(const Call& call) const;
};

}  // namespace tactus::detail
