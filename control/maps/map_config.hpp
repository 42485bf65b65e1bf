// A map's config file: its game, size, tuning, rules and level.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/match/settings.hpp>

namespace tactus::detail {

/// The games that this program was built with.
using Games = std::span<const GameType* const>;

/// Null if there is no such game.
const GameType* find_game(Games games, std::string_view name);

/// The map is named after its file.
HostedMap read_map_config(const ConfigTable& file, Games games);

}  // namespace tactus::detail
