#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <tactus/control/maps/tiled/limits.hpp>
#include <tactus/control/maps/tiled/terrain.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail::tiled {
namespace {

constexpr Vec3 half_depth{0, 0, 1};

/// Rise over run. A steeper slope would fling a walker to its top, so it is a wall.
constexpr int steepest_slope = 3;

/// The stairs that fill the space under a slope, so that its back and underside are solid.
constexpr Fixed stair_height = 0.25;

constexpr Fixed half_wall_width = 1.0 / 128;

/// Joins boxes that touch along one axis and match on the other.
void merge_along(int along, std::vector<Box>& boxes) {
    const auto leaf = [&](const Box& box) {
        return std::pair(box.min[1 - along], box.max[1 - along]);
    };
    std::ranges::sort(boxes, {},
                      [&](const Box& box) { return std::pair(leaf(box), box.min[along]); });
    std::vector<Box> merged;
    for (const Box& box : boxes) {
        if (!merged.empty() && leaf(merged.back()) == leaf(box) &&
            box.min[along] <= merged.back().max[along]) {
            merged.back().max[along] = std::max(merged.back().max[along], box.max[along]);
        } else {
            merged.push_back(box);
        }
    }
    boxes = std::move(merged);
}

}  // namespace

bool Terrain::Edge::is_wall() const {
    return abs(rise()).raw() > (right.x - left.x).raw() * steepest_slope;
}

Terrain::Edge Terrain::Edge::between(Fixed from_x, Fixed to_x) const {
    const auto at = [&](Fixed x) {
        const std::int64_t risen = rise().raw() * (x - left.x).raw() / (right.x - left.x).raw();
        return Vec3{x, left.y + Fixed::from_raw(risen), 0};
    };
    return {at(from_x), at(to_x)};
}

Vec3 Terrain::to_metres(Point pixel, const Element& owner) const {
    const Point metres = (pixel - origin_) / Point{pixels_per_metre_, -pixels_per_metre_};
    if (!(std::abs(metres.x) < max_level_extent - 1 && std::abs(metres.y) < max_level_extent - 1)) {
        owner.fail(
            fmt::format("reaches ({:.6g}, {:.6g}) m, and a level must stay within {} m of "
                        "its origin; move it or raise pixels_per_metre",
                        metres.x, metres.y, max_level_extent - 1));
    }
    return {Fixed::from_double(metres.x), Fixed::from_double(metres.y), 0};
}

void Terrain::add_cell(Point top_left, Point size, bool one_way, const Element& owner) {
    const Vec3 min = to_metres(top_left + Point{0, one_way ? 0 : size.y}, owner);
    const Vec3 max = to_metres(top_left + Point{size.x, 0}, owner);
    add_box(one_way ? platforms_ : solids_, min, max, owner);
}

void Terrain::add_shape(const Shape& shape, Point offset, bool one_way, const Element& owner) {
    if (shape.kind != "rectangle" && shape.kind != "polygon" && shape.kind != "polyline") {
        owner.fail(
            fmt::format("{} shapes cannot be solid; use a rectangle, polygon or polyline, "
                        "or move it out of solid_layers",
                        excerpt(shape.kind)));
    }
    count_piece(owner);
    one_way = shape.one_way.value_or(one_way);
    std::vector<Vec3> points;
    points.reserve(shape.points.size());
    for (const Point pixel : shape.points) {
        points.push_back(to_metres(pixel + offset, owner));
    }

    const std::size_t before = additions_;
    const auto level_with_first = [&](Vec3 point) { return point.y == points.front().y; };
    if (shape.kind == "polyline" || (one_way && std::ranges::all_of(points, level_with_first))) {
        add_polyline(points, one_way, owner);
    } else {
        add_polygon(points, one_way, owner);
    }
    if (additions_ == before) {
        owner.fail(fmt::format("the {} has {}; reshape it, or move it out of solid_layers",
                               shape.kind, one_way ? "no top to stand on" : "no area"));
    }
}

void Terrain::add_polyline(std::span<const Vec3> points, bool one_way, const Element& owner) {
    for (std::size_t index = 1; index < points.size(); ++index) {
        const auto [left, right] =
            std::minmax(points[index - 1], points[index], [](Vec3 a, Vec3 b) { return a.x < b.x; });
        if (!Edge{left, right}.is_wall()) {
            add_floor({left, right}, owner);
        } else if (!one_way) {
            // The top is lowered, to stay under a slope that ends there.
            auto [foot, top] = left.y < right.y ? std::pair(left, right) : std::pair(right, left);
            top.y = std::max(foot.y, top.y - half_wall_width * steepest_slope);
            const Vec3 side{half_wall_width, 0, 0};
            add_polygon(std::array{foot - side, foot + side, top + side, top - side}, false, owner);
        }
    }
}

/// Cuts the polygon at each corner into upright strips, in which its edges pair up from below.
void Terrain::add_polygon(std::span<const Vec3> points, bool one_way, const Element& owner) {
    std::vector<Edge> edges;
    std::vector<Fixed> cuts;
    for (std::size_t index = 0; index < points.size(); ++index) {
        const Vec3 from = points[index];
        const Vec3 to = points[(index + 1) % points.size()];
        edges.push_back(from.x < to.x ? Edge{from, to} : Edge{to, from});
        cuts.push_back(from.x);
    }
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());

    for (std::size_t cut = 1; cut < cuts.size(); ++cut) {
        std::vector<Edge> crossing;
        for (const Edge& edge : edges) {
            if (edge.left.x <= cuts[cut - 1] && cuts[cut] <= edge.right.x) {
                crossing.push_back(edge.between(cuts[cut - 1], cuts[cut]));
            }
        }
        std::ranges::sort(crossing, {},
                          [](const Edge& edge) { return edge.left.y + edge.right.y; });
        for (std::size_t index = 1; index < crossing.size(); ++index) {
            const Edge& below = crossing[index - 1];
            const Edge& above = crossing[index];
            if (std::max(below.left.y - above.left.y, below.right.y - above.right.y) > 0.001) {
                owner.fail("the polygon crosses itself; untangle it or split it in two");
            }
            if (index % 2 == 1) {
                add_strip(below, above, one_way, owner);
            }
        }
    }
}

void Terrain::add_strip(const Edge& bottom, const Edge& top, bool one_way, const Element& owner) {
    if (!top.is_wall() && (one_way || top.rise() != 0)) {
        add_floor(top, owner);
    }
    if (one_way) {
        count_piece(owner);
        return;
    }
    const std::int64_t width = (top.right.x - top.left.x).raw();
    const std::int64_t rise = std::max(abs(top.rise()), abs(bottom.rise())).raw();
    const std::int64_t stairs =
        std::clamp<std::int64_t>((rise - 1) / stair_height.raw() + 1, 1, width);
    for (std::int64_t stair = 0; stair < stairs; ++stair) {
        const Fixed left = top.left.x + Fixed::from_raw(width * stair / stairs);
        const Fixed right = top.left.x + Fixed::from_raw(width * (stair + 1) / stairs);
        const auto lowest = [&](const Edge& edge) {
            const Edge part = edge.between(left, right);
            return std::min(part.left.y, part.right.y);
        };
        if (lowest(bottom) < lowest(top)) {
            add_box(solids_, {left, lowest(bottom), 0}, {right, lowest(top), 0}, owner);
        } else {
            count_piece(owner);
        }
    }
}

void Terrain::add_floor(const Edge& edge, const Element& owner) {
    if (edge.rise() != 0) {
        count_piece(owner);
        ++additions_;
        slopes_.push_back({edge.left - half_depth, edge.right + half_depth});
    } else if (edge.left != edge.right) {
        add_box(platforms_, edge.left, edge.right, owner);
    }
}

void Terrain::add_box(std::vector<Box>& boxes, Vec3 min, Vec3 max, const Element& owner) {
    ++additions_;
    const Box box{min - half_depth, max + half_depth};
    if (!boxes.empty() && boxes.back().max.x == min.x && boxes.back().min.y == min.y &&
        boxes.back().max.y == max.y) {
        boxes.back().max = box.max;
    } else {
        count_piece(owner);
        boxes.push_back(box);
    }
}

void Terrain::count_piece(const Element& owner) {
    if (++pieces_ > max_pieces) {
        owner.fail(
            fmt::format("takes the solid layers past the limit of {} pieces; simplify them "
                        "or split the map",
                        max_pieces));
    }
}

void Terrain::finish(LevelSource& level) {
    merge_along(0, solids_);
    merge_along(1, solids_);
    merge_along(0, platforms_);
    level.solids.insert(level.solids.end(), solids_.begin(), solids_.end());
    level.surfaces.insert(level.surfaces.end(), slopes_.begin(), slopes_.end());
    for (const Box& platform : platforms_) {
        level.surfaces.push_back({platform.min, platform.max});
    }
}

}  // namespace tactus::detail::tiled
