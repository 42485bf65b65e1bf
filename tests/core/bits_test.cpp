// Bit streams and their variable-length codes.
#include <gtest/gtest.h>

#include <tactus/core/bits.hpp>

#include "core/hex.hpp"

namespace tactus::detail {
namespace {

/// Each power of two with its neighbours, which is where a code changes its length.
std::vector<std::uint32_t> edge_values() {
    std::vector<std::uint32_t> values{UINT32_MAX};
    for (int bit = 0; bit < 32; ++bit) {
        values.insert(values.end(), {(1U << bit) - 1, 1U << bit, (1U << bit) + 1});
    }
    return values;
}

TEST(Bits, EveryCodeReadsBackAtEveryAlignment) {
    for (const std::uint32_t value : edge_values()) {
        for (int lead = 0; lead <= 32; ++lead) {
            const int order = lead % 16;
            const ByteVector bytes = written_by([&](ByteWriter& out) {
                BitWriter bits(out);
                bits.bits(low_mask(lead), lead);
                bits.put(gamma_code(value >> 4));
                bits.put(length_code(value));
                bits.put(rice_code(value, order));
                bits.align();
            });
            ByteReader in(bytes);
            BitReader bits(in);
            ASSERT_EQ(bits.bits(lead), low_mask(lead));
            ASSERT_EQ(bits.gamma(), value >> 4);
            ASSERT_EQ(bits.with_length(), value);
            ASSERT_EQ(bits.rice(order), value);
            bits.align();
            ASSERT_TRUE(in.finished());
        }
    }
}

TEST(Bits, CodesHaveThePinnedBits) {
    const auto hex_of = [](auto write) {
        return to_hex(written_by([&](ByteWriter& out) {
            BitWriter bits(out);
            write(bits);
            bits.align();
        }));
    };
    EXPECT_EQ(hex_of([](BitWriter& bits) { bits.put(gamma_code(0)); }), "01");
    EXPECT_EQ(hex_of([](BitWriter& bits) { bits.put(gamma_code(5)); }), "18");
    EXPECT_EQ(hex_of([](BitWriter& bits) { bits.put(length_code(5)); }), "1c");
    EXPECT_EQ(hex_of([](BitWriter& bits) { bits.put(rice_code(11, 2)); }), "1c");
    EXPECT_EQ(hex_of([](BitWriter& bits) { bits.put(rice_code(9, 0)); }), "0023");
}

TEST(Bits, ReadingPastTheEndGivesZerosAndFails) {
    const ByteVector bytes{0xff};
    ByteReader in(bytes);
    BitReader bits(in);
    EXPECT_EQ(bits.bits(9), 0xffU);
    bits.align();
    EXPECT_FALSE(in.ok());
}

TEST(Bits, ALengthOver32BitsFails) {
    const ByteVector bytes = from_hex("0000000002ffffffffffffffff");
    ByteReader in(bytes);
    BitReader bits(in);
    EXPECT_EQ(bits.gamma(), 0U);
    bits.align();
    EXPECT_FALSE(in.ok());
}

TEST(Bits, ZigzagGivesSmallDifferencesSmallCodes) {
    EXPECT_EQ(zigzag(-1), 1U);
    EXPECT_EQ(zigzag(1), 2U);
    EXPECT_EQ(zigzag(INT32_MIN), UINT32_MAX);
    for (const std::uint32_t code : edge_values()) {
        EXPECT_EQ(zigzag(unzigzag(code)), code);
    }
}

TEST(Bits, SetBitsComeLowestFirst) {
    std::vector<int> indices;
    for (const int index : SetBits{bit_at(63) | bit_at(5) | 1}) {
        indices.push_back(index);
    }
    EXPECT_EQ(indices, (std::vector{0, 5, 63}));
}

}  // namespace
}  // namespace tactus::detail
