// Profiles a recording. It has no packets, so the match is served again in the simulator: the real
// server runs the recorded step inputs, and sends to a real client for each recorded player.
#pragma once

#include <tactus/match/settings.hpp>
#include <tactus/profile/netcode_profile.hpp>
#include <tactus/replay/recording.hpp>

namespace tactus::detail {

/// `tuning` is a map of the recording's game, of which the settings and the fog are used. Each
/// player has a link of that round trip, which loses nothing. Throws a BadRecording.
NetcodeProfile profile_recording(const Recording& recording, const HostedMap& tuning,
                                 Duration round_trip);

}  // namespace tactus::detail
