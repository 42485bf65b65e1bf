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

    /// Also one whose lease lapsed within the last minutes: it may only be cut off from Redis.
    std::optional<HostLease> find(const std::string& id) const;

    /// The API of a host that `find` knows, or that Redis remembers from before our time.
    std::optional<Address> api_of(const std::string& id);

    bool is_live(const std::string& id) const;

    struct Choice {
        std::string id;
        Address api;
    };

    /// As `tactus::detail::place`. It reads the leases again before it says that there is none.
    std::optional<Choice> place(const PlacementRequest& wanted);

private:
    struct Lapsed {
        HostLease lease;
        Instant since;
    };

    std::optional<Choice> place_in_view(const PlacementRequest& wanted);
    const HostLease* live(const std::string& id) const;

    Leases& leases_;
    std::mutex refreshing_;  ///< So that an older view cannot replace a newer.
    mutable std::mutex mutex_;
    std::vector<HostLease> hosts_;  ///< By id.
    std::map<std::string, Lapsed> lapsed_;
};

}  // namespace tactus::detail
