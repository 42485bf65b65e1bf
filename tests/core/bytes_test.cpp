// Reading and writing bytes, and what happens at the end of the buffer.
#include <gtest/gtest.h>

#include "core/hex.hpp"

namespace tactus::detail {
namespace {

TEST(Bytes, IntegersAreLittleEndianAndReadBack) {
    const ByteVector bytes = written_by([](ByteWriter& out) {
        out.u8(0x101);
        out.u16(0x0302);
        out.u24(0x060504);
        out.u32(0x0a090807);
        out.u64(0x1211100f0e0d0c0b);
        out.sized_bytes(bytes_of("hi"));
    });
    EXPECT_EQ(to_hex(bytes), "0102030405060708090a0b0c0d0e0f101112026869");

    ByteReader in(bytes);
    EXPECT_EQ(in.u8(), 1);
    EXPECT_EQ(in.u16(), 0x0302);
    EXPECT_EQ(in.u24(), 0x060504U);
    EXPECT_EQ(in.u32(), 0x0a090807U);
    EXPECT_EQ(in.u64(), 0x1211100f0e0d0c0bU);
    EXPECT_FALSE(in.finished());
    EXPECT_EQ(text_of(in.sized_bytes()), "hi");
    EXPECT_TRUE(in.finished());
}

TEST(Bytes, AVarintTakesAByteForEachSevenBits) {
    using Case = std::pair<std::uint32_t, const char*>;
    for (const Case& each : {Case{0, "00"}, Case{127, "7f"}, Case{128, "8001"},
                             Case{16384, "808001"}, Case{UINT32_MAX, "ffffffff0f"}}) {
        const ByteVector bytes = written_by([&](ByteWriter& out) { out.varint(each.first); });
        EXPECT_EQ(to_hex(bytes), each.second);
        EXPECT_EQ(ByteReader(bytes).varint(), each.first);
    }
}

TEST(Bytes, AVarintThatIsCutShortOrOver32BitsFails) {
    for (const char* hex : {"", "80", "808080808000", "8180808010"}) {
        const ByteVector bytes = from_hex(hex);
        ByteReader in(bytes);
        in.varint();
        EXPECT_FALSE(in.ok()) << hex;
    }
}

TEST(Bytes, AWriterThatOverrunsWritesNothingMore) {
    std::array<std::uint8_t, 3> buffer{};
    ByteWriter out(buffer);
    out.u16(0x0201);
    out.u16(0xffff);
    out.u8(0xff);
    EXPECT_FALSE(out.ok());
    EXPECT_EQ(to_hex(buffer), "010200");
}

TEST(Bytes, AReaderThatOverrunsGivesZerosFromThenOn) {
    const ByteVector bytes{1, 2, 3};
    ByteReader in(bytes);
    EXPECT_EQ(in.u32(), 0U);
    EXPECT_EQ(in.u8(), 0);
    EXPECT_FALSE(in.ok());
}

TEST(Bytes, ALengthBeyondTheEndFails) {
    const ByteVector bytes = from_hex("ffffffff0f01");
    ByteReader in(bytes);
    EXPECT_TRUE(in.sized_bytes().empty());
    EXPECT_FALSE(in.ok());
}

TEST(Bytes, LowBitsExpandToTheNearestNumberOnEitherSide) {
    for (const int bits : {8, 16, 24}) {
        const std::int64_t half = std::int64_t{1} << (bits - 1);
        for (const std::uint64_t near : {half, 2 * half - 1, 2 * half, half << 30}) {
            for (const std::int64_t offset :
                 std::array<std::int64_t, 5>{-half, -1, 0, 1, half - 1}) {
                const std::uint64_t number = near + offset;
                EXPECT_EQ(expand_low_bits(number % (2 * half), bits, near), number);
            }
        }
    }
}

}  // namespace
}  // namespace tactus::detail
