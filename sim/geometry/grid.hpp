// Equal cubes laid over a level, for zones, interest and fog.
#pragma once

#include <algorithm>

#include <tactus/sim/geometry/shapes.hpp>

namespace tactus::detail {

class Grid {
public:
    using Cell = std::array<int, 3>;

    /// Cells are `size` across, or a multiple of it if there would be more than `most_cells`.
    Grid(const Box& bounds, Fixed size, std::int64_t most_cells)
        : origin_(bounds.min), size_(std::max<std::int64_t>(size.raw(), 1)) {
        for (;; size_ *= 2) {
            double cells = 1;
            for (int axis = 0; axis < 3; ++axis) {
                counts_[axis] =
                    static_cast<int>((bounds.max[axis].raw() - origin_[axis].raw()) / size_) + 1;
                cells *= counts_[axis];
            }
            if (cells <= static_cast<double>(most_cells)) {
                return;
            }
        }
    }

    int cells() const { return counts_[0] * counts_[1] * counts_[2]; }
    Fixed cell_size() const { return Fixed::from_raw(size_); }

    /// A point outside belongs to the nearest cell.
    int index_of(Vec3 point) const { return index_of(cell_of(point, 0)); }

    Box box_of(int index) const {
        const Cell cell{index % counts_[0], index / counts_[0] % counts_[1],
                        index / counts_[0] / counts_[1]};
        const Vec3 corner =
            origin_ + Vec3{Fixed::from_raw(cell[0] * size_), Fixed::from_raw(cell[1] * size_),
                           Fixed::from_raw(cell[2] * size_)};
        return {corner, corner + Vec3{cell_size(), cell_size(), cell_size()}};
    }

    /// Calls `visit(first, last)` for each row of consecutive cells that may hold something within
    /// `radius` of the point.
    template <class Visit>
    void each_row_near(Vec3 point, Fixed radius, Visit visit) const {
        const Cell low = cell_of(point, -radius.raw());
        const Cell high = cell_of(point, radius.raw());
        for (int z = low[2]; z <= high[2]; ++z) {
            for (int y = low[1]; y <= high[1]; ++y) {
                visit(index_of(Cell{low[0], y, z}), index_of(Cell{high[0], y, z}));
            }
        }
    }

private:
    int index_of(const Cell& cell) const {
        return (cell[2] * counts_[1] + cell[1]) * counts_[0] + cell[0];
    }

    Cell cell_of(Vec3 point, std::int64_t offset) const {
        Cell cell{};
        for (int axis = 0; axis < 3; ++axis) {
            if (counts_[axis] > 1) {
                const std::int64_t along =
                    (point[axis].raw() + offset - origin_[axis].raw()) / size_;
                cell[axis] =
                    static_cast<int>(std::clamp<std::int64_t>(along, 0, counts_[axis] - 1));
            }
        }
        return cell;
    }

    Vec3 origin_;
    std::int64_t size_;  ///< A cell's edge, as a raw Fixed.
    Cell counts_{};
};

}  // namespace tactus::detail
