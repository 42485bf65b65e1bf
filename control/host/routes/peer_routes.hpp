// The routes by which the other members of a cluster send a host matches and travellers.
#pragma once

#include <tactus/control/api/router.hpp>
#include <tactus/control/host/matches/host_status.hpp>
#include <tactus/control/host/matches/travel_service.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct PeerRoutes {
    MatchStarter& starter;
    TravelService& travel;
    const HostStatus& status;
    bool is_lone;

    HttpResponse resume(const Call& call) const;
    HttpResponse arrive(const Call& call) const;
};

}  // namespace tactus::detail
