// A map's [tiled] table: a level drawn in the Tiled editor.
#pragma once

#include <map>
#include <optional>

#include <tactus/control/support/toml/table.hpp>
#include <tactus/sim/geometry/level.hpp>

namespace tactus::detail {

/// What was found in a Tiled map, before any merging.
struct TiledCounts {
    std::size_t solid_tiles = 0;
    std::size_t solid_objects = 0;
    std::map<std::string, std::size_t> objects;  ///< By type, in all layers.
};

/// Adds the Tiled map to the level. An empty table adds nothing, and gives no counts.
std::optional<TiledCounts> read_tiled(const ConfigTable& table, LevelSource& level);

}  // namespace tactus::detail
