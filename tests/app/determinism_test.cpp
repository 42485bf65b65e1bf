// `simulate --check-determinism`, on a game that has the commonest fault.
#include <gtest/gtest.h>

#include <tactus/app/simulator/simulator.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/game.hpp>

#include "control/failure.hpp"
#include "support/work_folder.hpp"

namespace tactus::forgetful {

using namespace detail;

struct Input {
    bool waves = false;
    static void describe(Fields<Input>& fields) { fields.add("waves", &Input::waves); }
};

struct Purse {
    static constexpr EntityKind kind{.name = "purse", .per_seat = 1};
    int steps = 0;
    int coins = 0;

    static void describe(Fields<Purse>& fields) {
        fields.add("steps", &Purse::steps);
        fields.add("coins", &Purse::coins);
    }
};

struct Game {
    static constexpr std::string_view name = "forgetful";
    static constexpr int version = 1;
    using Input = forgetful::Input;
    using Entities = Types<Purse>;

    static void join(const Referee<Game>& referee, Seat seat, const PlayerInfo&) {
        referee.spawn_avatar(seat, Purse{});
    }

    static void simulate(const Play<Game>&) {}

    static void decide(const Referee<Game>& referee) {
        static int minted = 0;  // Outside the world.
        for (const Entity<Purse> purse : referee.each<Purse>()) {
            ++purse->steps;
            purse->coins = referee.now() >= Step{150} ? ++minted : 0;
        }
    }
};

TEST(DeterminismCheck, NamesTheFirstStepAndFieldThatStateOutsideTheWorldReaches) {
    const WorkFolder folder;
    folder.write("mint.toml", "game = 'forgetful'\nmax_players = 2");
    const std::array games{&game_type<Game>()};
    const auto finding_after = [&](const std::string& seconds) {
        const ConfigTable file =
            ConfigTable::parse("map = 'mint'\nplayers = 1\nseconds = " + seconds, "test.toml");
        const Figures report = simulate(read_scenario(file, MapCatalog(folder.path(), games)),
                                        {.checks_determinism = true});
        EXPECT_GT(report.number("steps_checked"), 100);
        return std::get<Figures::Texts>(*report.find("nondeterminism"));
    };
    EXPECT_EQ(finding_after("2"), Figures::Texts{});
    EXPECT_EQ(finding_after("4"),
              Figures::Texts{"step 150: purse 0 (of seat 0), coins: 1 against 2"});
}

}  // namespace tactus::forgetful
