// Finds a level's occluders. Fog decides only what is sent, never what happens, so its numbers need
// not be the same everywhere.
#include <map>

#include <tactus/sim/geometry/real.hpp>
#include <tactus/sim/replication/occluders.hpp>

namespace tactus::detail {
namespace {

/// In metres. Faces that are this near are taken to meet.
constexpr double seam = 0.004;
constexpr Fixed footing = 0.05;

/// Whether a wall stands on the ground is tested this often along it.
constexpr double footing_interval = 1;

/// A point of an upright plane: how far along it, and how high.
struct WallPoint {
    double along = 0;
    double y = 0;
};

using WallTriangle = std::array<WallPoint, 3>;

/// The lowest and highest that a triangle reaches at a place along its plane.
std::pair<double, double> heights_at(const WallTriangle& triangle, double along) {
    std::pair heights(1e9, -1e9);
    for (int index = 0; index < 3; ++index) {
        const WallPoint from = triangle[index];
        const WallPoint to = triangle[(index + 1) % 3];
        if (std::min(from.along, to.along) <= along && along <= std::max(from.along, to.along) &&
            from.along != to.along) {
            const double y =
                from.y + (to.y - from.y) * (along - from.along) / (to.along - from.along);
            heights = {std::min(heights.first, y), std::max(heights.second, y)};
        }
    }
    return heights;
}

class OccluderBaker {
public:
    OccluderBaker(const TriangleMesh& all, Fixed bottom) : all_(all), bottom_(bottom - 1) {}

    std::vector<Triangle> run() {
        add_ground();
        // By the direction that they face.
        std::map<std::array<std::int64_t, 2>, std::vector<Triangle>> walls;
        for (const Triangle& triangle : all_.triangles()) {
            const Real3 normal = plane_of(triangle);
            if (std::abs(normal.y) < 1e-4 && dot(normal, normal) > 0) {
                walls[{std::llround(normal.x * 1000), std::llround(normal.z * 1000)}].push_back(
                    triangle);
            }
        }
        for (auto& [direction, parallel] : walls) {
            add_parallel_walls(parallel);
        }
        return std::move(found_);
    }

private:
    /// Its normal, the same whichever side is its front.
    static Real3 plane_of(const Triangle& triangle) {
        const Real3 corner = Real3::of(triangle.a);
        const Real3 normal =
            cross(Real3::of(triangle.b) - corner, Real3::of(triangle.c) - corner).unit();
        return normal.x + 0.31 * normal.z < 0 ? -normal : normal;
    }

    bool faces_up(std::uint32_t index) const { return normal_of(all_.triangles()[index]).y > 0.01; }

    /// Visits the triangles straight above or below a point, nearest first.
    void each_along(Vec3 from, Fixed way, const auto& visit) const {
        for (int count = 0; count < 64; ++count) {
            const auto hit = all_.raycast({from, {0, way, 0}, 2 * max_level_extent});
            if (!hit) {
                return;
            }
            from.y += way * (hit->distance + 0.001);
            visit(hit->triangle, from.y);
        }
    }

    /// The ground is what faces up, and has nothing below it on which a player could stand.
    void add_ground() {
        std::vector<bool> is_above_a_floor(all_.triangles().size());
        for (std::uint32_t index = 0; index < all_.triangles().size(); ++index) {
            if (!faces_up(index)) {
                continue;
            }
            const auto& [a, b, c] = all_.triangles()[index];
            const Vec3 middle = a + (b - a) / 3 + (c - a) / 3;
            each_along(middle + Vec3{0, footing, 0}, 1,
                       [&](std::uint32_t above, Fixed) { is_above_a_floor[above] = true; });
            each_along(middle - Vec3{0, footing, 0}, -1, [&](std::uint32_t below, Fixed) {
                is_above_a_floor[index] = is_above_a_floor[index] || faces_up(below);
            });
        }
        for (std::uint32_t index = 0; index < all_.triangles().size(); ++index) {
            if (faces_up(index) && !is_above_a_floor[index]) {
                found_.push_back(all_.triangles()[index]);
            }
        }
    }

    /// Whether a wall whose lowest point is here rests on the lowest floor, or is sunk into it.
    bool is_grounded(Vec3 base, Fixed top) const {
        std::optional<Fixed> lowest_floor;
        each_along({base.x, top, base.z}, -1, [&](std::uint32_t index, Fixed y) {
            lowest_floor = faces_up(index) ? y : lowest_floor;
        });
        return lowest_floor && *lowest_floor >= base.y - footing;
    }

    void add_parallel_walls(std::vector<Triangle>& parallel) {
        const Real3 normal = plane_of(parallel.front());
        const auto depth = [&](const Triangle& triangle) {
            return dot(Real3::of(triangle.a), normal);
        };
        std::ranges::stable_sort(parallel, {}, depth);
        for (auto first = parallel.begin(); first != parallel.end();) {
            const auto end = std::find_if(first, parallel.end(), [&](const Triangle& triangle) {
                return depth(triangle) > depth(*first) + 10 * seam;
            });
            add_wall({first, end});
            first = end;
        }
    }

    /// Cuts the plane into upright strips, in each of which every triangle is a trapezium.
    void add_wall(std::span<const Triangle> triangles) {
        const Real3 normal = plane_of(triangles.front());
        const Real3 along{-normal.z, 0, normal.x};
        std::vector<std::pair<WallTriangle, const Triangle*>> flat;
        std::vector<double> cuts;
        for (const Triangle& triangle : triangles) {
            const auto flattened = [&](Vec3 corner) {
                return WallPoint{cuts.emplace_back(dot(Real3::of(corner), along)),
                                 corner.y.to_double()};
            };
            flat.push_back(
                {{flattened(triangle.a), flattened(triangle.b), flattened(triangle.c)}, &triangle});
            std::ranges::sort(flat.back().first, {}, &WallPoint::along);
        }
        std::ranges::sort(cuts);
        std::ranges::stable_sort(flat, {}, [](const auto& each) { return each.first[0].along; });
        std::vector<std::pair<WallTriangle, const Triangle*>> crossing;
        auto next = flat.begin();
        for (std::size_t index = 1; index < cuts.size(); ++index) {
            const double from = cuts[index - 1];
            const double to = cuts[index];
            for (; next != flat.end() && next->first[0].along <= from; ++next) {
                crossing.push_back(*next);
            }
            if (to - from > seam / 8) {
                std::erase_if(crossing, [&](const auto& each) { return each.first[2].along < to; });
                add_strip(crossing, along, from, to);
            }
        }
    }

    void add_strip(std::span<const std::pair<WallTriangle, const Triangle*>> crossing, Real3 along,
                   double from, double to) {
        struct Piece {
            std::pair<double, double> start;
            std::pair<double, double> end;
            const Triangle* triangle;
        };
        std::vector<Piece> pieces;
        for (const auto& [flat, triangle] : crossing) {
            pieces.push_back({heights_at(flat, from), heights_at(flat, to), triangle});
        }
        if (pieces.empty()) {
            return;
        }
        std::ranges::sort(pieces, {},
                          [](const Piece& each) { return each.start.first + each.end.first; });
        // From the lowest piece up, until there is a gap such as a window.
        Piece wall = pieces.front();
        for (const Piece& piece : pieces) {
            if (piece.start.first <= wall.start.second + seam &&
                piece.end.first <= wall.end.second + seam &&
                piece.start.second + piece.end.second > wall.start.second + wall.end.second) {
                wall.start.second = piece.start.second;
                wall.end.second = piece.end.second;
            }
        }
        const Real3 corner = Real3::of(wall.triangle->a);
        const auto point = [&](double share, double y_at_start, double y_at_end) {
            const Real3 place = corner + along * (from + (to - from) * share - dot(corner, along));
            return Real3{place.x, y_at_start + (y_at_end - y_at_start) * share, place.z}.to_fixed();
        };
        const auto top_at = [&](double share) {
            return point(share, wall.start.second, wall.end.second);
        };
        const int tests = 1 + static_cast<int>((to - from) / footing_interval);
        const auto stands = [&](int test) {
            const double share = (test + 0.5) / tests;
            const Vec3 base = point(share, wall.start.first, wall.end.first);
            const Vec3 aside = Real3{along.z * 0.01, 0, -along.x * 0.01}.to_fixed();
            return is_grounded(base + aside, top_at(share).y) ||
                   is_grounded(base - aside, top_at(share).y);
        };
        // A little past each end, which closes the hair's breadth that rounding leaves at a seam.
        const double overlap = seam / (to - from);
        for (int first = 0, end = 0; first < tests; first = end + 1) {
            for (end = first; end < tests && stands(end);) {
                ++end;
            }
            if (end > first) {
                add_curtain(top_at(double(first) / tests - overlap),
                            top_at(double(end) / tests + overlap));
            }
        }
    }

    /// All that is below the line between two points.
    void add_curtain(Vec3 from, Vec3 to) {
        found_.push_back({from, to, {to.x, bottom_, to.z}});
        found_.push_back({from, {to.x, bottom_, to.z}, {from.x, bottom_, from.z}});
    }

    const TriangleMesh& all_;
    Fixed bottom_;
    std::vector<Triangle> found_;
};

}  // namespace

Occluders::Occluders(const Level& level) {
    const TriangleMesh with_solids =
        level.solids().empty() ? TriangleMesh{}
                               : TriangleMesh(with_faces_of(level.solids(), level.triangles()));
    mesh_ = TriangleMesh(
        OccluderBaker(with_solids.empty() ? level.mesh() : with_solids, level.bounds().min.y)
            .run());
}

}  // namespace tactus::detail
