// The part of a map that never changes: its solids, its markers and its files.
#pragma once

#include <string>
#include <vector>

#include <tactus/core/bytes.hpp>
#include <tactus/sim/geometry.hpp>

namespace tactus {

/// Nothing in a level lies farther from the origin, in metres, so that sums of coordinates fit.
inline constexpr int max_level_extent = 8192;

/// A place that means something to the game: a spawn point, a pickup.
struct Marker {
    std::string type;
    Vec3 position;
    Angle yaw;
};

/// Bytes that the map file names and only the game understands: a mesh, a navmesh.
struct LevelFile {
    std::string name;
    std::vector<std::uint8_t> bytes;
};

struct LevelSource {
    std::vector<Box> solids;
    std::vector<Marker> markers;
    std::vector<LevelFile> files;
};

/// What came of moving a box through the level.
struct Movement {
    Vec3 travelled;
    std::array<bool, 3> blocked{};  ///< By axis.
    bool landed = false;            ///< Stopped on its way down.
};

class Level {
public:
    explicit Level(LevelSource source);

    /// Moves along x, then z, then y, each as far as the solids allow, so a box slides along a
    /// wall. A solid that the box starts inside does not hold it.
    Movement move(const Box& box, Vec3 displacement) const;

    /// The distance to the first solid, or the ray's range.
    Fixed clear_distance(const Ray& ray) const;

    bool line_of_sight(Vec3 from, Vec3 to) const;

    std::span<const Box> solids() const { return source_.solids; }
    std::span<const Marker> markers() const { return source_.markers; }

    /// The markers of one type, in the map file's order.
    std::span<const Marker> markers(std::string_view type) const;

    /// Empty if the map has no such file.
    Bytes file(std::string_view name) const;

    /// Around all solids and markers.
    const Box& bounds() const { return bounds_; }

private:
    using Cell = std::array<int, 3>;

    void build_grid();
    Cell cell_of(Vec3 point) const;

    template <class Visit>
    void each_cell(const Box& region, Visit visit) const;

    /// Visits each solid that overlaps or touches the region, perhaps more than once.
    template <class Visit>
    void each_solid_near(const Box& region, Visit visit) const;

    LevelSource source_;
    Box bounds_;

    // A uniform grid. The solids of cell i are cell_solids_[cell_starts_[i] .. cell_starts_[i+1]).
    int cell_shift_ = 0;
    Cell cell_counts_{};
    std::vector<std::uint32_t> cell_starts_;
    std::vector<Box> cell_solids_;
};

}  // namespace tactus
