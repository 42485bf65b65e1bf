#include <numeric>

#include <gtest/gtest.h>

#include <tactus/core/random.hpp>
#include <tactus/core/spill_buffer.hpp>

namespace tactus::detail {
namespace {

TEST(SpillBuffer, LeavesTheSpillAloneWhileItHoldsLittle) {
    std::vector<std::uint8_t> spill(64, 0xee);
    SpillBuffer buffer(8, spill);
    for (int round = 0; round < 20; ++round) {
        buffer.append(bytes_of("abcdefgh"));
        buffer.drop_front(8);
    }
    EXPECT_EQ(buffer.capacity(), 64U);
    EXPECT_EQ(std::ranges::count(spill, 0xee), 64);
}

TEST(SpillBuffer, KeepsItsBytesInOrderAsTheyMoveToAndFro) {
    std::vector<std::uint8_t> spill(40);
    SpillBuffer buffer(16, spill);
    std::vector<std::uint8_t> expected;
    Random random{1};
    for (int round = 0; round < 1000; ++round) {
        std::vector<std::uint8_t> more(random.below(buffer.room() + 1));
        std::iota(more.begin(), more.end(), static_cast<std::uint8_t>(round));
        buffer.append(more);
        expected.insert(expected.end(), more.begin(), more.end());
        const int dropped = random.below(buffer.size() + 1);
        buffer.drop_front(dropped);
        expected.erase(expected.begin(), expected.begin() + dropped);
        ASSERT_TRUE(std::ranges::equal(buffer.bytes(), expected));
    }
}

}  // namespace
}  // namespace tactus::detail
