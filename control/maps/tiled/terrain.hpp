// Turning outlines in pixels into a level's solids and surfaces.
#pragma once

#include <tactus/control/maps/tiled/shape.hpp>
#include <tactus/sim/geometry/level.hpp>

namespace tactus::detail::tiled {

/// Whatever cannot be added is blamed on the `owner` that is given with it.
class Terrain {
public:
    /// `origin` is the pixel that becomes (0, 0).
    Terrain(Point origin, double pixels_per_metre)
        : origin_(origin), pixels_per_metre_(pixels_per_metre) {}

    Vec3 to_metres(Point pixel, const Element& owner) const;

    void add_cell(Point top_left, Point size, bool one_way, const Element& owner);

    /// The shape's own `one_way` overrides the one given.
    void add_shape(const Shape& shape, Point offset, bool one_way, const Element& owner);

    /// Merges what adjoins, and appends it all to the level.
    void finish(LevelSource& level);

private:
    /// A straight line from left to right.
    struct Edge {
        Vec3 left;
        Vec3 right;

        Fixed rise() const { return right.y - left.y; }
        bool is_wall() const;
        Edge between(Fixed from_x, Fixed to_x) const;
    };

    void add_polyline(std::span<const Vec3> points, bool one_way, const Element& owner);
    void add_polygon(std::span<const Vec3> points, bool one_way, const Element& owner);
    void add_strip(const Edge& bottom, const Edge& top, bool one_way, const Element& owner);
    void add_floor(const Edge& edge, const Element& owner);
    void add_box(std::vector<Box>& boxes, Vec3 min, Vec3 max, const Element& owner);
    void count_piece(const Element& owner);

    Point origin_;
    double pixels_per_metre_;
    std::vector<Box> solids_;
    std::vector<Box> platforms_;  ///< Of no height, so that they merge as solids do.
    std::vector<Surface> slopes_;
    std::size_t pieces_ = 0;
    std::size_t additions_ = 0;  ///< Rises whenever anything is added, even to a run.
};

}  // namespace tactus::detail::tiled
