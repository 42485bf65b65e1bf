// The part of a map that never changes: its solids, mesh, surfaces, markers and files.
#pragma once

#include <string>
#include <vector>

#include <tactus/core/bytes.hpp>
#include <tactus/core/function_ref.hpp>
#include <tactus/sim/geometry/mesh.hpp>
#include <tactus/sim/geometry/navmesh.hpp>

namespace tactus3d {

struct Character;
struct CharacterState;

}  // namespace tactus3d

namespace tactus {

/// Nothing in a level lies farther from the origin, in metres, so that sums of coordinates fit.
inline constexpr int max_level_extent = 8192;

/// A place that means something to the game: a spawn point, a pickup.
struct Marker {
    std::string type;
    Vec3 position;
    Angle yaw;
    std::string name;  ///< Tells markers of one type apart: where a portal leads.
};

/// A floor that blocks only what comes from above. It runs from (from.x, from.y) to (to.x, to.y)
/// and spans from.z to to.z: level for a one-way platform, inclined for a slope.
struct Surface {
    Vec3 from;
    Vec3 to;

    constexpr bool has_area() const { return from.x != to.x && from.z != to.z; }

    friend constexpr bool operator==(const Surface&, const Surface&) = default;
};

/// The result of moving a box through the level.
struct Movement {
    Vec3 travelled;
    std::array<bool, 3> blocked{};  ///< By axis.
    bool landed = false;            ///< Stopped on its way down, or carried by a slope.
};

namespace detail {

/// Feet this little below a surface still stand on it, so that a game may round its positions.
inline constexpr Fixed surface_tolerance = 0.0625;

/// Bytes that the map file names and only the game understands: a mesh, a navmesh.
struct LevelFile {
    std::string name;
    std::vector<std::uint8_t> bytes;
    bool is_server_only = false;
};

struct LevelSource {
    std::vector<Box> solids;
    std::vector<Marker> markers;
    std::vector<LevelFile> files;
    std::vector<Surface> surfaces;
    std::vector<Triangle> triangles;
    std::vector<NavPolygon> nav_polygons;
};

}  // namespace detail

class Level {
public:
    explicit Level(detail::LevelSource source);

    /// Moves along x, then z, then y, each as far as the solids allow, so a box slides along a
    /// wall. A solid that the box starts inside does not block it. A box rests on the highest point
    /// of a surface under it, and follows a slope up and down as it walks.
    ///
    /// In a level with a mesh, what moves is the capsule that fits the box, as in `walk`.
    Movement move(const Box& box, Vec3 displacement) const {
        Movement movement{.travelled = displacement};
        has_only_solids_ ? stop_at_solids(box, movement) : follow_ground(box, movement);
        return movement;
    }

    /// The distance to the first solid or triangle, or the ray's range. Rays pass through surfaces.
    Fixed clear_distance(const Ray& ray) const;

    bool line_of_sight(Vec3 from, Vec3 to) const;

    // These four also take no notice of surfaces.
    std::optional<tactus3d::Contact> raycast(const Ray& ray) const;

    /// What the capsule touches at the start stops it only if it would go deeper.
    std::optional<tactus3d::Contact> sweep(const tactus3d::Capsule& capsule,
                                           Vec3 displacement) const;
    bool overlaps(const tactus3d::Capsule& capsule) const;

    /// One step of a character, which only the level stops. Seen::walk also knows other entities.
    void walk(const tactus3d::Character& character, Vec3& feet, tactus3d::CharacterState& state,
              Fixed dt) const;

    /// Of all its meshes, in no particular order.
    std::span<const tactus3d::Triangle> triangles() const { return mesh_.triangles(); }

    std::span<const Box> solids() const { return source_.solids; }
    std::span<const Marker> markers() const { return source_.markers; }

    /// Each surface has its lesser x and z in `from`.
    std::span<const Surface> surfaces() const { return source_.surfaces; }

    /// The markers of one type, in the map file's order.
    std::span<const Marker> markers(std::string_view type) const;

    /// Empty if the map has no such file. On a client, also if only the server has it.
    Bytes file(std::string_view name) const;

    /// The box that encloses all solids, triangles, surfaces and markers.
    const Box& bounds() const { return bounds_; }

    // For the engine. A solid may be visited more than once.
    const detail::TriangleMesh& mesh() const { return mesh_; }
    const detail::NavMesh& navmesh() const { return navmesh_; }
    void each_solid_near(const Box& region, detail::FunctionRef<void(const Box&)> visit) const;

private:
    using Cell = std::array<int, 3>;

    /// The items of cell i are items[starts[i] .. starts[i + 1]).
    template <class Item>
    struct CellLists {
        /// A cell also lists what lies this far beyond its high sides, so that all that a smaller
        /// box can meet is in the cell of its low corner.
        Fixed overhang;
        std::vector<std::uint32_t> starts;
        std::vector<Item> items;
    };

    // These take the whole displacement in `movement.travelled`, and change it in place. If a
    // Movement were passed by value, its fields would be stored apart and loaded together, which
    // stalls the core.
    void stop_at_solids(const Box& box, Movement& movement) const;
    bool move_freely(const Box& box, Movement& movement) const;
    void follow_ground(const Box& box, Movement& movement) const;
    void move_on_mesh(const Box& box, Movement& movement) const;

    Fixed distance_to_solids(const Ray& ray) const;

    Movement move_among_solids(const Box& box, Vec3 displacement) const;

    /// The box, moved along x as far as it can go, and up the slopes on its way.
    Box walk_along_x(Box box, Fixed distance, Fixed tolerance) const;

    /// How far the slope that the box stands on falls away over a distance along x.
    Fixed descent(const Box& box, Fixed distance) const;

    void build_grid();
    Cell cell_of(Vec3 point) const;

    template <class Visit>
    void each_cell(const Box& region, Visit visit) const;

    template <class Item>
    CellLists<Item> list_by_cell(const std::vector<Item>& items, std::size_t cells,
                                 Fixed overhang) const;

    /// Visits each item that overlaps or touches the region, perhaps more than once.
    template <class Item, class Visit>
    void each_near(const CellLists<Item>& lists, const Box& region, Visit visit) const;

    detail::LevelSource source_;
    Box bounds_;
    bool has_only_solids_ = true;

    // A uniform grid.
    int cell_shift_ = 0;
    Cell cell_counts_{};
    CellLists<Box> cell_solids_;
    CellLists<Surface> cell_surfaces_;  ///< Left empty if there are no surfaces.

    detail::TriangleMesh mesh_;
    detail::NavMesh navmesh_;
};

}  // namespace tactus
