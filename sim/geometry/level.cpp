#include <algorithm>
#include <numeric>
#include <utility>

#include <tactus/core/cpu_features.hpp>
#include <tactus/core/lanes.hpp>
#include <tactus/sim/geometry/level.hpp>

namespace tactus {

using namespace detail;

namespace {

constexpr int finest_cell_shift = Fixed::fraction_bits + 2;  // 4 m
/// The `overhang` of the lists of solids, in metres: more than a walking body plus one step's move.
constexpr Fixed solid_overhang = 2.25;
constexpr std::size_t max_cells = 1 << 18;
constexpr std::size_t max_cell_entries = 1 << 21;

/// A box with x, y and z in the first three lanes of each corner, and zero in the last.
struct Corners {
    SignedQuad low;
    SignedQuad high;

    static Corners of(const Box& box) {
        const auto* bytes = reinterpret_cast<const std::uint8_t*>(&box);
        const auto first = SignedQuad(load_quad(bytes));
        const auto last = SignedQuad(load_quad(bytes + sizeof(Box) - sizeof(Quad)));
        return {TACTUS_SHUFFLE(first, SignedQuad{}, 0, 1, 2, 4),
                TACTUS_SHUFFLE(last, SignedQuad{}, 1, 2, 3, 4)};
    }

    /// All ones for each axis on which the two are apart, and in the last lane.
    Quad apart_from(const Corners& other) const {
        return Quad((low >= other.high) | (other.low >= high));
    }

    /// As Box::overlaps, without branches, which a crowd of players would make unpredictable.
    bool overlaps(const Box& other) const {
        return !has_any_bit(apart_from(of(other)) & Quad{~0U, ~0U, ~0U, 0});
    }
};

/// They wrap, as Fixed does.
SignedQuad wrapping_sum(SignedQuad a, SignedQuad b) {
    return SignedQuad(Quad(a) + Quad(b));
}

SignedQuad lanes_of(Vec3 vector) {
    const auto raw = [](Fixed value) { return static_cast<std::int32_t>(value.raw()); };
    return SignedQuad{raw(vector.x), raw(vector.y), raw(vector.z), 0};
}

/// How much of `distance` along `Axis` the box can go before it meets the solid.
template <int Axis>
Fixed room_before(const Box& solid, const Box& box, Fixed distance) {
    if (!box.overlaps_on((Axis + 1) % 3, solid) || !box.overlaps_on((Axis + 2) % 3, solid)) {
        return distance;
    }
    if (distance > 0 && box.max[Axis] <= solid.min[Axis]) {
        return std::min(distance, solid.min[Axis] - box.max[Axis]);
    }
    if (distance < 0 && box.min[Axis] >= solid.max[Axis]) {
        return std::max(distance, solid.max[Axis] - box.min[Axis]);
    }
    return distance;
}

Surface left_to_right(Surface surface) {
    if (surface.from.x > surface.to.x) {
        std::swap(surface.from, surface.to);
    }
    if (surface.from.z > surface.to.z) {
        std::swap(surface.from.z, surface.to.z);
    }
    return surface;
}

/// Where the low corner of a box of that size must be to reach into `bounds`.
Box reaching(Box bounds, Fixed size) {
    bounds.min -= Vec3{size, size, size};
    return bounds;
}

Box extent_of(const Box& solid) {
    return solid;
}

Box extent_of(const Surface& surface) {
    return enclosing({surface.from, surface.from}, {surface.to, surface.to});
}

/// Exact at both ends, so that a slope meets what adjoins it. Beyond an end, that end's height.
Fixed height_at(const Surface& surface, Fixed x) {
    const auto& [from, to] = surface;
    const Fixed along = std::clamp(x, from.x, to.x) - from.x;
    return from.y + Fixed::from_raw((to.y - from.y).raw() * along.raw() / (to.x - from.x).raw());
}

Fixed highest_under(const Surface& surface, const Box& box) {
    return height_at(surface, surface.to.y > surface.from.y ? box.max.x : box.min.x);
}

bool shares_ground(const Surface& surface, const Box& box) {
    const Box ground{surface.from, surface.to};
    return box.overlaps_on(0, ground) && box.overlaps_on(2, ground);
}

bool rises_along(const Surface& surface, Fixed distance) {
    return distance > 0 ? surface.to.y > surface.from.y : surface.to.y < surface.from.y;
}

/// Where a surface must pass for the box to be standing on it.
Box around_feet(Box box) {
    box.max.y = box.min.y + surface_tolerance;
    box.min.y -= surface_tolerance;
    return box;
}

}  // namespace

Level::Level(LevelSource source)
    : source_(std::move(source)),
      mesh_(std::exchange(source_.triangles, {})),
      navmesh_(std::move(source_.nav_polygons)) {
    std::ranges::stable_sort(source_.markers, {}, &Marker::type);
    std::optional<Box> bounds;
    for (const Box& solid : source_.solids) {
        bounds = enclosing(bounds.value_or(solid), solid);
    }
    std::erase_if(source_.surfaces, [](const Surface& surface) { return !surface.has_area(); });
    for (Surface& surface : source_.surfaces) {
        surface = left_to_right(surface);
        bounds = enclosing(bounds.value_or(extent_of(surface)), extent_of(surface));
    }
    for (const Marker& marker : source_.markers) {
        const Box point{marker.position, marker.position};
        bounds = enclosing(bounds.value_or(point), point);
    }
    if (!mesh_.empty()) {
        bounds = enclosing(bounds.value_or(mesh_.bounds()), mesh_.bounds());
    }
    bounds_ = bounds.value_or(Box{});
    has_only_solids_ = source_.surfaces.empty() && mesh_.empty();
    build_grid();
}

Level::Cell Level::cell_of(Vec3 point) const {
    const auto along = [&](int axis) {
        const std::int64_t cell = (point[axis].raw() - bounds_.min[axis].raw()) >> cell_shift_;
        return static_cast<int>(std::clamp<std::int64_t>(cell, 0, cell_counts_[axis] - 1));
    };
    return {along(0), along(1), along(2)};
}

template <class Visit>
void Level::each_cell(const Box& region, Visit visit) const {
    const Cell first = cell_of(region.min);
    const Cell last = cell_of(region.max);
    for (int z = first[2]; z <= last[2]; ++z) {
        for (int y = first[1]; y <= last[1]; ++y) {
            for (int x = first[0]; x <= last[0]; ++x) {
                visit((z * cell_counts_[1] + y) * cell_counts_[0] + x);
            }
        }
    }
}

template <class Item, class Visit>
void Level::each_near(const CellLists<Item>& lists, const Box& region, Visit visit) const {
    const auto visit_cell = [&](int cell) {
        for (std::uint32_t index = lists.starts[cell]; index < lists.starts[cell + 1]; ++index) {
            visit(lists.items[index]);
        }
    };
    const Vec3 size = region.max - region.min;
    if (std::max({size.x, size.y, size.z}) <= lists.overhang &&
        std::min({size.x, size.y, size.z}) >= 0) [[likely]] {
        const Cell cell = cell_of(region.min);
        visit_cell((cell[2] * cell_counts_[1] + cell[1]) * cell_counts_[0] + cell[0]);
        return;
    }
    const auto uncovered = [&](Fixed Vec3::* axis) {
        return std::max(region.min.*axis, region.max.*axis - lists.overhang);
    };
    each_cell({region.min, {uncovered(&Vec3::x), uncovered(&Vec3::y), uncovered(&Vec3::z)}},
              visit_cell);
}

template <class Item>
Level::CellLists<Item> Level::list_by_cell(const std::vector<Item>& items, std::size_t cells,
                                           Fixed overhang) const {
    CellLists<Item> lists{overhang};
    lists.starts.assign(cells + 1, 0);
    for (const Item& item : items) {
        each_cell(reaching(extent_of(item), overhang), [&](int cell) { ++lists.starts[cell]; });
    }
    std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
    lists.items.resize(lists.starts.back());
    for (const Item& item : items) {
        each_cell(reaching(extent_of(item), overhang),
                  [&](int cell) { lists.items[--lists.starts[cell]] = item; });
    }
    return lists;
}

void Level::build_grid() {
    const auto cells_between = [](const Cell& first, const Cell& last) {
        return std::size_t(last[0] - first[0] + 1) * std::size_t(last[1] - first[1] + 1) *
               std::size_t(last[2] - first[2] + 1);
    };
    // The finest cells that keep both the grid and its lists within bounds.
    std::size_t cells = 0;
    const std::size_t most_cells =
        source_.solids.empty() && source_.surfaces.empty() ? 1 : max_cells;
    for (cell_shift_ = finest_cell_shift;; ++cell_shift_) {
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t size = bounds_.max[axis].raw() - bounds_.min[axis].raw();
            cell_counts_[axis] = static_cast<int>(size >> cell_shift_) + 1;
        }
        cells = cells_between({1, 1, 1}, cell_counts_);
        std::size_t entries = 0;
        const auto count_entries = [&](const auto& item) {
            const Box box = reaching(extent_of(item), solid_overhang);
            entries += cells_between(cell_of(box.min), cell_of(box.max));
        };
        std::ranges::for_each(source_.solids, count_entries);
        std::ranges::for_each(source_.surfaces, count_entries);
        if (cells == 1 || (cells <= most_cells && entries <= max_cell_entries)) {
            break;
        }
    }

    cell_solids_ = list_by_cell(source_.solids, cells, solid_overhang);
    if (!source_.surfaces.empty()) {
        cell_surfaces_ = list_by_cell(source_.surfaces, cells, 0);
    }
}

/// Most moves are of a small box inside the level, and meet nothing, or only the top of a solid
/// that it stands on and does not walk off. For any other it returns false, having changed nothing.
bool Level::move_freely(const Box& box, Movement& movement) const {
    const Corners start = Corners::of(box);
    const SignedQuad offset = lanes_of(movement.travelled);
    const SignedQuad back = offset & (offset < 0);
    const Corners path{wrapping_sum(start.low, back), wrapping_sum(start.high, offset - back)};
    const Corners level = Corners::of(bounds_);
    const Quad size = Quad(path.high) - Quad(path.low);
    const auto overhang = static_cast<std::uint32_t>(solid_overhang.raw());
    if (has_any_bit(Quad(size > overhang) |
                    Quad((path.low < level.low) | (path.low > level.high)))) {
        return false;
    }
    const SignedQuad place = (path.low - level.low) >> cell_shift_;
    const int cell = (place[2] * cell_counts_[1] + place[1]) * cell_counts_[0] + place[0];
    const Box* const solids = cell_solids_.items.data();
    const Box* met = nullptr;
    for (const Box& solid :
         std::span(solids + cell_solids_.starts[cell], solids + cell_solids_.starts[cell + 1])) {
        if (path.overlaps(solid) && std::exchange(met, &solid) != nullptr) {
            return false;
        }
    }
    if (met != nullptr) {
        const Corners end{wrapping_sum(start.low, offset), wrapping_sum(start.high, offset)};
        if (movement.travelled.y >= 0 || box.min.y != met->max.y ||
            has_any_bit(end.apart_from(Corners::of(*met)) & Quad{~0U, 0, ~0U, 0})) {
            return false;
        }
        movement.travelled.y = 0;
    }
    movement.landed = met != nullptr;
    movement.blocked = {false, movement.landed, false};
    return true;
}

TACTUS_HOT void Level::stop_at_solids(const Box& box, Movement& movement) const {
    if (move_freely(box, movement)) [[likely]] {
        return;
    }
    const Box swept = box.swept_by(movement.travelled);
    const bool falls = movement.travelled.y < 0;

    // Find what is in the way once, not once an axis.
    std::array<const Box*, 32> obstacles;
    std::size_t count = 0;
    const Corners path = Corners::of(swept);
    each_near(cell_solids_, swept, [&](const Box& solid) {
        obstacles[count % obstacles.size()] = &solid;
        count += path.overlaps(solid) ? 1 : 0;
    });

    Box moved = box;
    const auto slide = [&]<int Axis>() {
        Fixed distance = movement.travelled[Axis];
        const auto stop_at = [&](const Box& solid) {
            distance = room_before<Axis>(solid, moved, distance);
        };
        if (count >= obstacles.size()) {
            each_near(cell_solids_, swept, stop_at);
        } else {
            for (std::size_t index = 0; index < count; ++index) {
                stop_at(*obstacles[index]);
            }
        }
        moved.min[Axis] += distance;
        moved.max[Axis] += distance;
        movement.blocked[Axis] = distance != movement.travelled[Axis];
        movement.travelled[Axis] = distance;
    };
    slide.operator()<0>();
    slide.operator()<2>();
    slide.operator()<1>();
    movement.landed = movement.blocked[1] && falls;
}

Movement Level::move_among_solids(const Box& box, Vec3 displacement) const {
    Movement movement{.travelled = displacement};
    stop_at_solids(box, movement);
    return movement;
}

void Level::follow_ground(const Box& box, Movement& movement) const {
    if (!mesh_.empty()) {
        move_on_mesh(box, movement);
        return;
    }
    const Vec3 displacement = movement.travelled;
    // A box on its way up through a platform must not be caught just short of it.
    const Fixed tolerance = displacement.y > 0 ? Fixed{} : surface_tolerance;
    Box moved = walk_along_x(box, displacement.x, tolerance);
    if (displacement.z != 0) {
        moved = moved.moved_by(move_among_solids(moved, {0, 0, displacement.z}).travelled);
    }

    Fixed wanted = box.min.y + displacement.y - moved.min.y;
    if (displacement.y < 0) {
        wanted -= descent(box, moved.min.x - box.min.x);
    }
    Fixed allowed = wanted;
    each_near(cell_surfaces_, around_feet(moved).swept_by({0, wanted, 0}),
              [&](const Surface& surface) {
                  const Fixed above_feet = highest_under(surface, moved) - moved.min.y;
                  if (shares_ground(surface, moved) && above_feet <= tolerance) {
                      allowed = std::max(allowed, above_feet);
                  }
              });
    const Movement vertical = move_among_solids(moved, {0, allowed, 0});

    movement.travelled = moved.min + vertical.travelled - box.min;
    movement.landed = vertical.landed || allowed > wanted;
    movement.blocked = {movement.travelled.x != displacement.x,
                        movement.landed || vertical.blocked[1],
                        movement.travelled.z != displacement.z};
}

Box Level::walk_along_x(Box box, Fixed distance, Fixed tolerance) const {
    while (distance != 0) {
        const auto each_slope_ahead = [&](auto visit) {
            const Box path = around_feet(box).swept_by({distance, 0, 0});
            each_near(cell_surfaces_, path, [&](const Surface& surface) {
                if (rises_along(surface, distance) && shares_ground(surface, path) &&
                    highest_under(surface, box) <= box.min.y + tolerance) {
                    visit(surface);
                }
            });
        };

        // A stride stops where a slope starts or ends, so that the box is level with what is next.
        Fixed stride = distance;
        const Fixed front = distance > 0 ? box.max.x : box.min.x;
        each_slope_ahead([&](const Surface& slope) {
            for (const Fixed ahead : {slope.from.x - front, slope.to.x - front}) {
                if (std::min<Fixed>(stride, 0) < ahead && ahead < std::max<Fixed>(stride, 0)) {
                    stride = ahead;
                }
            }
        });

        Fixed rise;
        const Box arrived = box.moved_by({stride, 0, 0});
        each_slope_ahead([&](const Surface& slope) {
            if (shares_ground(slope, box.swept_by({stride, 0, 0}))) {
                rise = std::max(rise, highest_under(slope, arrived) - box.min.y);
            }
        });
        if (rise > 0 && move_among_solids(box, {0, rise, 0}).blocked[1]) {
            break;
        }
        box = box.moved_by({0, rise, 0});

        const Movement forward = move_among_solids(box, {stride, 0, 0});
        box = box.moved_by(forward.travelled);
        distance = forward.blocked[0] ? Fixed{} : distance - stride;
    }
    return box;
}

Fixed Level::descent(const Box& box, Fixed distance) const {
    Fixed steepest;
    const Box path = around_feet(box).swept_by({distance, 0, 0});
    each_near(cell_surfaces_, path, [&](const Surface& surface) {
        if (rises_along(surface, -distance) && shares_ground(surface, path) &&
            abs(highest_under(surface, box) - box.min.y) <= surface_tolerance) {
            const Fixed fall = height_at(surface, surface.from.x + abs(distance)) - surface.from.y;
            steepest = std::max(steepest, abs(fall));
        }
    });
    return steepest;
}

void Level::each_solid_near(const Box& region, FunctionRef<void(const Box&)> visit) const {
    if (!source_.solids.empty()) {
        each_near(cell_solids_, region, [&](const Box& solid) {
            if (meets(solid, region)) {
                visit(solid);
            }
        });
    }
}

Fixed Level::clear_distance(const Ray& ray) const {
    if (mesh_.empty()) {
        return distance_to_solids(ray);
    }
    const std::optional<TriangleMesh::Hit> hit = mesh_.raycast(ray);
    const Ray rest{ray.origin, ray.direction, hit ? hit->distance : ray.range};
    return source_.solids.empty() ? rest.range : distance_to_solids(rest);
}

TACTUS_HOT Fixed Level::distance_to_solids(const Ray& ray) const {
    // Walk the ray a cell's length at a time, and stop once the nearest hit is behind us.
    const std::int64_t stride = std::int64_t{1} << cell_shift_;
    const Vec3 rounding{0.01, 0.01, 0.01};
    Ray clear = ray;
    for (std::int64_t start = 0; start < clear.range.raw(); start += stride) {
        const Vec3 from = ray.at(Fixed::from_raw(start));
        const Vec3 to = ray.at(Fixed::from_raw(std::min(start + stride, clear.range.raw())));
        const Box stretch = Box::around(from, rounding).swept_by(to - from);
        const Corners path = Corners::of(stretch);
        each_near(cell_solids_, stretch, [&](const Box& solid) {
            if (path.overlaps(solid)) {
                clear.range = distance_to_box(clear, solid).value_or(clear.range);
            }
        });
    }
    return clear.range;
}

bool Level::line_of_sight(Vec3 from, Vec3 to) const {
    if (!mesh_.empty() && mesh_.is_between(from, to)) {
        return false;
    }
    const Fixed distance = length(to - from);
    return source_.solids.empty() ||
           distance_to_solids({from, (to - from) / distance, distance}) == distance;
}

std::span<const Marker> Level::markers(std::string_view type) const {
    const auto type_of = [](const Marker& marker) { return std::string_view(marker.type); };
    const auto found = std::ranges::equal_range(source_.markers, type, {}, type_of);
    return {found.begin(), found.end()};
}

Bytes Level::file(std::string_view name) const {
    const auto found = std::ranges::find(source_.files, name, &LevelFile::name);
    return found == source_.files.end() ? Bytes{} : Bytes{found->bytes};
}

}  // namespace tactus
