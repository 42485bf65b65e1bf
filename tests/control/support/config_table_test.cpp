#include <nlohmann/json.hpp>

#include <tactus/control/support/toml/table.hpp>

#include "control/failure.hpp"

namespace tactus::detail {
namespace {

ConfigTable parse(std::string_view text) {
    return ConfigTable::parse(text, "f.toml");
}

/// Reads a document with a key of every kind.
ConfigTable read_all(const ConfigTable& root) {
    const ConfigTable tick = root.table("tick");
    tick.integer("interval_ms", 50, 1, 1000);
    tick.number("load", 0.5, 0, 1);
    root.choice("game", {"arena", "realm"}, 0);
    root.boolean("record", false);
    root.text("title", "a \"b\"");
    root.numbers("rtt_ms", 1, 2, 0, 500);
    root.texts("layers");
    for (const ConfigTable& event : root.tables("event")) {
        event.require("at_s", "10");
        event.number("at_s", 0, 0, 60);
    }
    root.reject_unknown_keys();
    return root;
}

std::string error_in(std::string_view text) {
    return failure_of([&] { read_all(parse(text)); });
}

TEST(ConfigTable, AbsentKeysTakeTheirDefaults) {
    EXPECT_EQ(read_all(parse("")).effective_json().dump(),
              R"({"tick":{"interval_ms":50,"load":0.5},"game":"arena","record":false,)"
              R"("title":"a \"b\"","layers":[],"event":[]})");
}

TEST(ConfigTable, WholeAndRealNumbersStandForEachOtherExactly) {
    const ConfigTable root = parse("a = 50.0\nb = 2\nc = 9223372036854775807\nd = 9.3e18");
    EXPECT_EQ(root.integer("a", 0, 50, 50), 50);
    EXPECT_EQ(root.number("b", 0, 0, 2), 2.0);
    EXPECT_EQ(root.integer("c", 0, 0, INT64_MAX), INT64_MAX);
    EXPECT_THROW(root.integer("c", 0, 0, INT64_MAX - 1), InputError);
    EXPECT_THROW(root.integer("d", 0, 0, INT64_MAX), InputError);
}

TEST(ConfigTable, ALoneValueIsAListOfOne) {
    const ConfigTable root = parse("a = 1\nb = 'x'\n[c]\nd = true");
    EXPECT_EQ(root.numbers("a", 1, 2, 0, 9), std::vector{1.0});
    EXPECT_EQ(root.texts("b"), std::vector<std::string>{"x"});
    EXPECT_TRUE(root.tables("c").at(0).boolean("d", false));
}

TEST(ConfigTable, ABadValueGetsItsPlaceAndAFix) {
    EXPECT_EQ(error_in("[tick]\ninterval_ms = \"50\""),
              "f.toml:2: tick.interval_ms: expected a whole number, found the text \"50\"; remove "
              "the quotes");
    EXPECT_EQ(error_in("tick.interval_ms = 0"),
              "f.toml:1: tick.interval_ms: 0 is too small; use a whole number from 1 to 1000");
    const std::pair<const char*, const char*> mistakes[] = {
        {"tick.interval_ms = 50.5", "expected a whole number, found 50.5"},
        {"tick.load = nan", "found nan; use a number from 0 to 1"},
        {"tick.load = -inf", "found -inf"},
        {"tick.load = 2024-01-01", "found a date"},
        {"record = 'true'", "remove the quotes"},
        {"record = 1", "expected true or false"},
        {"title = 7", "put it in quotes"},
        {R"(title = "a\u0000")", "zero character"},
        {"game = 'Arena'", "did you mean \"arena\"?"},
        {R"(game = "\u001b[2J")", R"("\u001b[2J" is not a choice; use one of "arena", "realm")"},
        {"rtt_ms = [1, 2, 3]", "has 3 numbers; give from 1 to 2"},
        {"rtt_ms = []", "has 0 numbers"},
        {"rtt_ms = [1,\n900]", "f.toml:2: rtt_ms: 900 is too large"},
        {"layers = [['a']]", "expected text, found a list"},
        {"tick = 50", "under one [tick]"},
        {"event = [1]", "under [[event]]"},
    };
    for (const auto& [text, complaint] : mistakes) {
        EXPECT_TRUE(mentions(error_in(text), complaint));
    }
}

TEST(ConfigTable, AnUnknownKeyGetsTheLikeliestFix) {
    EXPECT_EQ(error_in("[tick]\nintervl_ms = 5"),
              "f.toml:2: tick.intervl_ms: unknown key; did you mean interval_ms?");
    EXPECT_TRUE(mentions(error_in("interval_ms = 5"), "it belongs under [tick]"));
    EXPECT_TRUE(mentions(error_in("interval = 5"), "did you mean interval_ms, under [tick]?"));
    EXPECT_TRUE(mentions(error_in("[tick]\ngame = 'arena'"), "at the top of the file"));
    EXPECT_TRUE(mentions(error_in("\n[tikc]"), "f.toml:2: tikc: unknown key; did you mean tick?"));
    EXPECT_TRUE(mentions(error_in("[[event]]\nat_s = 1\n[[event]]\nat_s = 2\nzzz = 3"),
                         "f.toml:5: event.zzz: unknown key; remove it, or use one of at_s"));
}

TEST(ConfigTable, LookingForAKeySuggestsItButDoesNotAcceptIt) {
    const ConfigTable root = parse("sead = 1");
    EXPECT_FALSE(root.has("seed"));
    EXPECT_TRUE(root.has("sead"));
    EXPECT_FALSE(root.is_table("sead"));
    EXPECT_TRUE(mentions(failure_of([&] { root.reject_unknown_keys(); }), "did you mean seed?"));
}

TEST(ConfigTable, AMissingKeyPointsAtItsTableOrAtANearMiss) {
    EXPECT_EQ(error_in("\n[[event]]"),
              "f.toml:2: event.at_s: is missing; add a line such as at_s = 10");
    EXPECT_TRUE(mentions(error_in("[[event]]\n\nat = 1"), "f.toml:3: event.at: "));
    EXPECT_EQ(failure_of([] { parse("").table("a").fail("b", "bad; mend it"); }),
              "f.toml:1: a.b: bad; mend it");
}

TEST(ConfigTable, KeysComeInFileOrder) {
    EXPECT_EQ(parse("z = 1\nm.x = 2\na = 3\n[k.j]\n[b]").keys(),
              (std::vector<std::string>{"z", "m", "a", "k", "b"}));
}

TEST(ConfigTable, HandlesOnOneTableShareWhatWasRead) {
    const ConfigTable root = parse("t = {a = 1, b = 2}\nl = [{a = 1, b = 2}]");
    for (const char* key : {"a", "b"}) {
        root.table("t").integer(key, 0, 0, 9);
        root.tables("l").at(0).integer(key, 0, 0, 9);
    }
    EXPECT_NO_THROW(root.reject_unknown_keys());
    EXPECT_EQ(root.effective_json().dump(), R"({"t":{"a":1,"b":2},"l":[{"a":1,"b":2}]})");
}

TEST(ConfigTable, AnUnderlayMergesTablesButNotLists) {
    ConfigTable root = parse("layers = ['a']\ntick.load = 1");
    root.underlay(ConfigTable::parse(
        "layers = ['b', 'c']\ngame = 'realm'\n[tick]\nload = 0\ninterval_ms = 25", "base.toml"));
    EXPECT_EQ(root.texts("layers"), std::vector<std::string>{"a"});
    EXPECT_EQ(root.choice("game", {"arena", "realm"}, 0), 1);
    EXPECT_EQ(root.table("tick").number("load", 0.5, 0, 1), 1);
    EXPECT_EQ(root.path_of("game"), "base.toml");
    EXPECT_EQ(root.path_of("layers"), "f.toml");
    EXPECT_TRUE(mentions(failure_of([&] { root.table("tick").integer("interval_ms", 50, 30, 99); }),
                         "base.toml:5: tick.interval_ms: 25 is too small"));
}

TEST(ConfigTable, TheEffectiveTomlReadsBackTheSame) {
    const ConfigTable first =
        read_all(parse("title = \"é\\n\\u007f\\\\\"\nrtt_ms = [1e-7, 200]\n[[event]]\nat_s = "
                       "0.1\n[[event]]\nat_s = 2"));
    EXPECT_EQ(read_all(parse(first.effective_toml())).effective_json(), first.effective_json());
}

TEST(ConfigTable, EffectiveValuesAreWrittenAsAPersonWould) {
    const ConfigTable root = read_all(parse("rtt_ms = [0.1, 200]\ntitle = \"é\\u009b\""));
    EXPECT_EQ(root.effective_json().at("rtt_ms").dump(), "[0.1,200]");
    EXPECT_TRUE(mentions(root.effective_toml(), "0.1,"));
    EXPECT_TRUE(mentions(root.effective_toml(), "title = \"é\\u009b\"\n"));
}

}  // namespace
}  // namespace tactus::detail
