// The API as a coordinator gives it: it chooses or finds the host, and passes the request on.
#pragma once

#include <tactus/control/api/router.hpp>
#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/cluster/host_directory.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/coordinator/join_router.hpp>
#include <tactus/control/storage/objects/object_store.hpp>
#include <tactus/control/storage/worlds/world_copies.hpp>

namespace tactus::detail {

/// Any thread may call it.
class CoordinatorApi {
public:
    CoordinatorApi(ClusterLink& cluster, HostDirectory& directory, WorldCopies& copies,
                   ObjectStore* objects, ControlCounters& counters,
                   std::function<std::string()> metrics, std::function<void()> reload_keys)
        : cluster_(cluster),
          directory_(directory),
          copies_(copies),
          history_(copies.history()),
          objects_(objects),
          counters_(counters),
          metrics_(std::move(metrics)),
          reload_keys_(std::move(reload_keys)),
          joins_(cluster, directory) {}

    HttpResponse answer(const Call& call);

private:
    HttpResponse pass_on(const Address& api, const HttpRequest& request);
    std::vector<HostLease> fresh_hosts();
    std::optional<std::string> cached_owner(MatchId match);

    /// To end an error's text with. Empty while Redis is up.
    std::string redis_outage() const;

    HttpResponse readiness();
    HttpResponse reload(const Call& call);
    HttpResponse tell_host(const Call& call);
    HttpResponse create_match(const Call& call);
    HttpResponse repeat_creation(const Call& call, const MatchRequest& creation,
                                 const MatchRecord& first);
    HttpResponse refuse_creation(const PlacementRequest& wanted, const std::string& last_refusal);
    HttpResponse join(const Call& call);
    HttpResponse find_player(const Call& call);
    HttpResponse list_recordings(const Call& call);
    HttpResponse list_events(const Call& call);
    HttpResponse ask_owner(const Call& call);

    ClusterLink& cluster_;
    HostDirectory& directory_;
    WorldCopies& copies_;
    HistoryStore& history_;
    ObjectStore* objects_;  ///< May be null.
    ControlCounters& counters_;
    std::function<std::string()> metrics_;
    std::function<void()> reload_keys_;
    JoinRouter joins_;
};

}  // namespace tactus::detail
