// Walking a Tiled map's layers, and adding what they hold to a level.
#pragma once

#include <tactus/control/maps/tiled/files.hpp>
#include <tactus/control/maps/tiled/shape.hpp>
#include <tactus/control/maps/tiled/tiled_config.hpp>

namespace tactus::detail::tiled {

/// The size of the map's cells in pixels. Refuses a map that is not a plain grid.
Point cell_size_of(const Element& map);

/// What `solid_layers` may name: each layer's name and, within a group, its "group/layer" path.
std::vector<std::string> layer_names(const Element& map);

struct ImportSettings {
    std::vector<std::string> solid_layers;
    double pixels_per_metre = 1;
};

TiledCounts import_map(Files& files, const Element& map, const ImportSettings& settings,
                       LevelSource& level);

}  // namespace tactus::detail::tiled
