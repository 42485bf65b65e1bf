// The last three seconds of every rewound field, for every step, at the precision that clients see.
#pragma once

#include <tactus/sim/past.hpp>

namespace tactus {

class History final : public Past {
public:
    explicit History(const Map& map);

    /// Keeps the world's state at its current step. A gap in the steps forgets all before it.
    void record(const World& world);

    /// Steps that it does not hold count as the nearest that it does.
    std::uint64_t candidates(int block, const View& view) const override;
    std::uint64_t near_ray(int block, const View& view, const Ray& ray) const override;
    bool sample(int slot, const View& view, std::uint8_t* stored) const override;

    /// Up to `steps` of the newest, if they end at `newest`.
    void save(Step newest, std::int64_t steps, ByteWriter& out) const;
    std::size_t saved_room() const;
    /// If none were saved, it holds the world's own step alone.
    void restore(const World& world, ByteReader& in);

private:
    std::size_t entry_of(Step step) const;
    const Code* row_at(std::size_t entry, int slot) const;

    const Map* map_;
    std::int64_t capacity_;  ///< In steps.
    std::int64_t held_ = 0;
    Step newest_;
    std::vector<std::size_t> block_offsets_;  ///< Of each block's rows within a step's codes.
    std::size_t codes_per_step_ = 0;
    std::vector<std::uint64_t> alive_;
    std::vector<Code> codes_;
};

}  // namespace tactus
