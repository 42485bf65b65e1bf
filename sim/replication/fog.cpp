#include <tactus/core/hash.hpp>
#include <tactus/sim/replication/fog.hpp>

namespace tactus::detail {
namespace {

constexpr int cell_bits = 30;
constexpr int outside_cell = (1 << cell_bits) - 1;
constexpr std::size_t remembered_pairs = 1 << 18;

}  // namespace

Fog::Fog(const Level& level, const FogSettings& settings)
    : table_(level.mesh().empty() ? FogTable::build(level, settings) : std::nullopt),
      settings_(settings),
      bounds_(level.bounds()),
      // Low cells, since a wall hides only those whose every line of sight is below its top.
      cell_size_{settings.cell, 0.5, settings.cell},
      answers_(table_ ? 0 : remembered_pairs) {
    if (table_) {
        return;
    }
    occluders_ = Occluders(level);
    // Players stand on the level's lowest surfaces, and may be rounded to just below them.
    bounds_.min.y -= 0.25;
    for (;; cell_size_ = cell_size_ * 2) {
        double cells = 1;
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t size = bounds_.max[axis].raw() - bounds_.min[axis].raw();
            counts_[axis] = static_cast<int>(size / cell_size_[axis].raw()) + 1;
            cells *= counts_[axis];
        }
        if (cells < outside_cell) {
            return;
        }
    }
}

int Fog::fine_cell_of(Vec3 position) const {
    if (!meets(bounds_, {position, position})) {
        return outside_cell;
    }
    const auto along = [&](int axis) {
        return static_cast<int>((position[axis] - bounds_.min[axis]).raw() /
                                cell_size_[axis].raw());
    };
    return (along(2) * counts_[1] + along(1)) * counts_[0] + along(0);
}

/// Where eyes or a body can soon be whose position is in the cell.
Box Fog::reach_of(int cell, Fixed margin, Fixed rise) const {
    const std::array place{cell % counts_[0], cell / counts_[0] % counts_[1],
                           cell / counts_[0] / counts_[1]};
    Vec3 corner = bounds_.min;
    for (int axis = 0; axis < 3; ++axis) {
        corner[axis] += Fixed::from_raw(cell_size_[axis].raw() * place[axis]);
    }
    return {corner - Vec3{margin, 0, margin},
            corner + cell_size_ + Vec3{margin, settings_.height + rise, margin}};
}

bool Fog::can_see_past_occluders(int viewer_cell, int target_cell) const {
    if (viewer_cell == outside_cell || target_cell == outside_cell) {
        return true;
    }
    const std::uint64_t pair =
        (std::uint64_t{1} << cell_bits | viewer_cell) << cell_bits | target_cell;
    std::atomic<std::uint64_t>& answer = answers_[mix(pair) % remembered_pairs];
    if (const std::uint64_t known = answer.load(std::memory_order_relaxed); known >> 1 == pair) {
        return (known & 1) != 0;
    }
    const bool is_seen =
        !occluders_.hide(reach_of(viewer_cell, settings_.look_ahead, settings_.rise),
                         reach_of(target_cell, settings_.body, settings_.rise / 2));
    answer.store(pair << 1 | (is_seen ? 1 : 0), std::memory_order_relaxed);
    return is_seen;
}

}  // namespace tactus::detail
