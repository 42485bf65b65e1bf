// How a game's hooks are found. refused_hooks has the mistakes that do not compile.
#include <gtest/gtest.h>

#include <tactus/game.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail::hooked {
namespace {

using Names = std::vector<std::string_view>;

struct Idle {};

struct Tally {
    static constexpr EntityKind kind{.name = "tally", .capacity = 1};
    int decided = 0;

    static void describe(Fields<Tally>& fields) {
        fields.add("decided", &Tally::decided).rewound();
    }
    void hitboxes(auto& out) const { out.add_sphere({}, 1); }
};

struct Offer {
    static constexpr EntityKind kind{.name = "offer", .capacity = 1};
    int price = 0;

    static void describe(Fields<Offer>& fields) {
        fields.add("price", &Offer::price).writable(Conflict::server_decides);
    }
};

struct Least {
    static constexpr std::string_view name = "least";
    static constexpr int version = 1;
    using Input = Idle;
    using Entities = Types<Tally>;

    static void join(const auto&, Seat, const PlayerInfo&) {}
    static void simulate(const auto&) {}
};

struct Generic final : Least {
    static void start(const auto& referee) { referee.spawn(Tally{}); }
    static void decide(const auto& referee) { referee.template only<Tally>()->decided += 1; }
};

struct Overloaded : Least {
    static void start(const Referee<Overloaded>& referee) { referee.spawn(Tally{}); }
    static void decide(const Referee<Overloaded>& referee) { decide(*referee.only<Tally>()); }
    static void decide(Tally& tally) { tally.decided += 1; }
};

template <class Game>
int decisions_in_one_step() {
    const auto map = *Map::compile(game_type<Game>(), MapSource(game_type<Game>()));
    Simulation simulation(*map, {});
    StepInput input(*map);
    input.begin({1});
    StepOutput unused;
    simulation.advance(input, unused);
    return (*WorldReader<Game>(simulation.world()).template all<Tally>())->decided;
}

TEST(Hooks, ATemplateOrAnOverloadedHookRuns) {
    EXPECT_EQ(decisions_in_one_step<Generic>(), 1);
    EXPECT_EQ(decisions_in_one_step<Overloaded>(), 1);
    EXPECT_TRUE(game_type<Least>().kinds[0].has_hitboxes());
}

TEST(Hooks, ThoseThatWereFoundAreListed) {
    EXPECT_EQ(game_type<Least>().hooks, (Names{"join", "simulate"}));
    EXPECT_EQ(game_type<Generic>().hooks, (Names{"start", "join", "simulate", "decide"}));
    EXPECT_TRUE(game_type<Generic>().warnings().empty());
}

struct Needless : Least {
    static bool can_see(const auto&, Seat, EntityId) { return false; }
    static bool may_edit(const auto&, Seat, EntityId) { return true; }
    static void settle(const auto&, Seat, Entity<Tally>, const Tally&) {}
};

struct Unsettled : Least {
    using Entities = Types<Offer>;
    static bool may_edit(const auto&, Seat, EntityId) { return true; }
};

TEST(Hooks, OneThatNothingCanSetOffGetsAWarning) {
    const std::vector<std::string> warnings = game_type<Needless>().warnings();
    ASSERT_EQ(warnings.size(), 3u);
    EXPECT_TRUE(warnings[0].starts_with("can_see() never runs"));
    EXPECT_TRUE(warnings[1].starts_with("may_edit() never runs"));
    EXPECT_TRUE(warnings[2].starts_with("settle() never runs"));
    EXPECT_TRUE(game_type<Unsettled>().warnings().at(0).ends_with("has no settle()"));
}

struct HalfSettled : Needless {
    using Entities = Types<Tally, Offer>;
    using Needless::settle;
    static void settle(const auto&, Entity<Offer>, const Offer&) {}
};

TEST(HooksDeathTest, ASettleThatDoesNotFitOneKindStopsTheProgram) {
    EXPECT_DEATH(game_type<HalfSettled>(), "offer.*settle\\(\\) does not take it");
}

}  // namespace
}  // namespace tactus::detail::hooked
