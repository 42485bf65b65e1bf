// A map as one file that needs no parser, for a match that a client library hosts. It has the
// compiled map, and those settings that change how the game feels. docs/c-api.md has the format.
#pragma once

#include <tactus/match/settings.hpp>

namespace tactus::detail {

inline constexpr std::uint8_t packed_map_version = 1;

std::vector<std::uint8_t> pack_map(const HostedMap& hosted);

Result<HostedMap> unpack_map(const GameType& game, Bytes packed);

}  // namespace tactus::detail
