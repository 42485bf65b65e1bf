// Tests of the rules, on the server's own step. `ctest` runs them. They need no test framework, and
// work as well under any: TestMatch only plays, and throws if it is misused.
#include <cstdio>

#include <tactus/testing.hpp>

#include "game.hpp"

namespace {

using namespace game;
using Match = tactus_testing::TestMatch<Game>;

int failures = 0;

void check(bool holds, const char* condition, int line) {
    if (!holds) {
        std::printf("rules_test.cpp:%d: failed: %s\n", line, condition);
        ++failures;
    }
}

#define CHECK(condition) check((condition), #condition, __LINE__)

Match new_match(const tactus_testing::TestOptions& options = {}) {
    return Match(tactus_testing::TestMap::file("configs/maps/starter.toml"), options);
}

/// Puts the runner in the middle, one coin a metre to the east, and the others out of the way.
void put_a_coin_to_the_east(Match& match, Seat seat) {
    match.step_seconds(0.2);  // Until all the coins are there.
    match.arrange([&](const Referee<Game>& referee) {
        for (const Entity<Runner> runner : referee.each<Runner>()) {
            runner->position = {0, 0, runner.owner() == seat ? 0 : 5};
            runner->score = 0;
        }
        for (const Entity<Coin> coin : referee.each<Coin>()) {
            coin->position = {-9, 0, -9};
        }
        referee.only<Coin>()->position = {1, 0, 0};
    });
    match.clear_output();
}

void a_runner_goes_at_the_maps_speed_until_the_wall() {
    Match match = new_match({.rules = "speed = 4"});
    const Seat ada = match.join("ada");
    put_a_coin_to_the_east(match, ada);

    match.set_input(ada, {.east = 1});
    match.step_seconds(1);
    CHECK(abs(match.avatar<Runner>(ada).position.x - 4) < 0.01);
    match.step_seconds(5);
    CHECK(match.avatar<Runner>(ada).position.x < 10);
}

void a_coin_scores_and_everyone_hears_of_it() {
    Match match = new_match();
    const Seat ada = match.join("ada");
    const Seat bob = match.join("bob");
    put_a_coin_to_the_east(match, ada);

    match.set_input(ada, {.east = 1});
    CHECK(match.step_until([&] { return !match.events<Collected>().empty(); }, 60));
    CHECK(match.avatar<Runner>(ada).score == 1);
    CHECK(match.avatar<Runner>(bob).score == 0);
    CHECK(match.received<Collected>(bob).at(0).by == ada);
}

}  // namespace

int main() try {
    a_runner_goes_at_the_maps_speed_until_the_wall();
    a_coin_scores_and_everyone_hears_of_it();
    return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::printf("%s\n", error.what());
    return 1;
}
