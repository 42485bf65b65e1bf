// Charges each bit of a snapshot to a kind and a field. How long a code is does not depend on its
// baseline, so this needs no earlier snapshot.
#pragma once

#include <tactus/profile/traffic_tallies.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus::detail {

/// `groups` is all that follows the snapshot's header. From where it is malformed, if it is, the
/// rest counts as frame headers.
void meter_snapshot(const Map& map, Bytes groups, TrafficTallies& tallies);

}  // namespace tactus::detail
