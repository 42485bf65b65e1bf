// Tests of rules as they were written for release 0.2. They run in this folder.
#include <cstdio>
#include <cstdlib>

#include <tactus/testing.hpp>

#include "game.hpp"

namespace {

using namespace ferry;
using namespace tactus_testing;

void check(bool holds, const char* condition) {
    if (!holds) {
        std::printf("not so: %s\n", condition);
        std::exit(1);
    }
}

#define CHECK(condition) check((condition), #condition)

void play_a_match() {
    TestMatch<Ferry> match(TestMap::file("maps/harbour.toml"),
                           {.rules = "tolls = [5]", .changes = "bots.fill_to = 0"});
    const Seat ann = match.join("ann", 2, Cargo{});
    const Seat bob = match.join("bob");
    match.step_seconds(1);
    CHECK(match.avatar<Sailor>(ann).rides == match.ids<Raft>().at(0));
    CHECK(match.only<Raft>().corners_to_quay > 0);
    CHECK(match.log_lines().at(0).text == "ann boards with 1 tolls");

    match.send(bob, Fare{7});
    match.instruct(Fare{30});
    match.step();
    CHECK(match.outbox<Fare>().at(0).player == "bob" && match.received<Fare>(bob).size() == 1);
    CHECK(match.avatar<Sailor>(bob).hold.size() == 199 && match.records<Fare>().size() == 1);

    match.send(ann, Fare{Ferry::counterfeit});
    CHECK(match.step_until([&] { return !match.departures().empty(); }, 10));
    CHECK(!match.is_joinable() && !match.seat_of("ann"));
    match.end();
    CHECK(match.outcome().coins == 30);
}

void patch_the_exported_world() {
    const TestMatch<Ferry> match(TestMap::file("maps/harbour.toml"), SavedWorld::read("world.json"),
                                 {.changes = "capacity.raft = 2"});
    CHECK(match.only<Raft>().fares == 12 && match.only<Raft>().patches == 1);
    CHECK(match.avatar<Sailor>(match.seat_of("ann")).hold.size() == 149);
}

}  // namespace

int main() {
    try {
        play_a_match();
        patch_the_exported_world();
    } catch (const std::exception& error) {
        check(false, error.what());
    }
}
