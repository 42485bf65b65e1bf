// Finds where a level can be walked on, through Recast. Every failure is an InputError.
#pragma once

#include <tactus/sim/geometry/character.hpp>

namespace tactus::detail {

struct NavMeshSettings {
    Character walker;
    Fixed cell = 0.25;
    Box bounds;
};

/// Seen from above. It bounds the time to bake, which is about a second for each two million.
inline constexpr std::int64_t max_navmesh_cells = 100'000'000;

std::vector<NavPolygon> bake_navmesh(const TriangleMesh& mesh, const NavMeshSettings& settings);

}  // namespace tactus::detail
