#include <tactus/sim/replication/fog_table.hpp>

namespace tactus::detail {
namespace {

/// The limit on walls times pairs of cells. This many tests take a few seconds, at start-up and at
/// each reload.
constexpr std::int64_t max_fog_tests = 2'000'000'000;

/// Fog decides only what is sent, never what happens, so it may use floating point.
struct Extent {
    std::array<double, 3> min;
    std::array<double, 3> max;

    explicit Extent(const Box& box)
        : min{box.min.x.to_double(), box.min.y.to_double(), box.min.z.to_double()},
          max{box.max.x.to_double(), box.max.y.to_double(), box.max.z.to_double()} {}
};

/// A solid, seen as a barrier across one axis.
struct Barrier {
    Extent extent;
    int axis;
};

/// Extends the box over each neighbouring solid that continues it without a gap: the floor under a
/// wall, or the wall that it runs into. All of the result is solid.
Box grown(Box box, std::span<const Box> solids) {
    for (const int axis : {0, 2, 1, 0, 2}) {
        for (const Box& other : solids) {
            const auto covers = [&](int across) {
                return other.min[across] <= box.min[across] && other.max[across] >= box.max[across];
            };
            if (covers((axis + 1) % 3) && covers((axis + 2) % 3) &&
                other.min[axis] <= box.max[axis] && other.max[axis] >= box.min[axis]) {
                box.min[axis] = std::min(box.min[axis], other.min[axis]);
                box.max[axis] = std::max(box.max[axis], other.max[axis]);
            }
        }
    }
    return box;
}

/// Keeps only faces at least as large as a cell, since a smaller one cannot hide a cell.
std::vector<Barrier> find_barriers(const Level& level, Fixed cell) {
    constexpr std::size_t most = 256;
    std::vector<Box> large(level.solids().begin(), level.solids().end());
    const auto bulk = [](const Box& box) {
        return (box.max.x - box.min.x).raw() + (box.max.y - box.min.y).raw() +
               (box.max.z - box.min.z).raw();
    };
    std::ranges::stable_sort(large, std::greater{}, bulk);
    large.resize(std::min(large.size(), most));

    std::vector<Barrier> barriers;
    for (const Box& solid : large) {
        const Box box = grown(solid, level.solids());
        const Vec3 size = box.max - box.min;
        for (int axis = 0; axis < 3; ++axis) {
            if (size[(axis + 1) % 3] >= cell && size[(axis + 2) % 3] >= cell) {
                barriers.push_back({Extent(box), axis});
            }
        }
    }
    return barriers;
}

/// Whether every line from `near` to `far` meets the barrier in one plane between them. `near` is
/// on the low side.
bool blocks(const Barrier& barrier, const Extent& near, const Extent& far) {
    const int axis = barrier.axis;
    const double first = std::max(near.max[axis], barrier.extent.min[axis]);
    const double last = std::min(far.min[axis], barrier.extent.max[axis]);
    if (first > last || near.max[axis] >= far.min[axis]) {
        return false;
    }
    // How far along a line the plane can come, at the least and at the most.
    const double plane = (first + last) / 2;
    for (const double share : {(plane - near.max[axis]) / (far.max[axis] - near.max[axis]),
                               (plane - near.min[axis]) / (far.min[axis] - near.min[axis])}) {
        for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
            if (near.min[across] + share * (far.min[across] - near.min[across]) <
                    barrier.extent.min[across] ||
                near.max[across] + share * (far.max[across] - near.max[across]) >
                    barrier.extent.max[across]) {
                return false;
            }
        }
    }
    return true;
}

/// Where eyes or a body can be whose position is in the cell. Nothing goes below the level.
Extent reach_of(const Box& cell, Fixed margin, Fixed height, const Box& bounds) {
    Box reach{cell.min - Vec3{margin, margin, margin},
              cell.max + Vec3{margin, margin + height, margin}};
    reach.min.y = std::max(reach.min.y, bounds.min.y);
    return Extent(reach);
}

}  // namespace

FogTable::FogTable(const Box& bounds, const Grid& grid)
    : bounds_(bounds),
      grid_(grid),
      words_per_row_(grid.cells() / 64 + 1),
      hidden_((grid.cells() + 1) * words_per_row_) {}

std::optional<FogTable> FogTable::build(const Level& level, const FogSettings& settings) {
    const Grid grid(level.bounds(), settings.cell, max_cells);
    if (grid.cell_size() != settings.cell) {
        return {};
    }
    const std::vector<Barrier> barriers = find_barriers(level, settings.cell);
    if (std::ssize(barriers) * grid.cells() * grid.cells() > max_fog_tests) {
        return {};
    }
    std::vector<Extent> targets;
    targets.reserve(grid.cells());
    for (int cell = 0; cell < grid.cells(); ++cell) {
        targets.push_back(
            reach_of(grid.box_of(cell), settings.body, settings.height, level.bounds()));
    }

    FogTable fog(level.bounds(), grid);
    for (int viewer = 0; viewer < grid.cells(); ++viewer) {
        const Extent eyes =
            reach_of(grid.box_of(viewer), settings.look_ahead, settings.height, level.bounds());
        std::uint64_t* row = &fog.hidden_[viewer * fog.words_per_row_];
        for (const Barrier& barrier : barriers) {
            const bool is_below = eyes.max[barrier.axis] <= barrier.extent.max[barrier.axis];
            const bool is_above = eyes.min[barrier.axis] >= barrier.extent.min[barrier.axis];
            for (int target = 0; (is_below || is_above) && target < grid.cells(); ++target) {
                if ((is_below && blocks(barrier, eyes, targets[target])) ||
                    (is_above && blocks(barrier, targets[target], eyes))) {
                    row[target / 64] |= bit_at(target % 64);
                }
            }
        }
    }
    return fog;
}

int FogTable::cell_of(Vec3 position) const {
    return bounds_.overlaps({position, position}) ? grid_.index_of(position) : grid_.cells();
}

}  // namespace tactus::detail
