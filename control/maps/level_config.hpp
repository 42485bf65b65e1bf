// A map's [level] table: solids, meshes, surfaces, markers and files.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/sim/geometry/level.hpp>

namespace tactus::detail {

LevelSource read_level(const ConfigTable& table);

}  // namespace tactus::detail
