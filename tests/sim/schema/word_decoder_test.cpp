// The short cuts for small messages and common codes, against the general ways.
#include <random>

#include <gtest/gtest.h>

#include <tactus/sim/replication/snapshot/record.hpp>

#include "sim/sampler.hpp"

namespace tactus::detail {
namespace {

struct Stick {
    Fixed lean;
    Fixed rounded;
    Angle pitch;
    std::int8_t gear = 0;
    std::uint8_t constant = 7;
    bool fire = false;
    int count = 0;

    static void describe(Fields<Stick>& fields) {
        fields.add("lean", &Stick::lean).range(-1, 1).precision(0.125);
        fields.add("rounded", &Stick::rounded).range(-0.3, 0.7).precision(0.25);
        fields.add("pitch", &Stick::pitch).range(-89, 89);
        fields.add("constant", &Stick::constant).range(7, 7);
        fields.add("gear", &Stick::gear).range(-1, 5);
        fields.add("fire", &Stick::fire);
        fields.add("count", &Stick::count).range(0, 3'000'000);
    }
};

TEST(WordDecoder, AcceptsAndWritesWhatEachColumnWould) {
    Layout layout{.name = "stick"};
    Fields<Stick> fields(layout);
    Stick::describe(fields);
    std::vector<Column> columns;
    WordDecoder decoder;
    for (const LeafField& leaf : layout.leaves) {
        decoder.add(columns.emplace_back(leaf, 0, Precision::declared), leaf);
    }
    std::mt19937_64 random(1);
    int accepted = 0;
    for (int trial = 0; trial < 20'000; ++trial) {
        const std::uint64_t word = random();
        std::array<std::uint8_t, sizeof(Stick)> expected{};
        std::array<std::uint8_t, sizeof(Stick)> decoded{};
        bool is_valid = true;
        std::uint64_t rest = word;
        for (const Column& column : columns) {
            const auto code =
                static_cast<Code>(column.lowest_code() + (rest & low_mask(column.code_bits())));
            rest >>= column.code_bits();
            is_valid = is_valid && column.accepts(code);
            column.write(expected.data(), code);
        }
        ASSERT_EQ(decoder.decode(word, decoded.data()), is_valid);
        ASSERT_TRUE(!is_valid || decoded == expected);
        accepted += is_valid ? 1 : 0;
    }
    EXPECT_GT(accepted, 1000);
    EXPECT_LT(accepted, 19'000);
}

TEST(LengthCode, TheTableGivesTheSameBits) {
    for (int length = 0; length <= 32; ++length) {
        for (const std::uint64_t value :
             {low_mask(length), low_mask(length) / 2 + 1, low_mask(length) & 0xa5a5a5a5}) {
            EXPECT_EQ(quick_length_code(value).bits, length_code(value).bits);
            EXPECT_EQ(quick_length_code(value).count, length_code(value).count);
        }
    }
}

}  // namespace
}  // namespace tactus::detail
