// Fog of war for a small level of boxes: which cells can see which, worked out when the map is
// loaded.
//
// Any error is on the side of visibility. Two cells are hidden from each other when one wall blocks
// every line between them. For that test the viewer's cell is grown by how far a player can move
// before a snapshot is on screen, and the target's cell by the size of a body.
#pragma once

#include <tactus/core/bits.hpp>
#include <tactus/sim/geometry/grid.hpp>
#include <tactus/sim/geometry/level.hpp>

namespace tactus::detail {

struct FogSettings {
    Fixed cell = 4;
    Fixed look_ahead = 3.5;  ///< Running speed times (round trip + margin + render delay + a tick).
    Fixed body = 1.5;        ///< Half a body's width, and a few ticks of its running.
    Fixed height = 2;        ///< From an entity's position to the top of it, where its eyes are.
    Fixed rise = 1.5;  ///< How far a player can jump or be lifted in the time of `look_ahead`.
};

class FogTable {
public:
    /// The visibility table has one bit for each pair of cells.
    static constexpr int max_cells = 8192;

    /// None if there would be too many cells, or it would take too long.
    static std::optional<FogTable> build(const Level& level, const FogSettings& settings);

    /// Anywhere outside the level sees, and is seen from, everywhere.
    int cell_of(Vec3 position) const;

    bool can_see(int viewer_cell, int target_cell) const {
        return (hidden_[viewer_cell * words_per_row_ + target_cell / 64] &
                bit_at(target_cell % 64)) == 0;
    }

private:
    FogTable(const Box& bounds, const Grid& grid);

    Box bounds_;
    Grid grid_;
    std::size_t words_per_row_;
    std::vector<std::uint64_t> hidden_;  ///< With one more row and column, for the outside.
};

}  // namespace tactus::detail
