#include <algorithm>
#include <numeric>

#include <tactus/sim/level.hpp>

namespace tactus {
namespace {

constexpr int finest_cell_shift = Fixed::fraction_bits + 2;  // 4 m
constexpr std::size_t max_cells = 1 << 18;
constexpr std::size_t max_cell_entries = 1 << 21;

Box enclosing(const Box& a, const Box& b) {
    Box both;
    for (int axis = 0; axis < 3; ++axis) {
        both.min[axis] = std::min(a.min[axis], b.min[axis]);
        both.max[axis] = std::max(a.max[axis], b.max[axis]);
    }
    return both;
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

}  // namespace

Level::Level(LevelSource source) : source_(std::move(source)) {
    std::ranges::stable_sort(source_.markers, {}, &Marker::type);
    std::optional<Box> bounds;
    for (const Box& solid : source_.solids) {
        bounds = enclosing(bounds.value_or(solid), solid);
    }
    for (const Marker& marker : source_.markers) {
        const Box point{marker.position, marker.position};
        bounds = enclosing(bounds.value_or(point), point);
    }
    bounds_ = bounds.value_or(Box{});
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

template <class Visit>
void Level::each_solid_near(const Box& region, Visit visit) const {
    each_cell(region, [&](int cell) {
        for (std::uint32_t index = cell_starts_[cell]; index < cell_starts_[cell + 1]; ++index) {
            visit(cell_solids_[index]);
        }
    });
}

void Level::build_grid() {
    const auto cells_between = [](const Cell& first, const Cell& last) {
        return std::size_t(last[0] - first[0] + 1) * std::size_t(last[1] - first[1] + 1) *
               std::size_t(last[2] - first[2] + 1);
    };
    // The finest cells that keep both the grid and its lists within bounds.
    std::size_t cells = 0;
    for (cell_shift_ = finest_cell_shift;; ++cell_shift_) {
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t size = bounds_.max[axis].raw() - bounds_.min[axis].raw();
            cell_counts_[axis] = static_cast<int>(size >> cell_shift_) + 1;
        }
        cells = cells_between({1, 1, 1}, cell_counts_);
        std::size_t entries = 0;
        for (const Box& solid : source_.solids) {
            entries += cells_between(cell_of(solid.min), cell_of(solid.max));
        }
        if (cells == 1 || (cells <= max_cells && entries <= max_cell_entries)) {
            break;
        }
    }

    cell_starts_.assign(cells + 1, 0);
    for (const Box& solid : source_.solids) {
        each_cell(solid, [&](int cell) { ++cell_starts_[cell]; });
    }
    std::partial_sum(cell_starts_.begin(), cell_starts_.end(), cell_starts_.begin());
    cell_solids_.resize(cell_starts_.back());
    for (const Box& solid : source_.solids) {
        each_cell(solid, [&](int cell) { cell_solids_[--cell_starts_[cell]] = solid; });
    }
}

Movement Level::move(const Box& box, Vec3 displacement) const {
    const Box swept = box.swept_by(displacement);
    Movement movement{.travelled = displacement};

    // Most moves meet nothing but the floor, so find what is in the way once, not once an axis.
    std::array<const Box*, 32> obstacles;
    std::size_t count = 0;
    each_solid_near(swept, [&](const Box& solid) {
        if (swept.overlaps(solid) && count++ < obstacles.size()) {
            obstacles[count - 1] = &solid;
        }
    });

    Box moved = box;
    const auto slide = [&]<int Axis>() {
        Fixed distance = displacement[Axis];
        const auto stop_at = [&](const Box& solid) {
            distance = room_before<Axis>(solid, moved, distance);
        };
        if (count > obstacles.size()) {
            each_solid_near(swept, stop_at);
        } else {
            for (std::size_t index = 0; index < count; ++index) {
                stop_at(*obstacles[index]);
            }
        }
        moved.min[Axis] += distance;
        moved.max[Axis] += distance;
        movement.travelled[Axis] = distance;
        movement.blocked[Axis] = distance != displacement[Axis];
    };
    slide.operator()<0>();
    slide.operator()<2>();
    slide.operator()<1>();
    movement.landed = movement.blocked[1] && displacement.y < 0;
    return movement;
}

Fixed Level::clear_distance(const Ray& ray) const {
    // Walk the ray a cell's length at a time, and stop once the nearest hit is behind us.
    const std::int64_t stride = std::int64_t{1} << cell_shift_;
    const Vec3 rounding{0.01, 0.01, 0.01};
    Ray clear = ray;
    for (std::int64_t start = 0; start < clear.range.raw(); start += stride) {
        const Vec3 from = ray.at(Fixed::from_raw(start));
        const Vec3 to = ray.at(Fixed::from_raw(std::min(start + stride, clear.range.raw())));
        const Box stretch = Box::around(from, rounding).swept_by(to - from);
        each_solid_near(stretch, [&](const Box& solid) {
            if (stretch.overlaps(solid)) {
                clear.range = distance_to_box(clear, solid).value_or(clear.range);
            }
        });
    }
    return clear.range;
}

bool Level::line_of_sight(Vec3 from, Vec3 to) const {
    const Fixed distance = length(to - from);
    return clear_distance({from, (to - from) / distance, distance}) == distance;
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
