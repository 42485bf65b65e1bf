// A map's `level.meshes`.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/sim/geometry/level.hpp>

namespace tactus::detail {

/// Adds each file's triangles and markers to the level.
void read_meshes(const ConfigTable& table, LevelSource& level);

}  // namespace tactus::detail
