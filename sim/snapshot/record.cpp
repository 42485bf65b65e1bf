#include <tactus/sim/snapshot/record.hpp>

namespace tactus {
namespace {

constexpr int order_bits = 4;

}  // namespace

void RiceOrders::fit(std::size_t index, std::uint64_t sum, int count) {
    // The best order for a geometric distribution is near the logarithm of its mean.
    const std::uint64_t mean = sum / static_cast<std::uint64_t>(std::max(count, 1));
    const int order = static_cast<int>(std::bit_width(mean | 1)) - 1;
    orders_[index] = static_cast<std::uint8_t>(std::min(order, (1 << order_bits) - 1));
}

void RiceOrders::write(const Projection& projection, ByteWriter& out) const {
    BitWriter bits(out);
    for (std::size_t index = 0; index < projection.moving.size(); ++index) {
        bits.bits(orders_[index], order_bits);
    }
    bits.align();
}

void RiceOrders::read(const Projection& projection, ByteReader& in) {
    BitReader bits(in);
    for (std::size_t index = 0; index < projection.moving.size(); ++index) {
        orders_[index] = static_cast<std::uint8_t>(bits.bits(order_bits));
    }
    bits.align();
}

void encode_record(const Projection& projection, const RiceOrders& orders, const Code* row,
                   const Code* baseline, ByteWriter& out) {
    const auto difference = [&](std::size_t column) {
        return zigzag(projection.columns[column].difference(row[column], baseline[column]));
    };
    BitWriter bits(out);
    for (std::size_t index = 0; index < projection.moving.size(); ++index) {
        bits.rice(difference(projection.moving[index]), orders[index]);
    }
    // Each changed column is its distance from the last one; a distance of zero ends the record.
    std::uint32_t distance = 0;
    for (const std::size_t column : projection.steady) {
        ++distance;
        if (row[column] != baseline[column]) {
            bits.gamma(distance);
            bits.with_length(difference(column) - 1);
            distance = 0;
        }
    }
    bits.gamma(0);
    bits.align();
}

void decode_record(const Projection& projection, const RiceOrders& orders, ByteReader& in,
                   Code* row) {
    const auto apply = [&](std::size_t column, std::uint32_t difference) {
        row[column] = projection.columns[column].sum(row[column], unzigzag(difference));
    };
    BitReader bits(in);
    for (std::size_t index = 0; index < projection.moving.size(); ++index) {
        apply(projection.moving[index], bits.rice(orders[index]));
    }
    std::size_t passed = 0;
    while (const std::uint32_t distance = bits.gamma()) {
        if (distance > projection.steady.size() - passed) {
            bits.fail();
            break;
        }
        passed += distance;
        apply(projection.steady[passed - 1], bits.with_length() + 1);
    }
    bits.align();
}

}  // namespace tactus
