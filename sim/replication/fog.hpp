// Fog of war: which cells of a level can see which. Any error is on the side of visibility.
//
// A small level of boxes has a table of every pair. Any other has too many pairs, and few of them
// ever matter: its occluders are baked, and a pair is worked out when a match first asks, and is
// then remembered for all of the map's matches.
#pragma once

#include <atomic>

#include <tactus/sim/replication/fog_table.hpp>
#include <tactus/sim/replication/occluders.hpp>

namespace tactus::detail {

/// Any thread may ask it, with no lock.
class Fog {
public:
    Fog(const Level& level, const FogSettings& settings);

    /// Anywhere outside the level sees, and is seen from, everywhere.
    int cell_of(Vec3 position) const {
        return table_ ? table_->cell_of(position) : fine_cell_of(position);
    }

    bool can_see(int viewer_cell, int target_cell) const {
        return table_ ? table_->can_see(viewer_cell, target_cell)
                      : can_see_past_occluders(viewer_cell, target_cell);
    }

private:
    int fine_cell_of(Vec3 position) const;
    Box reach_of(int cell, Fixed margin, Fixed rise) const;
    bool can_see_past_occluders(int viewer_cell, int target_cell) const;

    std::optional<FogTable> table_;

    FogSettings settings_;
    Box bounds_;
    Vec3 cell_size_;
    std::array<int, 3> counts_{};
    Occluders occluders_;

    /// Each holds a pair of cells and its answer, or zero. Another pair may take its place.
    mutable std::vector<std::atomic<std::uint64_t>> answers_;
};

}  // namespace tactus::detail
