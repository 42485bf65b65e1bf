// One struct's fields, from one build to the next.
#include <gtest/gtest.h>

#include <tactus/sim/schema/field_migration.hpp>
#include <tactus/sim/schema/fields.hpp>

namespace tactus::detail::carried {
namespace {

using Lines = std::vector<std::string>;

/// With no range unless `Max` is above `Min`.
template <class T, int Min = 0, int Max = 0>
struct One {
    T value{};

    static void describe(Fields<One>& fields) {
        FieldOptions options = fields.add("value", &One::value);
        if (Min < Max) {
            options.range(Min, Max);
        }
    }
};

template <class To>
struct Carried {
    To after{};
    Lines notes;
    std::string problem;
};

template <class To, class From>
Carried<To> carry(const From& before, const Lines& drops = {}) {
    const Layout from = layout_of<From>("box");
    const Layout to = layout_of<To>("box");
    Packed packed;
    for (const LeafField& leaf : from.leaves) {
        const auto* at = reinterpret_cast<const std::uint8_t*>(&before) + leaf.offset;
        packed.insert(packed.end(), at, at + bytes_in(leaf.scalar));
    }
    const SavedLayout saved_from = SavedLayout::of(from);
    const SavedLayout saved_to = SavedLayout::of(to);
    MigrationReport report(drops);
    FieldMigration migration(saved_from, saved_to, "box", report);
    packed = migration.convert(packed, [](EntityId id) { return id; });
    migration.report_losses();

    Carried<To> result{.notes = report.notes(),
                       .problem = report.problem().value_or(Problem{}).text};
    ByteReader in(packed);
    for (const LeafField& leaf : to.leaves) {
        std::ranges::copy(in.bytes(bytes_in(leaf.scalar)),
                          reinterpret_cast<std::uint8_t*>(&result.after) + leaf.offset);
    }
    return result;
}

template <class To, class From>
To kept(From value) {
    const auto result = carry<One<To>>(One<From>{value});
    EXPECT_EQ(result.problem, "");
    return result.after.value;
}

/// Expects a refusal with that cause, and gives the value that a drop leaves.
template <class To, class From>
auto dropped(const From& before, const std::string& cause) {
    const std::string problem = carry<To>(before).problem;
    EXPECT_NE(problem.find(cause), std::string::npos) << problem;
    EXPECT_NE(problem.find("add \"box.value\" to the game's migration_drops"), std::string::npos);
    const auto result = carry<To>(before, {"box.value"});
    EXPECT_EQ(result.problem, "");
    return result.after.value;
}

TEST(FieldMigration, NumbersWiden) {
    EXPECT_EQ(kept<int>(std::int8_t{-128}), -128);
    EXPECT_EQ(kept<std::int64_t>(INT32_MIN), INT32_MIN);
    EXPECT_EQ(kept<std::int64_t>(UINT32_MAX), UINT32_MAX);
    EXPECT_EQ(kept<std::uint64_t>(INT64_MAX), std::uint64_t{INT64_MAX});
    EXPECT_EQ(kept<Fixed>(-32768), Fixed{-32768});
    EXPECT_EQ(kept<float>(1 << 24), 0x1p24F);
    EXPECT_EQ(kept<float>(Fixed{1.5}), 1.5F);
    EXPECT_EQ(kept<Fixed>(Angle::degrees(-90)), Fixed{-90});
    EXPECT_EQ(kept<int>(true), 1);
}

TEST(FieldMigration, NumbersNarrowWhereTheyFit) {
    EXPECT_EQ(kept<std::int8_t>(std::int64_t{-128}), -128);
    EXPECT_EQ(kept<int>(Fixed{7}), 7);
    EXPECT_EQ((carry<One<int, 0, 9>>(One<int, 0, 99>{9}).problem), "");
}

TEST(FieldMigration, ANumberThatWouldChangeIsRefusedUnlessDropped) {
    EXPECT_EQ(dropped<One<std::int8_t>>(One<int>{300}, "300 would become 127"), 127);
    EXPECT_EQ(dropped<One<std::uint64_t>>(One<int>{-1}, "-1 would become 0"), 0U);
    EXPECT_EQ(dropped<One<std::int64_t>>(One<std::uint64_t>{1ULL << 63}, "9223372036854775808"),
              INT64_MAX);
    EXPECT_EQ(dropped<One<float>>(One<int>{(1 << 24) + 1}, "16777217 would become"), 0x1p24F);
    EXPECT_EQ(dropped<One<int>>(One<Fixed>{2.75}, "2.75 would become 3"), 3);
    EXPECT_EQ(dropped<One<int>>(One<float>{NAN}, "nan would become 0"), 0);
    EXPECT_GT(dropped<One<Fixed>>(One<int>{40000}, "40000 would become"), Fixed{32767});
    EXPECT_EQ((dropped<One<int, 0, 9>>(One<int, 0, 99>{10}, "10 would become 9")), 9);
    EXPECT_EQ(dropped<One<Text<4>>>(One<int>{1}, "cannot go from int32 to text").view(), "");
}

TEST(FieldMigration, AValueThatTheServerKeptOutsideItsRangeStaysUnlessTheRangeNarrows) {
    const auto result = carry<One<int, 0, 200>>(One<int, 0, 99>{500});
    EXPECT_EQ(result.after.value, 500);
    EXPECT_EQ(result.notes, Lines{"box.value: its range is 0 to 200, and was 0 to 99"});
}

TEST(FieldMigration, ListsTextsAndArraysGrow) {
    EXPECT_EQ((kept<List<int, 4>>(List<std::int8_t, 2>{2, {5, -6}})), (List<int, 4>{2, {5, -6}}));
    EXPECT_EQ(kept<Text<9>>(Text<3>("abc")).view(), "abc");
    EXPECT_EQ((kept<std::array<int, 3>>(std::array{1, 2})), (std::array{1, 2, 0}));
    EXPECT_EQ((kept<List<int, 3>>(std::array{1, 2})), (List<int, 3>{2, {1, 2}}));
}

TEST(FieldMigration, TheyShrinkOnlyWhereNothingIsCutOff) {
    EXPECT_EQ((kept<List<int, 1>>(List<int, 3>{1, {5, 6, 7}})), (List<int, 1>{1, {5}}));
    EXPECT_EQ((kept<std::array<int, 1>>(std::array{1, 0})), std::array{1});
    EXPECT_EQ((dropped<One<List<int, 1>>>(One<List<int, 3>>{{2, {5, 0}}}, "a length of 2")),
              (List<int, 1>{1, {5}}));
    EXPECT_EQ((dropped<One<std::array<int, 1>>>(One<std::array<int, 2>>{{1, 2}}, "a length of 2")),
              std::array{1});
    EXPECT_EQ(dropped<One<Text<2>>>(One<Text<8>>{"aé"}, "a length of 3").view(), "a");
}

struct OldItem {
    int a = 0;
    int b = 0;
    int wear = 3;

    static void describe(Fields<OldItem>& fields) {
        fields.add("a", &OldItem::a);
        fields.add("b", &OldItem::b);
        fields.add("wear", &OldItem::wear);
    }
};

struct NewItem {
    int c = 0;
    int b = 0;
    int a = 9;

    static void describe(Fields<NewItem>& fields) {
        fields.add("c", &NewItem::c).was("b");
        fields.add("b", &NewItem::b).was("a");
        fields.add("a", &NewItem::a);
    }

    friend bool operator==(const NewItem&, const NewItem&) = default;
};

TEST(FieldMigration, StructsInAListAreMatchedByNameAndFormerName) {
    const auto result = carry<One<List<NewItem, 2>>>(One<List<OldItem, 2>>{{1, {OldItem{1, 2}}}});
    EXPECT_EQ(result.after.value[0], (NewItem{2, 1, 9}));
    EXPECT_EQ(result.notes, (Lines{"box.value.c: renamed from b", "box.value.b: renamed from a",
                                   "box.value.a: added, with its default",
                                   "box.value: its fields are in a new order",
                                   "box.value.wear: removed; it held only its default"}));
}

TEST(FieldMigration, ARenameThatStaysDeclaredIsNotAppliedTwice) {
    EXPECT_EQ(kept<NewItem>(NewItem{1, 2, 3}), (NewItem{1, 2, 3}));
}

TEST(FieldMigration, ARemovedFieldThatHeldSomethingIsRefusedWithWhatToDeclare) {
    EXPECT_EQ(carry<NewItem>(OldItem{.wear = 0}).problem,
              "the world cannot be migrated to this build and map: (1) box.wear: removed, with 1 "
              "value other than its default; declare .was(\"wear\") on the field that it became, "
              "or add \"box.wear\" to the game's migration_drops.");
    EXPECT_EQ(carry<NewItem>(OldItem{.wear = 0}, {"box.wear"}).problem, "");
    EXPECT_NE(carry<NewItem>(OldItem{.wear = 0}, {"box"}).problem, "");
}

}  // namespace
}  // namespace tactus::detail::carried
