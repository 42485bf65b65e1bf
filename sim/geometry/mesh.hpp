// Triangles that never move, in a tree. Both sides of each are solid. A query changes nothing, so
// every match of a map shares one.
#pragma once

#include <tactus/core/bytes.hpp>
#include <tactus/sim/geometry/box_tree.hpp>

namespace tactus::detail {

/// In one level. It bounds the time to load a map, which is about a second for each million.
inline constexpr std::size_t max_triangles = 4'000'000;

class TriangleMesh {
public:
    struct Hit {
        Fixed distance;
        std::uint32_t triangle = 0;
    };

    TriangleMesh() = default;
    explicit TriangleMesh(std::span<const Triangle> triangles);

    bool empty() const { return triangles_.empty(); }
    std::span<const Triangle> triangles() const { return triangles_; }
    const BoxTree& tree() const { return tree_; }

    /// The mesh must not be empty.
    const Box& bounds() const { return tree_.nodes().front().bounds; }

    std::optional<Hit> raycast(const Ray& ray) const;
    bool is_between(Vec3 from, Vec3 to) const;

    /// Visits each triangle whose bounds meet the region.
    void each_near(const Box& region, const auto& visit) const {
        tree_.each([&](const Box& bounds) { return meets(bounds, region); },
                   [&](std::uint32_t place) {
                       if (meets(bounds_of(triangles_[place]), region)) {
                           visit(triangles_[place]);
                       }
                   });
    }

private:
    std::vector<Triangle> triangles_;
    BoxTree tree_;
};

/// Of length 1, on the side from which its corners run anticlockwise. Zero if it has no area.
Vec3 normal_of(const Triangle& triangle);

/// The triangles, and twelve more for each solid.
std::vector<Triangle> with_faces_of(std::span<const Box> solids,
                                    std::span<const Triangle> triangles);

// In a compiled map. Each corner is written once, and as its distance from the one before.
void write_triangles(std::span<const Triangle> triangles, ByteWriter& out);
std::vector<Triangle> read_triangles(ByteReader& in, Fixed extent);

/// A point, as its distance from `last`, which it then becomes.
void write_next_point(Vec3 point, Vec3& last, ByteWriter& out);
Vec3 read_next_point(ByteReader& in, Vec3& last, Fixed extent);

}  // namespace tactus::detail
