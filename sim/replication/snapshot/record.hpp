// One entity's change from a baseline, in whole bytes. An entity that the client lacks goes through
// the same code, with the kind's defaults as its baseline.
//
// Moving columns are always written, as Rice codes whose size the group has tuned to its own
// entities. Steady columns are written only when changed, so an array costs its changed elements.
#pragma once

#include <tactus/core/lanes.hpp>
#include <tactus/sim/schema/kind.hpp>

namespace tactus::detail {

/// The Rice order of each moving column, for one group of records.
class RiceOrders {
public:
    /// A record has no room for more moving columns than this.
    static constexpr std::size_t capacity = 256;

    /// Picks the order for a column from the sum of `count` zigzagged differences.
    void fit(std::size_t index, std::uint64_t sum, int count);

    unsigned operator[](std::size_t index) const { return orders_[index]; }

    void write(const Projection& projection, ByteWriter& out) const;
    void read(const Projection& projection, ByteReader& in);

private:
    std::array<std::uint8_t, capacity> orders_;
};

/// Writes one record, as a BitWriter would but without a branch. It stores a whole word each time,
/// so it needs room for the kind's longest record and `slack_bytes` more.
class RecordBits {
public:
    static constexpr std::size_t slack_bytes = 8;

    explicit RecordBits(std::uint8_t* out) : out_(out) {}

    void put(BitCode code) {
        pending_ |= code.bits << count_;
        count_ += code.count;
        store(out_, pending_);
        out_ += count_ / 8;
        pending_ >>= count_ & ~7U;
        count_ &= 7;
    }

    /// Ends the record, with a distance of zero and a whole byte. Returns where the next begins.
    std::uint8_t* finish() {
        put(gamma_code(0));
        return out_ + (count_ + 7) / 8;
    }

private:
    std::uint8_t* out_;
    std::uint64_t pending_ = 0;
    unsigned count_ = 0;
};

/// As `length_code`, by a table.
inline BitCode quick_length_code(std::uint32_t value) {
    // For each bit length: the code of the least such value, and what turns that into any other's.
    struct Length {
        std::uint64_t bias;
        std::uint32_t shift;
        std::uint32_t count;
    };
    static constexpr auto lengths = [] {
        std::array<Length, 33> table{};
        for (std::uint32_t length = 0; length < table.size(); ++length) {
            const std::uint32_t least = length == 0 ? 0 : 1U << (length - 1);
            const unsigned shift = gamma_code(length).count;
            table[length] = {length_code(least).bits - (std::uint64_t{least} << shift), shift,
                             length_code(least).count};
        }
        return table;
    }();
    const Length& length = lengths[std::bit_width(value)];
    return {(std::uint64_t{value} << length.shift) + length.bias, length.count};
}

/// Calls `visit(column)` for runs of four columns that cover a row. The last two may overlap.
inline void each_quad(const Projection& projection, const auto& visit) {
    static_assert(header_columns >= quad_lanes);
    const std::size_t last = projection.steady_masks.size() - quad_lanes;
    for (std::size_t column = 0; column < last; column += quad_lanes) {
        visit(column);
    }
    visit(last);
}

/// Writes the steady columns, which follow the moving ones: each changed column's distance from the
/// last one, and its change.
void put_steady(const Projection& projection, const Code* row, const Code* baseline,
                RecordBits& bits);

/// `row` holds the baseline, and is changed in place.
void decode_record(const Projection& projection, const RiceOrders& orders, ByteReader& in,
                   Code* row);

}  // namespace tactus::detail
