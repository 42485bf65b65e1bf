// The list and the string of bounded size.
#include <gtest/gtest.h>

#include <tactus/core/bounded.hpp>

namespace tactus::detail {
namespace {

TEST(List, RefusesAnElementWhenFull) {
    List<int, 2> list;
    EXPECT_TRUE(list.push_back(1));
    EXPECT_TRUE(list.push_back(2));
    EXPECT_FALSE(list.push_back(3));
    EXPECT_EQ(std::vector(list.begin(), list.end()), (std::vector{1, 2}));
}

TEST(List, ErasingKeepsTheOrderAndClearsTheFreedPlace) {
    List<int, 3> list{3, {1, 2, 3}};
    list.erase(0);
    list.erase(2);
    EXPECT_EQ(list.size(), 2U);
    EXPECT_EQ(list.items, (std::array{2, 3, 0}));
}

TEST(List, ComparesOnlyItsElements) {
    using Short = List<int, 2>;
    EXPECT_EQ((Short{1, {7, 8}}), (Short{1, {7, 9}}));
    EXPECT_NE((Short{1, {7, 8}}), (Short{2, {7, 8}}));
    EXPECT_NE((Short{1, {7, 8}}), (Short{1, {6, 8}}));
}

TEST(Text, IsCutBetweenTwoCharacters) {
    EXPECT_EQ(Text<4>("abcdef").view(), "abcd");
    EXPECT_EQ(Text<4>("a€b").view(), "a€");
    EXPECT_EQ(Text<4>("ab€").view(), "ab");
    EXPECT_EQ(Text<2>("€").view(), "");
}

}  // namespace
}  // namespace tactus::detail
