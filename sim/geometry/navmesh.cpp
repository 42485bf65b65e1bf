#include <tactus/sim/geometry/mesh.hpp>
#include <tactus/sim/geometry/navmesh.hpp>
#include <tactus/sim/geometry/separation.hpp>

namespace tactus::detail {
namespace {

/// The ends of a path may be this far off the navmesh, in metres.
constexpr Fixed snapping_reach = 4;

/// Seen from above: above zero if `point` is on one side of the line, and below on the other.
std::int64_t side_of_line(Vec3 from, Vec3 to, Vec3 point) {
    return (to.x - from.x).raw() * (point.z - from.z).raw() -
           (to.z - from.z).raw() * (point.x - from.x).raw();
}

/// The stretch of an edge through which a path leaves a polygon. `left` is on the side for which
/// `side_of_line` is above zero.
struct Portal {
    Vec3 left;
    Vec3 right;

    static Portal of(const NavPolygon& polygon, const NavPolygon::Link& link) {
        const auto corner = [&](std::size_t after) {
            return polygon.corners[(link.edge + after) % polygon.corners.size()];
        };
        const auto along = [&](int part) {
            return part == 255 ? corner(1)
                               : corner(0) + (corner(1) - corner(0)) * (Fixed{part} / 255);
        };
        std::int64_t inward = 0;
        for (std::size_t after = 2; after < polygon.corners.size() && inward == 0; ++after) {
            inward = side_of_line(corner(0), corner(1), corner(after));
        }
        return inward > 0 ? Portal{along(link.ends), along(link.begins)}
                          : Portal{along(link.begins), along(link.ends)};
    }

    Vec3 middle() const { return left + (right - left) / 2; }
};

/// A* over the middles of portals, in room of a fixed size.
class Search {
public:
    struct Node {
        std::uint32_t polygon;
        std::uint16_t before;
        std::uint16_t link;  ///< Of the node before.
        bool is_closed;
        std::int64_t cost;
        std::int64_t left;
    };

    Search(std::span<const NavPolygon> polygons, const NavMesh::Place& start,
           const NavMesh::Place& goal)
        : polygons_(polygons), start_(start), goal_(goal) {
        reach(start.polygon, 0, 0, start.point, 0);
    }

    /// Gives the goal's node, or else the nearest to it.
    std::uint16_t run() {
        std::uint16_t best = 0;
        while (open_count_ > 0) {
            std::pop_heap(open_.begin(), open_.begin() + open_count_, std::greater{});
            const auto index = static_cast<std::uint16_t>(open_[--open_count_]);
            Node& node = nodes_[index];
            if (node.polygon == goal_.polygon) {
                return index;
            }
            if (std::exchange(node.is_closed, true)) {
                continue;
            }
            best = node.left < nodes_[best].left ? index : best;
            const Vec3 here = index == 0 ? start_.point : portal_into(index).middle();
            const NavPolygon& polygon = polygons_[node.polygon];
            for (std::size_t link = 0; link < polygon.links.size(); ++link) {
                const Vec3 there = Portal::of(polygon, polygon.links[link]).middle();
                reach(polygon.links[link].to, index, link, there,
                      node.cost + length(there - here).raw());
            }
        }
        return best;
    }

    int size() const { return count_; }
    const Node& operator[](std::uint16_t index) const { return nodes_[index]; }

    Portal portal_into(std::uint16_t index) const {
        const NavPolygon& before = polygons_[nodes_[nodes_[index].before].polygon];
        return Portal::of(before, before.links[nodes_[index].link]);
    }

private:
    void reach(std::uint32_t polygon, std::uint16_t before, std::size_t link, Vec3 place,
               std::int64_t cost) {
        std::size_t slot = (polygon * 2654435761U >> 16) % table_.size();
        while (table_[slot] != 0 && nodes_[table_[slot] - 1].polygon != polygon) {
            slot = (slot + 1) % table_.size();
        }
        const Node* known = table_[slot] == 0 ? nullptr : &nodes_[table_[slot] - 1];
        if (open_count_ == std::ssize(open_) ||
            (known == nullptr ? count_ == max_search_polygons
                              : known->is_closed || known->cost <= cost)) {
            return;
        }
        table_[slot] = known == nullptr ? static_cast<std::uint16_t>(++count_) : table_[slot];
        const std::int64_t left = length(goal_.point - place).raw();
        nodes_[table_[slot] - 1] = {polygon, before, static_cast<std::uint16_t>(link),
                                    false,   cost,   left};
        // With its node in the low bits, so that no two keys are equal and any heap gives one
        // order.
        open_[open_count_++] = (cost + left) << 16 | (table_[slot] - 1);
        std::push_heap(open_.begin(), open_.begin() + open_count_, std::greater{});
    }

    std::span<const NavPolygon> polygons_;
    NavMesh::Place start_;
    NavMesh::Place goal_;
    int count_ = 0;
    int open_count_ = 0;
    std::array<Node, max_search_polygons> nodes_;
    std::array<std::int64_t, std::size_t{2} * max_search_polygons> open_;
    std::array<std::uint16_t, std::size_t{2} * max_search_polygons> table_{};  ///< A node, plus 1.
};

/// The funnel algorithm: pulls a string tight through the portals.
void pull_string(Vec3 start, int portals, const auto& portal_at, Path& path) {
    Portal funnel{start, start};
    std::array<int, 2> ends_at{};
    for (int index = 0; index < portals; ++index) {
        const Portal next = portal_at(index);
        for (const int side : {0, 1}) {
            Vec3& own = side == 0 ? funnel.left : funnel.right;
            const Vec3 other = side == 0 ? funnel.right : funnel.left;
            const Vec3 end = side == 0 ? next.left : next.right;
            const int outward = side == 0 ? 1 : -1;
            if (outward * side_of_line(start, own, end) > 0) {
                continue;
            }
            if (own == start || other == start || outward * side_of_line(start, other, end) >= 0) {
                own = end;
                ends_at[side] = index;
                continue;
            }
            if (!path.corners.push_back(other)) {
                return;
            }
            start = other;
            funnel = {start, start};
            index = ends_at[side] = ends_at[1 - side];
            break;
        }
    }
    path.corners.push_back(portal_at(portals - 1).left);
}

Separation nearest_on(const NavPolygon& polygon, Vec3 point) {
    Separation nearest{1e300};
    for (std::size_t index = 2; index < polygon.corners.size(); ++index) {
        const Separation apart = TriangleObstacle({polygon.corners[0], polygon.corners[index - 1],
                                                   polygon.corners[index]})
                                     .from({Real3::of(point), Real3::of(point)});
        nearest = apart.distance < nearest.distance ? apart : nearest;
    }
    return nearest;
}

Box bounds_of_corners(const NavPolygon& polygon) {
    Box bounds = Box::around(polygon.corners[0], {});
    for (const Vec3 corner : polygon.corners) {
        bounds = enclosing(bounds, {corner, corner});
    }
    return bounds;
}

}  // namespace

NavMesh::NavMesh(std::vector<NavPolygon> polygons) : polygons_(std::move(polygons)) {
    std::vector<Box> boxes(polygons_.size());
    std::ranges::transform(polygons_, boxes.begin(), bounds_of_corners);
    tree_ = BoxTree(boxes, order_);
}

std::optional<NavMesh::Place> NavMesh::nearest(Vec3 point, Fixed reach) const {
    const Box region = Box::around(point, {reach, reach, reach});
    std::optional<Place> found;
    double least = 1e300;
    tree_.each([&](const Box& bounds) { return meets(bounds, region); },
               [&](std::uint32_t place) {
                   const Separation apart = nearest_on(polygons_[order_[place]], point);
                   const Vec3 on = apart.point.to_fixed();
                   if (apart.distance < least && meets({on, on}, region)) {
                       least = apart.distance;
                       found = {order_[place], on};
                   }
               });
    return found;
}

Path NavMesh::find_path(Vec3 from, Vec3 to, int& work) const {
    ++work;
    const std::optional<Place> start = nearest(from, snapping_reach);
    const std::optional<Place> goal = nearest(to, snapping_reach);
    if (!start) {
        return {};
    }
    Search search(polygons_, *start, goal.value_or(Place{UINT32_MAX, to}));
    const std::uint16_t last = search.run();
    work += search.size();

    std::array<std::uint16_t, max_search_polygons> backward;
    int count = 0;
    for (std::uint16_t index = last; index != 0; index = search[index].before) {
        backward[count++] = index;
    }
    Path path{.reaches_goal = goal && search[last].polygon == goal->polygon};
    const Vec3 end = path.reaches_goal
                         ? goal->point
                         : nearest_on(polygons_[search[last].polygon], to).point.to_fixed();
    const auto portal_at = [&](int index) {
        return index < count ? search.portal_into(backward[count - 1 - index]) : Portal{end, end};
    };
    pull_string(start->point, count + 1, portal_at, path);
    return path;
}

void write_nav_polygons(std::span<const NavPolygon> polygons, ByteWriter& out) {
    out.varint(static_cast<std::uint32_t>(polygons.size()));
    Vec3 last;
    for (const NavPolygon& polygon : polygons) {
        out.u8(polygon.corners.size());
        for (const Vec3 corner : polygon.corners) {
            write_next_point(corner, last, out);
        }
        out.varint(static_cast<std::uint32_t>(polygon.links.size()));
        for (const auto& [to, edge, begins, ends] : polygon.links) {
            out.varint(to);
            out.u8(edge);
            out.u8(begins);
            out.u8(ends);
        }
    }
}

std::vector<NavPolygon> read_nav_polygons(ByteReader& in, Fixed extent) {
    const std::size_t count = in.varint();
    std::vector<NavPolygon> polygons;
    Vec3 last;
    bool is_sound = count <= max_nav_polygons;
    while (polygons.size() < count && is_sound && in.ok()) {
        NavPolygon& polygon = polygons.emplace_back();
        const std::size_t corners = in.u8();
        while (polygon.corners.size() < corners && is_sound) {
            is_sound = polygon.corners.push_back(read_next_point(in, last, extent));
        }
        const std::size_t links = in.varint();
        is_sound = is_sound && corners >= 3 && links <= UINT16_MAX;
        while (polygon.links.size() < links && is_sound && in.ok()) {
            polygon.links.push_back({in.varint(), in.u8(), in.u8(), in.u8()});
            is_sound = polygon.links.back().to < count && polygon.links.back().edge < corners;
        }
    }
    if (!is_sound) {
        in.fail();
    }
    return polygons;
}

}  // namespace tactus::detail
