// A profile as JSON, for the API and for the command line. docs/profiling.md lists its members.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/profile/netcode_profile.hpp>

namespace tactus::detail {

/// Besides the profile's own rows it has their sums: by direction, by kind, and by field.
Json profile_json(const NetcodeProfile& profile);

}  // namespace tactus::detail
