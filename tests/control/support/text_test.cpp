#include <vector>

#include <gtest/gtest.h>

#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

TEST(Text, PrintableEscapesControlsAndBadBytesOnly) {
    EXPECT_EQ(printable("café 🎮 \\"), "café 🎮 \\");
    EXPECT_EQ(printable("a\n\x1b[0m\x7f\u009b"), "a\\n\\u001b[0m\\u007f\\u009b");
    EXPECT_EQ(printable("\xff\xc0\x80\xed\xa0\x80\xe2\x82"),
              "\\xff\\xc0\\x80\\xed\\xa0\\x80\\xe2\\x82");
}

TEST(Text, ABadByteDoesNotTakeItsNeighboursWithIt) {
    EXPECT_EQ(valid_utf8("\xe9-é\xa0\x90"), "\uFFFD-é\uFFFD\uFFFD");
    EXPECT_EQ(string_literal("\xe9\"é\x7f\n"), "\"\uFFFD\\\"é\\u007f\\n\"");
}

TEST(Text, AnExcerptEndsBetweenCharacters) {
    EXPECT_EQ(excerpt(std::string(79, 'a') + "éé"), std::string(79, 'a') + "é...");
}

TEST(Text, NearestFindsSlipsAndMissingWords) {
    const std::vector<std::string> keys{"min_ms", "max_ms", "max_players", "rtt_ms", "do"};
    EXPECT_EQ(nearest("mni_ms", keys), "min_ms");
    EXPECT_EQ(nearest("MAX-MS", keys), "max_ms");
    EXPECT_EQ(nearest("maxPlayers", keys), "max_players");
    EXPECT_EQ(nearest("players", keys), "max_players");
    EXPECT_EQ(nearest("rtt", keys), "rtt_ms");
    EXPECT_EQ(nearest("od", keys), "do");
    EXPECT_EQ(nearest("colour", keys), std::nullopt);
    EXPECT_EQ(nearest("", keys), std::nullopt);
}

}  // namespace
}  // namespace tactus::detail
