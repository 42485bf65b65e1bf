// A coordinator's view of the hosts, read from their leases several times a second. While Redis is
// away the last view stands.
#pragma once

#include <tactus/control/cluster/placement.hpp>

namespace tactus::detail {

/// Any thread may call it.
class HostDirectory {
public:
    explicit HostDirectory(Leases& leases) : leases_(leases) {}

    /// Reads the leases again. False if Redis is away.
    bool refresh();

    std::vector<HostLease> hosts() const;

    /// When the leases were last read, if ever.
    std::optional<Instant> read_at() const;

    struct Lapsed {
        HostLease lease;
        Instant since;
    };

    /// The hosts whose lease ended in the last ten minutes, that were not seen to drain, and at
    /// whose address there has been no other since.
    std::vector<Lapsed> lost() const;

    /// Also finds a host whose lease lapsed in the last ten minutes, since it may only be cut off
    /// from Redis.
    std::optional<HostLease> find(const std::string& id) const;

    /// The live host that a route to this address leads to.
    std::optional<HostLease> find_at(const Address& address) const;

    /// The API of a host that `find` knows, or that Redis remembers from before this process
    /// started.
    std::optional<Address> api_of(const std::string& id);

    bool is_live(const std::string& id) const;

    struct Choice {
        std::string id;
        Address api;
    };

    /// As `tactus::detail::place`. It reads the leases again before it says that there is no host.
    std::optional<Choice> place(const PlacementRequest& wanted);

private:
    std::optional<Choice> place_in_view(const PlacementRequest& wanted);
    const HostLease* live(const std::string& id) const;

    Leases& leases_;
    std::mutex refreshing_;  ///< Serialises `refresh`, so an older view cannot replace a newer.
    mutable std::mutex mutex_;
    std::vector<HostLease> hosts_;  ///< By id.
    std::map<std::string, Lapsed> lapsed_;
    std::optional<Instant> read_at_;
    std::uint64_t redis_failures_ = 0;  ///< As of the last reading.
    Instant renewals_due_;              ///< By when each live host has renewed since an outage.
};

}  // namespace tactus::detail
