// Where a level can be walked on, as convex polygons, and paths across them. The polygons are baked
// with the map. A search is all in integers, so a recording finds the same paths on any machine.
#pragma once

#include <tactus/core/bounded.hpp>
#include <tactus/core/bytes.hpp>
#include <tactus/sim/geometry/box_tree.hpp>

namespace tactus3d {

struct Path {
    /// To walk to in turn, in straight lines. A longer path is cut, so ask again at its end.
    tactus::List<Vec3, 8> corners;

    /// False if there is no way, or the search gave up. The path then leads as near as it found.
    bool reaches_goal = false;
};

}  // namespace tactus3d

namespace tactus::detail {

struct NavPolygon {
    /// A way into another polygon, across all or part of one edge.
    struct Link {
        std::uint32_t to = 0;
        std::uint8_t edge = 0;
        std::uint8_t begins = 0;  ///< In 255ths of the edge.
        std::uint8_t ends = 255;
    };

    List<Vec3, 6> corners;
    std::vector<Link> links;
};

inline constexpr std::size_t max_nav_polygons = 1 << 20;

/// One search looks at no more polygons than this.
inline constexpr int max_search_polygons = 1024;

// In a compiled map, and in a navmesh's cache file.
void write_nav_polygons(std::span<const NavPolygon> polygons, ByteWriter& out);
std::vector<NavPolygon> read_nav_polygons(ByteReader& in, Fixed extent);

class NavMesh {
public:
    struct Place {
        std::uint32_t polygon = 0;
        Vec3 point;
    };

    NavMesh() = default;
    explicit NavMesh(std::vector<NavPolygon> polygons);

    std::span<const NavPolygon> polygons() const { return polygons_; }

    /// None if nothing walkable is within `reach` along each axis.
    std::optional<Place> nearest(Vec3 point, Fixed reach) const;

    /// Adds the polygons that it looked at to `work`. It does not allocate.
    Path find_path(Vec3 from, Vec3 to, int& work) const;

private:
    std::vector<NavPolygon> polygons_;
    std::vector<std::uint32_t> order_;
    BoxTree tree_;
};

}  // namespace tactus::detail
