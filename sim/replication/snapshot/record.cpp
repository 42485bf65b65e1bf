#include <tactus/sim/replication/snapshot/record.hpp>

namespace tactus::detail {
namespace {

constexpr int order_bits = 4;

/// Gamma codes are worked out at compile time for the usual distances.
constexpr auto small_gammas = [] {
    std::array<BitCode, 64> codes;
    for (std::uint32_t value = 0; value < codes.size(); ++value) {
        codes[value] = gamma_code(value);
    }
    return codes;
}();

/// Bit n is set if steady column `first + n` differs.
std::uint64_t changed_columns(const Projection& projection, const Code* row, const Code* baseline,
                              std::size_t first) {
    if (!projection.steady_bits.empty()) [[likely]] {
        const std::uint32_t* const bits = projection.steady_bits.data();
        Quad changed{};
        each_quad(projection, [&](std::size_t column) {
            changed |= Quad(load_quad(row + column) != load_quad(baseline + column)) &
                       load_quad(bits + column);
        });
        return merge_lanes(changed);
    }
    std::uint64_t changed = 0;
    for (std::size_t index = std::min(first + 64, projection.steady.size()); index > first;
         --index) {
        const std::size_t column = projection.steady[index - 1];
        changed = 2 * changed + (row[column] != baseline[column] ? 1 : 0);
    }
    return changed;
}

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

void put_steady(const Projection& projection, const Code* row, const Code* baseline,
                RecordBits& bits) {
    const std::span<const std::uint16_t> steady = projection.steady;
    const Column* const columns = projection.columns.data();
    std::size_t passed = 0;
    // Finding the changes first costs one mispredicted branch, not one for each column.
    for (std::size_t first = 0; first < steady.size(); first += 64) {
        for (const int bit : SetBits{changed_columns(projection, row, baseline, first)}) {
            const std::size_t column = steady[first + bit];
            const std::size_t distance = first + bit + 1 - std::exchange(passed, first + bit + 1);
            const std::uint32_t value =
                zigzag(columns[column].difference(row[column], baseline[column])) - 1;
            const BitCode change = quick_length_code(value);
            if (distance < small_gammas.size()) [[likely]] {
                bits.put(small_gammas[distance].then(change));
            } else {
                bits.put(gamma_code(static_cast<std::uint32_t>(distance)));
                bits.put(change);
            }
        }
    }
}

void decode_record(const Projection& projection, const RiceOrders& orders, ByteReader& in,
                   Code* row) {
    const auto apply = [&](std::size_t column, std::uint32_t difference) {
        row[column] = projection.columns[column].sum(row[column], unzigzag(difference));
    };
    BitReader bits(in);
    for (std::size_t index = 0; index < projection.moving.size(); ++index) {
        apply(projection.moving[index], bits.rice(static_cast<int>(orders[index])));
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

}  // namespace tactus::detail
