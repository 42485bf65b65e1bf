// Encodes the moving columns of a group's records, column by column and four entities at a time.
// They are most of what a snapshot holds.
#pragma once

#include <vector>

#include <tactus/sim/replication/snapshot/record.hpp>
#include <tactus/sim/replication/snapshot/snapshot_ring.hpp>

namespace tactus::detail {

class MotionEncoder {
public:
    MotionEncoder() : differences_(RiceOrders::capacity) {}

    /// Takes the differences of the entities in `slots`, and fits the orders to all but the
    /// `teleported`: those use the escape code, and must not lengthen the other entities' codes.
    void find(const Projection& projection, SnapshotRing::Rows rows, SnapshotRing::Rows baselines,
              std::uint64_t slots, std::uint64_t teleported);

    const RiceOrders& orders() const { return orders_; }

    /// Writes the moving columns of the nth entity of the last `find`.
    void put(int nth, RecordBits& bits) const {
        if (counts_[nth] <= BitCode::most_bits) [[likely]] {
            bits.put({words_[nth], static_cast<unsigned>(counts_[nth])});
            return;
        }
        for (std::size_t column = 0; column < columns_; ++column) {
            bits.put(rice_code(differences_[column][nth], orders_[column]));
        }
    }

    /// Writes the whole record of an entity with no other change. Returns where the next begins.
    std::uint8_t* put_alone(int nth, std::uint8_t* out) const {
        if (const std::uint64_t count = counts_[nth]; count < 64) [[likely]] {
            store(out, words_[nth] | gamma_code(0).bits << count);
            return out + count / 8 + 1;
        }
        RecordBits bits(out);
        put(nth, bits);
        return bits.finish();
    }

private:
    /// Keeps a column's changes, zigzagged, and returns their sum.
    std::uint64_t take_column(std::size_t column, std::span<const Quad> changes, int unused_bits);
    void append_codes(std::size_t column, int count);

    std::size_t columns_ = 0;
    RiceOrders orders_;
    std::vector<std::array<std::uint32_t, block_slots>> differences_;  ///< Zigzagged.
    /// Each entity's codes so far. Too high a count means an escape, or more than a word.
    std::array<std::uint64_t, block_slots> words_{};
    std::array<std::uint64_t, block_slots> counts_{};
};

}  // namespace tactus::detail
