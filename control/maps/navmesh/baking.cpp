#include <map>
#include <memory>

#include <recastnavigation/Recast.h>

#include <tactus/control/maps/navmesh/baking.hpp>
#include <tactus/control/support/input_error.hpp>

namespace tactus::detail {
namespace {

constexpr int tile_cells = 96;
constexpr float cell_height = 0.1F;
constexpr int corners_in_polygon = 6;
constexpr unsigned short at_tile_border = 0x8000;

float metres(Fixed value) {
    return static_cast<float>(value.to_double());
}

void require_baked(bool is_done) {
    if (!is_done) {
        throw InputError("Recast could not bake the level; try another cell_m");
    }
}

class NavMeshBaker {
public:
    NavMeshBaker(const TriangleMesh& mesh, const NavMeshSettings& settings)
        : mesh_(mesh), settings_(settings) {}

    std::vector<NavPolygon> run() {
        const Fixed tile = settings_.cell * tile_cells;
        for (int row = 0; settings_.bounds.min.z + tile * row < settings_.bounds.max.z; ++row) {
            for (int column = 0; settings_.bounds.min.x + tile * column < settings_.bounds.max.x;
                 ++column) {
                bake_tile(column, row);
            }
        }
        join_tiles();
        return std::move(polygons_);
    }

private:
    /// The edge of a polygon that lies on its tile's border.
    struct BorderEdge {
        std::uint32_t polygon = 0;
        std::uint8_t edge = 0;
        Vec3 from;
        Vec3 to;
    };

    /// A tile's column and row, and which of its sides: -x, +z, +x, -z.
    using Border = std::array<int, 3>;

    int cells_in(Fixed length) const {
        return static_cast<int>(std::ceil(metres(length) / metres(settings_.cell)));
    }

    void bake_tile(int column, int row) {
        const Character& walker = settings_.walker;
        const int border = cells_in(walker.radius) + 3;
        const Vec3 corner =
            settings_.bounds.min + Vec3{column, 0, row} * (settings_.cell * tile_cells);
        const Vec3 margin = Vec3{1, 0, 1} * (settings_.cell * border);
        Box region{corner - margin,
                   corner + Vec3{1, 0, 1} * (settings_.cell * tile_cells) + margin};
        region.max.y = settings_.bounds.max.y;

        std::vector<float> numbers;
        std::vector<unsigned char> areas;
        Fixed lowest = region.max.y;
        Fixed highest = region.min.y;
        mesh_.each_near(region, [&](const Triangle& triangle) {
            for (const Vec3 point : {triangle.a, triangle.b, triangle.c}) {
                // From the tile's corner, since floats are coarse far from the origin.
                numbers.insert(numbers.end(), {metres(point.x - corner.x), metres(point.y),
                                               metres(point.z - corner.z)});
                lowest = std::min(lowest, point.y);
                highest = std::max(highest, point.y);
            }
            areas.push_back(normal_of(triangle).y >= cos(walker.steepest) ? RC_WALKABLE_AREA
                                                                          : RC_NULL_AREA);
        });
        if (areas.empty()) {
            return;
        }
        const float floor = std::floor(metres(std::max(lowest, region.min.y))) - 1;
        if (metres(std::min(highest, region.max.y)) - floor >= RC_SPAN_MAX_HEIGHT * cell_height) {
            throw InputError(
                "a navmesh cannot have surfaces over 800 m above one another; give min and max "
                "that leave out those where nobody walks");
        }
        const std::array low{-metres(margin.x), floor, -metres(margin.z)};
        const std::array high{metres(region.max.x - corner.x), metres(region.max.y + walker.height),
                              metres(region.max.z - corner.z)};
        const int height = static_cast<int>(std::ceil(metres(walker.height) / cell_height));
        const int climb = static_cast<int>(metres(walker.step_height) / cell_height + 0.01F);
        const int size = tile_cells + 2 * border;

        rcContext context(false);
        const std::unique_ptr<rcHeightfield, void (*)(rcHeightfield*)> solid(rcAllocHeightfield(),
                                                                             rcFreeHeightField);
        const std::unique_ptr<rcCompactHeightfield, void (*)(rcCompactHeightfield*)> open(
            rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
        const std::unique_ptr<rcContourSet, void (*)(rcContourSet*)> outlines(rcAllocContourSet(),
                                                                              rcFreeContourSet);
        const std::unique_ptr<rcPolyMesh, void (*)(rcPolyMesh*)> baked(rcAllocPolyMesh(),
                                                                       rcFreePolyMesh);
        require_baked(rcCreateHeightfield(&context, *solid, size, size, low.data(), high.data(),
                                          metres(settings_.cell), cell_height) &&
                      rcRasterizeTriangles(&context, numbers.data(), areas.data(),
                                           static_cast<int>(areas.size()), *solid, 1));
        rcFilterLowHangingWalkableObstacles(&context, climb, *solid);
        rcFilterLedgeSpans(&context, height, climb, *solid);
        rcFilterWalkableLowHeightSpans(&context, height, *solid);
        const int least_region = cells_in(2) * cells_in(2);
        require_baked(rcBuildCompactHeightfield(&context, height, climb, *solid, *open) &&
                      rcErodeWalkableArea(&context, cells_in(walker.radius), *open) &&
                      rcBuildDistanceField(&context, *open) &&
                      rcBuildRegions(&context, *open, border, least_region, 8 * least_region) &&
                      rcBuildContours(&context, *open, 1.1F, cells_in(16), *outlines) &&
                      (outlines->nconts == 0 ||
                       rcBuildPolyMesh(&context, *outlines, corners_in_polygon, *baked)));
        if (outlines->nconts > 0) {
            add_polygons(*baked, {corner.x, Fixed::from_double(floor), corner.z}, column, row);
        }
    }

    void add_polygons(const rcPolyMesh& baked, Vec3 origin, int column, int row) {
        const auto first = static_cast<std::uint32_t>(polygons_.size());
        if (polygons_.size() + baked.npolys > max_nav_polygons) {
            throw InputError(
                "the navmesh would have over a million polygons; raise cell_m, or give min and "
                "max");
        }
        for (std::size_t index = 0; index < static_cast<std::size_t>(baked.npolys); ++index) {
            const unsigned short* corners = &baked.polys[index * 2 * corners_in_polygon];
            NavPolygon& polygon = polygons_.emplace_back();
            for (int nth = 0; nth < corners_in_polygon && corners[nth] != RC_MESH_NULL_IDX; ++nth) {
                const unsigned short* cell = &baked.verts[std::size_t{3} * corners[nth]];
                Vec3 place = origin + Vec3{settings_.cell * cell[0],
                                           Fixed::from_double(cell[1] * cell_height),
                                           settings_.cell * cell[2]};
                for (int axis = 0; axis < 3; ++axis) {
                    place[axis] =
                        std::clamp<Fixed>(place[axis], -max_level_extent, max_level_extent);
                }
                polygon.corners.push_back(place);
            }
            for (std::size_t edge = 0; edge < polygon.corners.size(); ++edge) {
                const unsigned short beyond = corners[corners_in_polygon + edge];
                if ((beyond & at_tile_border) == 0) {
                    polygon.links.push_back({first + beyond, static_cast<std::uint8_t>(edge)});
                } else if (beyond != RC_MESH_NULL_IDX) {
                    borders_[{column, row, beyond & 3}].push_back(
                        {static_cast<std::uint32_t>(first + index), static_cast<std::uint8_t>(edge),
                         polygon.corners[edge],
                         polygon.corners[(edge + 1) % polygon.corners.size()]});
                }
            }
        }
    }

    void join_tiles() {
        constexpr std::array<std::array<int, 2>, 4> toward{{{-1, 0}, {0, 1}, {1, 0}, {0, -1}}};
        for (const auto& [border, edges] : borders_) {
            const auto [column, row, side] = border;
            const auto facing =
                borders_.find({column + toward[side][0], row + toward[side][1], (side + 2) % 4});
            for (std::size_t index = 0; facing != borders_.end() && index < edges.size(); ++index) {
                for (const BorderEdge& other : facing->second) {
                    link_if_they_meet(edges[index], other, side % 2 == 0 ? 2 : 0);
                }
            }
        }
    }

    void link_if_they_meet(const BorderEdge& own, const BorderEdge& other, int axis) {
        const auto share_at = [&](const BorderEdge& edge, Fixed place) {
            return (place - edge.from[axis]) / (edge.to[axis] - edge.from[axis]);
        };
        const auto gap_at = [&](Fixed place) {
            return abs(own.from.y + (own.to.y - own.from.y) * share_at(own, place) - other.from.y -
                       (other.to.y - other.from.y) * share_at(other, place));
        };
        const Fixed low = std::max(std::min(own.from[axis], own.to[axis]),
                                   std::min(other.from[axis], other.to[axis]));
        const Fixed high = std::min(std::max(own.from[axis], own.to[axis]),
                                    std::max(other.from[axis], other.to[axis]));
        // Two floors are at least a walker's height apart, and a straight edge only follows the
        // ground roughly.
        if (high - low < settings_.cell / 2 ||
            std::min(gap_at(low), gap_at(high)) > settings_.walker.height / 2) {
            return;
        }
        const auto part = [&](Fixed place) {
            return static_cast<std::uint8_t>(std::lround(255 * share_at(own, place).to_double()));
        };
        polygons_[own.polygon].links.push_back({other.polygon, own.edge,
                                                std::min(part(low), part(high)),
                                                std::max(part(low), part(high))});
    }

    const TriangleMesh& mesh_;
    const NavMeshSettings& settings_;
    std::vector<NavPolygon> polygons_;
    std::map<Border, std::vector<BorderEdge>> borders_;
};

}  // namespace

std::vector<NavPolygon> bake_navmesh(const TriangleMesh& mesh, const NavMeshSettings& settings) {
    return NavMeshBaker(mesh, settings).run();
}

}  // namespace tactus::detail
