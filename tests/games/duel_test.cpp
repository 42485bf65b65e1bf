// duel's rules, with two players whom the test steers.
#include <gtest/gtest.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/client/game_client.hpp>

#include "support/bundled_maps.hpp"

namespace tactus::duel {

using namespace detail;

namespace {

class Dojo : public testing::Test {
protected:
    Dojo() {
        for (int index = 0; index < 2; ++index) {
            rig.join({.round_trip = 40ms}).control = [](Client&) {};
        }
        rig.run_for(3s);
    }

    void hold(int player, const Input& input, Duration wait) {
        rig.player(player).client().set_input(&input);
        rig.run_for(wait);
    }

    void close_in() {
        hold(0, {.walk = 1}, 950ms);
        hold(0, {}, 200ms);
    }

    WorldReader<Duel> world() { return WorldReader<Duel>(rig.match().world()); }
    const Fighter& fighter(int seat) {
        return *world().find<Fighter>(rig.match().world().seat(seat_at(seat)).avatar);
    }

    Rig rig{bundled_map("duel", "[rules]\nmax_health = 20"), 1, {}, false};
};

TEST_F(Dojo, APunchLandsOnlyWithinReachAndAGuardTakesMostOfIt) {
    hold(0, {.punch = true}, 500ms);
    EXPECT_EQ(fighter(1).health, 20);
    close_in();
    hold(1, {.guard = true}, 200ms);
    hold(0, {.punch = true}, 500ms);
    EXPECT_EQ(fighter(1).health, 19);
    hold(1, {}, 200ms);
    hold(0, {.punch = true}, 500ms);
    EXPECT_EQ(fighter(1).health, 13);
}

TEST_F(Dojo, BlowsOnTheSameStepTrade) {
    close_in();
    ASSERT_TRUE(rig.run_until(
        [&] { return rig.player(0).client().input_step() == rig.player(1).client().input_step(); },
        1s));
    hold(1, {.kick = true}, {});
    hold(0, {.kick = true}, 1s);
    EXPECT_EQ(fighter(0).health, 7);
    EXPECT_EQ(fighter(1).health, 7);
}

TEST_F(Dojo, AFireballCanBeJumped) {
    hold(0, {.cast = true}, 350ms);
    hold(1, {.jump = true}, 2s);
    EXPECT_EQ(fighter(1).health, 20);
    hold(0, {.cast = true}, 2s);
    EXPECT_EQ(fighter(1).health, 11);
}

TEST_F(Dojo, TwoRoundsWinTheMatch) {
    for (int cast = 0; cast < 20 && rig.match().status() != Match::Status::ended; ++cast) {
        hold(0, {.cast = true}, 1500ms);
    }
    EXPECT_EQ(rig.match().status(), Match::Status::ended);
    EXPECT_EQ(Duel::outcome(world()).winner, seat_at(0));
    EXPECT_EQ(Duel::outcome(world()).wins[0], 2);
}

}  // namespace
}  // namespace tactus::duel
