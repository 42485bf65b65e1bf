// The rewind buffer, for lag compensation: the last three seconds of every rewound field, at every
// step, at the precision that clients see.
#pragma once

#include <vector>

#include <tactus/sim/world/rewound_world.hpp>

namespace tactus::detail {

class RewindBuffer final : public RewindSource {
public:
    explicit RewindBuffer(const Map& map);

    /// Keeps the world's state at its current step. A gap in the steps forgets all before it.
    void record(const World& world);

    Step newest() const { return newest_; }

    /// A step outside the buffer counts as the nearest step in it.
    std::uint64_t candidates(int block, const View& view) const override;
    std::uint64_t near_ray(int block, const View& view, const Ray& ray) const override;
    bool sample(int slot, const View& view, std::uint8_t* stored) const override;
    std::optional<Place> place_at(int slot, Step step) const override;

    /// Saves up to `steps` of the newest steps, or none unless the buffer ends at `newest`.
    void save(Step newest, std::int64_t steps, ByteWriter& out) const;
    std::size_t saved_room(std::int64_t steps) const;
    /// If no steps were saved, the buffer starts with the world's current step alone.
    void restore(const World& world, ByteReader& in);

private:
    /// Where one column lies in a row. It keeps as many low bytes of a code as its range needs.
    struct Cell {
        std::uint32_t offset = 0;
        std::uint32_t bytes = 0;
        std::uint32_t mask = 0;
        std::uint32_t lowest = 0;

        /// It reads a whole word, so the rows are followed by some slack.
        Code get(const std::uint8_t* row) const {
            return static_cast<Code>(lowest +
                                     ((load<std::uint32_t>(row + offset) - lowest) & mask));
        }
        /// Writes one code into each of consecutive rows.
        void put(std::span<const Code> codes, std::uint8_t* rows, std::size_t row_bytes) const;
    };

    struct Block {
        Columns columns;
        std::size_t offset = 0;  ///< Within a step's bytes.
        std::size_t row_bytes = 0;
        std::vector<Cell> cells{};
    };

    std::size_t entry_of(Step step) const;
    std::size_t offset_of(std::size_t entry, int block, int index) const {
        return entry * step_bytes_ + blocks_[block].offset + index * blocks_[block].row_bytes;
    }
    std::uint64_t alive(std::size_t entry, int block) const {
        return alive_[entry * blocks_.size() + block];
    }

    const Map* map_;
    std::int64_t capacity_;  ///< In steps.
    std::int64_t steps_kept_ = 0;
    Step newest_;
    std::vector<Block> blocks_;
    std::size_t step_bytes_ = 0;
    std::vector<std::uint64_t> alive_;
    std::vector<std::uint8_t> bytes_;
};

}  // namespace tactus::detail
