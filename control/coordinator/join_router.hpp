// POST /v1/join on a coordinator: finds the host that should seat a party. The host seats it, and
// sees to repeats, so a join can safely be offered to one host after another.
#pragma once

#include <tactus/control/api/requests.hpp>
#include <tactus/control/cluster/host_directory.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/support/name_locks.hpp>

namespace tactus::detail {

/// Any thread may call it.
class JoinRouter {
public:
    JoinRouter(ClusterLink& cluster, HostDirectory& directory)
        : cluster_(cluster), directory_(directory) {}

    struct Outcome {
        std::optional<HttpResponse> answer;  ///< None if no host took the party.
        std::string last_refusal;
        std::set<std::string> avoided_hosts;
    };

    Outcome join(const HttpRequest& request, const JoinRequest& wanted);

private:
    class Attempt;

    ClusterLink& cluster_;
    HostDirectory& directory_;

    /// By pool. Only the thread that has one waits for the same lock in Redis.
    NameLocks making_;
};

}  // namespace tactus::detail
