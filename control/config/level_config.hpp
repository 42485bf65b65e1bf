// A map's [level] table: solids, surfaces, markers and files.
#pragma once

#include <tactus/control/config/table.hpp>
#include <tactus/sim/level.hpp>

namespace tactus {

LevelSource read_level(const ConfigTable& table);

}  // namespace tactus
