// Choosing a host for a match: first the zone, then the emptiest host there that can take it.
#pragma once

#include <map>
#include <set>

#include <tactus/control/cluster/lease.hpp>

namespace tactus::detail {

/// A host that drops a larger share of its packets is given no match.
inline constexpr double max_host_loss = 0.05;

/// One player's round trip to each zone, in milliseconds.
using ZoneLatencies = std::map<std::string, double>;

struct PlacementRequest {
    std::string map;  ///< Empty: any host will do.
    std::optional<std::uint64_t> build;

    /// For a match that has begun, which needs the very map that it began on.
    std::optional<std::uint64_t> map_hash;

    std::string zone;  ///< If given, no other will do.
    std::vector<ZoneLatencies> players;
    std::set<std::string> avoided_hosts;
    std::optional<double> max_latency_ms{};  ///< Of the players' median.
    bool is_plain = true;  ///< False: a host of release 0.1 could not read the match's checkpoint.

    /// Prefers that zone, and takes any other over none.
    void prefer(const std::string& preferred) { players = {{{preferred, 0}}}; }
};

/// A player who gave no figure for the zone counts as infinitely far from it.
double median_latency(std::span<const ZoneLatencies> players, const std::string& zone);

/// The version of the map that the host would play the match on. Null if it lacks the map, or has
/// it in another build.
const MapOffer* offer_for(const HostLease& host, const PlacementRequest& wanted);

/// Whether the host has no memory for a match of any of its maps.
bool is_out_of_memory(const HostLease& host);

/// As "12.5 MiB".
std::string mebibytes(std::int64_t bytes);

/// Why the host is given no match of any kind. Empty if it is open to them.
std::string_view why_unavailable(const HostLease& host);

/// Picks a host and counts the match against it, so that the next choice allows for this one. Null
/// if none will do.
const HostLease* place(std::span<HostLease> hosts, const PlacementRequest& wanted);

/// Why `place` found none: "of 3 hosts: 1 cordoned, 2 full".
std::string explain_refusal(std::span<const HostLease> hosts, const PlacementRequest& wanted);

}  // namespace tactus::detail
