// One entity's change from a baseline, in whole bytes. An entity that the client lacks goes through
// the same code, with the kind's defaults as its baseline.
//
// Moving columns are always written, as Rice codes whose size the group has tuned to its own
// entities. Steady columns are written only when changed, so an array costs its changed elements.
#pragma once

#include <tactus/sim/schema/kind.hpp>

namespace tactus {

/// The Rice order of each moving column, for one group of records.
class RiceOrders {
public:
    /// No more moving columns fit a record.
    static constexpr std::size_t capacity = 256;

    /// Picks the order for a column from the sum of `count` zigzagged differences.
    void fit(std::size_t index, std::uint64_t sum, int count);

    int operator[](std::size_t index) const { return orders_[index]; }

    void write(const Projection& projection, ByteWriter& out) const;
    void read(const Projection& projection, ByteReader& in);

private:
    std::array<std::uint8_t, capacity> orders_;
};

void encode_record(const Projection& projection, const RiceOrders& orders, const Code* row,
                   const Code* baseline, ByteWriter& out);

/// `row` holds the baseline, and is changed in place.
void decode_record(const Projection& projection, const RiceOrders& orders, ByteReader& in,
                   Code* row);

}  // namespace tactus
