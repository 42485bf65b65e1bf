// Draws random scenarios: a bad network and a run of faults, then a healed network, on which
// everyone must recover.
#pragma once

#include <map>
#include <string>

#include <tactus/match/settings.hpp>

namespace tactus::detail {

/// The text of a scenario file, so that a failure can be run again by anyone.
std::string draw_scenario(std::uint64_t seed, const std::map<std::string, HostedMap>& maps);

}  // namespace tactus::detail
