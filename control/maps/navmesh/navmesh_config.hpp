// A map's [navmesh] table, and the file in which a baked navmesh is kept.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/sim/geometry/level.hpp>

namespace tactus::detail {

/// Gives the level its navmesh, if the table asks for one. Call it once the level is whole.
void read_navmesh(const ConfigTable& table, LevelSource& level);

}  // namespace tactus::detail
