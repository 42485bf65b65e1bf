// Reads a level from files in a test's own folder, or from the public meshes.
#pragma once

#include <gtest/gtest.h>

#include <tactus/control/maps/level_config.hpp>
#include <tactus/control/maps/navmesh/navmesh_config.hpp>
#include <tactus/control/support/input_error.hpp>

#include "support/work_folder.hpp"

namespace tactus::detail {

inline const std::filesystem::path public_meshes = TACTUS_SOURCE_DIR "/../shared/data/meshes";

inline Level level_from(const std::filesystem::path& folder, const std::string& config) {
    const ConfigTable file = ConfigTable::parse(config, folder / "map.toml");
    LevelSource source = read_level(file.table("level"));
    read_navmesh(file.table("navmesh"), source);
    file.reject_unknown_keys();
    return Level(std::move(source));
}

inline Level mesh_from(const std::filesystem::path& folder, const std::string& file,
                       const std::string& keys = "") {
    return level_from(folder, "level.meshes = [{ file = '" + file + "'" + keys + " }]");
}

}  // namespace tactus::detail
