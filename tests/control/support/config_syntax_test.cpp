#include <vector>

#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/table.hpp>
#include <tactus/core/random.hpp>

#include "control/failure.hpp"

namespace tactus::detail {
namespace {

std::string syntax_error(std::string_view text) {
    return failure_of([&] { ConfigTable::parse(text, "f.toml"); });
}

std::string repeated(std::string_view piece, int count) {
    std::string text;
    for (int index = 0; index < count; ++index) {
        text += piece;
    }
    return text;
}

TEST(ConfigSyntax, CommonSlipsGetTheLineTheKeyAndAFix) {
    const std::pair<std::string, std::string> slips[] = {
        {"arena # the game", "put text in quotes: \"arena\""},
        {"fast", "put text in quotes: \"fast\""},
        {"127.0.0.1:80", "put text in quotes: \"127.0.0.1:80\""},
        {"./level.tmx", "put text in quotes"},
        {"“arena”", "straight quotes"},
        {"\"arena”", "straight quote"},
        {"0,5", "decimal point"},
        {".5", "a digit on each side"},
        {"50ms", "without its unit"},
        {"5%", "0.05"},
        {"5;", "end the line"},
        {"99999999999999999999", "at most 18 digits"},
        {R"("C:\new\tiles")", "'single quotes'"},
        {R"("maps\level.tmx")", "'single quotes'"},
        {R"("maps\Users")", "'single quotes'"},
        {R"("maps\")", "'single quotes'"},
        {"True", "write true"},
        {"no", "write false"},
        {"", "give a value"},
        {"\u00a05", "U+00A0"},
        {"[a, b]", "write a list"},
        {"[1, }", "brackets do not match"},
        {"[1, 2", "write a list"},
        {"'''never closed\n\n", "never closed"},
        {"é", "U+00E9"},
    };
    for (const auto& [value, fix] : slips) {
        const std::string message = syntax_error("# map\n[tick]\nrate = " + value + "\n");
        EXPECT_TRUE(mentions(message, "f.toml:3: tick.rate: "));
        EXPECT_TRUE(mentions(message, fix));
    }
}

TEST(ConfigSyntax, RepeatsAreCalledThat) {
    EXPECT_EQ(syntax_error("a = 1\na = 2\nb = 3"),
              "f.toml:2: a: is given twice; remove one of the two");
    EXPECT_TRUE(mentions(syntax_error("[t]\n[t]\na = 1"), "f.toml:2: t: is given twice"));
}

TEST(ConfigSyntax, LinesOfOtherFormatsAreShownTheRightForm) {
    for (const char* line : {"game: arena", "// note", "max players = 4", "[tick", "{\"a\": 1}"}) {
        EXPECT_TRUE(mentions(syntax_error(line), "f.toml:1: "));
        EXPECT_TRUE(mentions(syntax_error(line), "key = value"));
    }
    EXPECT_TRUE(mentions(syntax_error("[=]"), "does not start with a name"));
}

TEST(ConfigSyntax, AnUnclosedListPointsBackToItsStart) {
    EXPECT_TRUE(mentions(syntax_error("a = [1,\n2\nb = 3"), "starts on line 1"));
}

TEST(ConfigSyntax, CommentsMayBeInALegacyEncodingButValuesMayNot) {
    EXPECT_EQ(ConfigTable::parse("# \x93x\x94\na = '#' # caf\xe9\nb = 1", "f").text("a", ""), "#");
    EXPECT_TRUE(mentions(syntax_error("\na = 'caf\xe9'"), "f.toml:2: "));
    EXPECT_TRUE(mentions(syntax_error("\na = 'caf\xe9'"), "save the file as UTF-8"));
}

TEST(ConfigSyntax, CommentsMayHoldAnyCharacter) {
    const std::string comment = "# \f\x1b it's " + repeated(".", 40);
    EXPECT_EQ(ConfigTable::parse(comment + "\na = '#' " + comment, "f").text("a", ""), "#");
}

TEST(ConfigSyntax, StringsHideBracketsDotsAndQuotes) {
    const std::string noise = repeated("[{.#", 20);
    const auto root = ConfigTable::parse("a = \"\\\"" + noise + "\\\\\"\nb = '''\n" + noise +
                                             "'''''\nc = \"\"\"é\\\n  éЖ\"\"\"\nd = 'C:\\new\\'",
                                         "f");
    EXPECT_EQ(root.text("a", ""), "\"" + noise + "\\");
    EXPECT_EQ(root.text("b", ""), noise + "''");
    EXPECT_EQ(root.text("c", ""), "ééЖ");
    EXPECT_EQ(root.text("d", ""), "C:\\new\\");
}

TEST(ConfigSyntax, NestingOfEveryKindStopsAtSixteen) {
    for (const int depth : {16, 17, 100'000}) {
        for (const std::string& text : {
                 "a = " + repeated("[", depth) + repeated("]", depth),
                 "a = " + repeated("{a=", depth) + "1" + repeated("}", depth),
                 repeated("a.", depth) + "a = 1",
                 repeated("'=,#'.", depth) + "a = 1",
                 "b = '''\n''''\n" + repeated("\"\\\"\".", depth) + "a = 1",
                 "a = [\n{" + repeated("a.", depth - 2) + "a = 1}]",
                 "[[a]]\n[[" + repeated("a.", depth - 1) + "a]]",
                 "[" + repeated("a.", depth - 1) + "a]",
                 "[a.a]\na.a = {b = 1.5, " + repeated("a.", depth - 4) + "a = 1}",
             }) {
            EXPECT_TRUE(mentions(syntax_error(text), depth == 16 ? "(no error)" : "16 deep"));
        }
    }
}

TEST(ConfigSyntax, LongFlatListsAreNotNesting) {
    EXPECT_EQ(syntax_error("a = [" + repeated("[1.5], {b.c = 2.5}, ", 50) + "]"), "(no error)");
}

TEST(ConfigSyntax, TextOverOneMebibyteIsRefused) {
    EXPECT_TRUE(mentions(syntax_error(std::string(max_config_bytes + 1, ' ')), "larger than"));
}

TEST(ConfigSyntax, AnyJumbleParsesOrGetsOnePrintableLine) {
    const std::vector<std::string_view> pieces{
        "a",  "b = ", "c=", "\n", "\n", " ",      "[",   "]",    "{",          "}",     "=",
        ",",  ".",    "\"", "'",  "\\", "\"\"\"", "'''", "#",    "1",          "0x",    "-",
        "+",  "e",    "_",  ":",  "T",  "true",   "inf", "\x1b", "2024-01-01", "10:20", "é",
        "\t", "\xff", "Ж",  "\r", "Z",  "\u3001", "u",   "0",    "10:20:30"};
    Random random{1};
    for (int round = 0; round < 20'000; ++round) {
        std::string text = round % 2 == 0 ? "k = " : "";
        for (int count = random.between(1, 10); count > 0; --count) {
            text += pieces[random.below(pieces.size())];
        }
        const std::string message = syntax_error(text);
        ASSERT_EQ(message, printable(message));
    }
}

}  // namespace
}  // namespace tactus::detail
