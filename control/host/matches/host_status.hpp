// A host's standing in its cluster: who it is, whether it takes matches, and its lease.
#pragma once

#include <tactus/control/cluster/link.hpp>
#include <tactus/control/host/matches/checkpointer.hpp>
#include <tactus/control/host/matches/match_directory.hpp>

namespace tactus::detail {

/// Any thread may call it. A lone host has one too, and no lease.
class HostStatus {
public:
    /// `identity` has what never changes: the id, zone, addresses, shards and room.
    HostStatus(HostLease identity, Host& host, MatchDirectory& matches, Checkpointer& checkpointer,
               HostedMaps& maps, const LiveKeys& keys, ClusterLink* cluster)
        : identity_(std::move(identity)),
          host_(host),
          matches_(matches),
          checkpointer_(checkpointer),
          maps_(maps),
          keys_(keys),
          cluster_(cluster) {}

    const HostLease& identity() const { return identity_; }

    /// From another of this host's shards. With one port for all, the player keeps their address.
    Route route_within(int shard) const {
        const Route route = identity_.route_to(shard);
        return identity_.has_port_per_shard ? route : Route{.steering = route.steering};
    }

    /// The API is listening there, so the host can be announced.
    void open(const Address& api);

    HostLease describe() const;

    /// Measures the loss and renews the lease. If Redis is away, the next renewal will do.
    void renew();

    /// For good, so that nobody need wait for the lease to lapse.
    void give_up_lease();

    void cordon(bool is_cordoned);
    void drain();
    bool is_cordoned() const { return is_cordoned_; }
    bool is_draining() const { return is_draining_; }

    /// Where the coordinators answer players. While there are none, where they last did.
    std::vector<Address> locators();

private:
    struct Traffic {
        std::uint64_t passed = 0;
        std::uint64_t dropped = 0;
    };

    double own_loss();
    double players_loss() const;
    void read_locators();

    const HostLease identity_;
    Host& host_;
    MatchDirectory& matches_;
    Checkpointer& checkpointer_;
    HostedMaps& maps_;
    const LiveKeys& keys_;
    ClusterLink* cluster_;

    std::atomic<bool> is_cordoned_{false};
    std::atomic<bool> is_draining_{false};
    std::atomic<bool> has_given_up_lease_{false};
    std::atomic<double> loss_{0};

    std::mutex renewing_;
    std::uint64_t renewals_ = 0;
    std::deque<Traffic> traffic_;  ///< At the last few renewals.

    mutable std::mutex mutex_;
    Address api_;
    std::vector<Address> locators_;
};

}  // namespace tactus::detail
