// The public test harness, used as a studio would use it.
#include <gtest/gtest.h>

#include <tactus/games/realm/realm.hpp>
#include <tactus/testing.hpp>

#include "support/saga_game.hpp"
#include "support/trial_game.hpp"
#include "support/work_folder.hpp"

namespace harness_test {
namespace {

using namespace tactus;
using namespace tactus_testing;
using Reason = Seat::LeaveReason;
using Seats = std::vector<Seat>;

struct Wish {
    static constexpr std::string_view name = "wish";
    enum class Verb : std::uint8_t { kick, close, whisper, win };
    Verb verb = Verb::kick;
    Seat seat;

    static void describe(Fields<Wish>& fields) {
        fields.add("verb", &Wish::verb).range(0, 3);
        fields.add("seat", &Wish::seat);
    }
};

struct Member {
    static constexpr EntityKind kind{.name = "member", .per_seat = 1};
    int luck = 0;

    static void describe(Fields<Member>& fields) { fields.add("luck", &Member::luck); }
};

struct Pack {
    List<int, 1000> items;

    static void describe(Fields<Pack>& fields) { fields.add("items", &Pack::items); }
};

struct Headcount {
    int members = 0;

    static void describe(Fields<Headcount>& fields) { fields.add("members", &Headcount::members); }
};

/// It logs what happens to its seats, and does what its members wish.
struct Club {
    static constexpr std::string_view name = "club";
    static constexpr int version = 1;
    using Input = Headcount;
    using Entities = Types<Member>;
    using Commands = Types<Wish>;
    using Events = Types<Wish>;
    using Luggage = Pack;
    using Outcome = Headcount;

    static void start(const Referee<Club>& referee) { referee.log("open"); }
    static void join(const Referee<Club>& referee, Seat seat, const PlayerInfo& info) {
        referee.spawn_avatar(seat, Member{referee.random().below(1'000'000)});
        referee.log("{} of team {} brings {}", info.name, info.team,
                    referee.luggage_of(info).value_or(Pack{}).items.size());
    }
    static void leave(const Referee<Club>& referee, Seat, Reason reason) {
        referee.log("leave {}", reason);
    }
    static void simulate(const Play<Club>&) {}
    static void command(const Referee<Club>& referee, Seat seat, const Wish& wish) {
        switch (wish.verb) {
            case Wish::Verb::kick: referee.kick(wish.seat); break;
            case Wish::Verb::close: referee.set_joinable(false); break;
            case Wish::Verb::whisper:
                referee.emit(wish, To::team(referee.team_of(wish.seat)));
                referee.record(wish, {.actor = seat, .target = wish.seat});
                break;
            case Wish::Verb::win: referee.finish(); break;
        }
    }
    static Headcount outcome(const WorldReader<Club>& world) {
        Headcount count;
        for ([[maybe_unused]] const auto member : world.all<Member>()) {
            ++count.members;
        }
        return count;
    }
};

const TestMap small = TestMap::text("max_players = 3");
const TestMap hub = TestMap::file(TACTUS_SOURCE_DIR "/configs/maps/hub.toml");

std::string complaint_of(const std::function<void()>& misuse) {
    try {
        misuse();
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

#define EXPECT_REFUSED(statement, words) \
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, complaint_of([&] { statement; }))

TEST(Harness, HoldsControlsTakesAPressOnceAndRoundsAsTheWireDoes) {
    TestMatch<trial::Trial> match(small, {.rules = "speed = 12"});
    const Seat ada = match.join("ada");
    match.set_input(ada, {.east = 0.51, .shoot = true});
    match.step();
    EXPECT_EQ(match.avatar<trial::Runner>(ada).position.x, 0);
    match.step_seconds(2);
    EXPECT_EQ(match.now().number, 121);
    EXPECT_NEAR(match.avatar<trial::Runner>(ada).position.x.to_double(), 12, 0.01);
    EXPECT_EQ(match.avatar<trial::Runner>(ada).shots, 1);
}

TEST(Harness, RunsOneStepAtATimeWhateverTheMapsTicksAndSyncModel) {
    for (const char* changes :
         {"steps_per_second = 20\ntick = {interval_ms = 5, max_catch_up_ms = 20}",
          "steps_per_second = 128\ntick.interval_ms = 1000", "connection.lean_inputs = true",
          "sync.model = 'lockstep'\nbots.fill_to = 3"}) {
        TestMatch<Club> match(small, {.changes = changes});
        const Seat ada = match.join("ada");
        for (int step = 1; step <= 1000; ++step) {
            match.step();
            ASSERT_EQ(match.now().number, step) << changes;
        }
        EXPECT_EQ(match.seat_of("ada"), ada) << changes;
    }
}

TEST(Harness, TheSeedDecidesTheWorld) {
    const auto luck = [](std::uint64_t seed) {
        TestMatch<Club> match(small, {.seed = seed});
        match.join("ada");
        match.step();
        return match.only<Member>().luck;
    };
    EXPECT_EQ(luck(7), luck(7));
    EXPECT_NE(luck(7), luck(8));
}

TEST(Harness, AShotIsJudgedByWhatADelayedViewShows) {
    for (const int delay : {0, 20}) {
        TestMatch<trial::Trial> match(small);
        const Seat shooter = match.join("shooter");
        const Seat target = match.join("target");
        match.step(30);
        match.set_input(target, {.north = 1});
        match.step(20);
        match.set_view_delay(shooter, delay);
        match.set_input(shooter, {.aim = Angle::degrees(90), .shoot = true});
        match.step();
        EXPECT_EQ(match.avatar<trial::Runner>(target).wounds, delay == 0 ? 0 : 1);
    }
}

TEST(Harness, ADisconnectedPlayerRestsHearsNothingAndLosesTheSeatInTime) {
    TestMatch<trial::Trial> match(small, {.changes = "connection.seat_hold_s = 2"});
    const Seat ada = match.join("ada");
    const Seat bob = match.join("bob");
    match.step();
    match.set_input(bob, {.east = 1});
    for (int round = 0; round < 200; ++round) {
        match.disconnect(bob);
        match.send(ada, trial::Say{"psst"});
        match.step();
        match.reconnect(bob);
        match.step();
    }
    EXPECT_EQ(match.avatar<trial::Runner>(bob).absences, 200);
    EXPECT_EQ(match.avatar<trial::Runner>(ada).absences, 0);
    EXPECT_EQ(match.avatar<trial::Runner>(bob).position.x, 10);
    EXPECT_EQ(match.received<trial::Say>(ada).size(), 200);
    EXPECT_EQ(match.received<trial::Say>(bob).size(), 0);

    match.disconnect(bob);
    const Step went = match.now();
    ASSERT_TRUE(match.step_until([&] { return !match.departures().empty(); }, 600));
    EXPECT_EQ(match.now() - went, 120);
    EXPECT_EQ(match.departures()[0].reason, Reason::timed_out);
}

TEST(Harness, EachEventHasItsRecipientsAndCommandsTakeAStepEach) {
    TestMatch<Club> match(small);
    const Seat ada = match.join("ada", 1);
    const Seat bob = match.join("bob", 2);
    const Seat cy = match.join("cy", 2);
    for (const Seat to : {bob, ada, Seat{}}) {
        match.send(ada, Wish{Wish::Verb::whisper, to});
    }
    match.step(4);
    const auto whispers = match.events<Wish>();
    ASSERT_EQ(whispers.size(), 3);
    EXPECT_EQ(whispers[0].recipients, (Seats{bob, cy}));
    EXPECT_EQ(whispers[1].recipients, Seats{ada});
    EXPECT_EQ(whispers[2].recipients, Seats{});
    EXPECT_EQ(whispers[2].step.number, 4);
    EXPECT_EQ(match.records<Wish>().at(0).about.target, bob);
    match.clear_output();
    EXPECT_TRUE(match.events<Wish>().empty());
}

TEST(Harness, ShowsLogLinesKicksReasonsAndWhetherTheMatchIsJoinable) {
    TestMatch<Club> match(small);
    Pack pack;
    pack.items.count = 1000;
    const Seat ada = match.join("ada", 5, pack);
    const Seat bob = match.join("bob");
    match.step();
    ASSERT_EQ(match.log_lines().size(), 3);
    EXPECT_EQ(match.log_lines()[0].text, "open");
    EXPECT_EQ(match.log_lines()[1].text, "ada of team 5 brings 1000");

    EXPECT_TRUE(match.is_joinable());
    match.send(ada, Wish{Wish::Verb::kick, bob});
    match.send(ada, Wish{Wish::Verb::close});
    match.step(2);
    EXPECT_FALSE(match.is_joinable());
    ASSERT_EQ(match.departures().size(), 1);
    EXPECT_EQ(match.departures()[0].player, "bob");
    EXPECT_EQ(match.departures()[0].reason, Reason::kicked);
    EXPECT_EQ(match.world().all<Member>().count(), 1);

    for (const auto& [reason, name] :
         std::map<Reason, std::string>{{Reason::left, "left"},
                                       {Reason::timed_out, "timed_out"},
                                       {Reason::kicked, "kicked"},
                                       {Reason::eliminated, "eliminated"},
                                       {Reason::travelled, "travelled"},
                                       {Reason::client_error, "client_error"}}) {
        const Seat seat = match.join("cy");
        match.step();
        match.leave(seat, reason);
        match.step();
        EXPECT_EQ(match.log_lines().back().text, "leave " + name);
        EXPECT_EQ(match.departures().back().reason, reason);
    }
}

TEST(Harness, TheOutcomeIsSettledByFinishOrByTheEnd) {
    TestMatch<Club> match(small);
    const Seat ada = match.join("ada");
    const Seat bob = match.join("bob");
    match.send(ada, Wish{Wish::Verb::win});
    EXPECT_REFUSED(match.outcome(), "there is no outcome at step 0");
    ASSERT_TRUE(match.step_until([&] { return match.finished(); }, 2));
    match.leave(bob);
    match.step();
    EXPECT_EQ(match.outcome().members, 2);
    match.step_seconds(10);
    EXPECT_TRUE(match.ended());
    EXPECT_EQ(match.outcome().members, 2);
    EXPECT_REFUSED(match.step(), "the match ended at step 122");

    TestMatch<Club> stopped(small);
    stopped.join("ada");
    stopped.step();
    stopped.end();
    EXPECT_EQ(stopped.outcome().members, 1);
}

TEST(Harness, AnInstructionReachesTheGameAndAPostTheOutbox) {
    TestMatch<realm::Realm> match(hub);
    const Seat ada = match.join("ada", 0, {.gold = 30});
    match.instruct(realm::Grant{ada, 12});
    match.send(ada, realm::Bank{});
    match.step(2);
    const auto banked = match.outbox<realm::Banked>();
    ASSERT_EQ(banked.size(), 1);
    EXPECT_EQ(banked[0].message.gold, 42);
    EXPECT_EQ(banked[0].player, "ada");
    EXPECT_EQ(match.of<realm::Hero>(ada).belongings.gold, 0);
}

TEST(Harness, AnEditMeetsTheGamesHooksAndInterestDecidesWhatIsVisible) {
    using realm::Sign;
    TestMatch<realm::Realm> match(hub);
    const Seat near = match.join("near");
    const Seat far = match.join("far");
    match.step();
    match.arrange(
        [&](const auto& referee) { referee.template avatar<realm::Hero>(far)->position.x = 35; });
    const EntityId id = match.ids<Sign>().at(0);
    match.edit<Sign>(near, id, [](Sign& sign) { sign.title = "Mine", sign.locked = true; });
    match.edit<Sign>(far, id, [](Sign& sign) { sign.body = "Out of reach"; });
    match.step();
    EXPECT_EQ(match.get<Sign>(id).title.view(), "Mine");
    EXPECT_EQ(match.get<Sign>(id).keeper, near);
    EXPECT_EQ(match.get<Sign>(id).body.view(), "");
    EXPECT_TRUE(match.is_visible_to(near, id));
    EXPECT_FALSE(match.is_visible_to(far, id));

    EXPECT_REFUSED(match.edit<Sign>(near, id, [](Sign& sign) { sign.position.x = 1; }),
                   "sign.position is not writable()");
    EXPECT_REFUSED(match.edit<Sign>(near, id, [](Sign& sign) { sign.ink = 16; }), "sign.ink is 16");
    EXPECT_REFUSED(match.edit<Sign>(near, id, [](Sign&) {}), "changes nothing");
}

TEST(Harness, AJourneyWaitsToBeTurnedBackOrCompleted) {
    TestMatch<realm::Realm> match(hub);
    TestMatch<realm::Realm> wilds(TestMap::text("max_players = 2", "realm.toml"));
    const Seat ada = match.join("ada", 3);
    match.step();
    EXPECT_REFUSED(match.turn_back(ada), "\"ada\" is on no journey");
    match.arrange([&](const Referee<realm::Realm>& referee) {
        referee.avatar<realm::Hero>(ada)->position.x = 8;
        referee.avatar<realm::Hero>(ada)->belongings.gold = 9;
    });
    match.set_input(ada, {.enter = true});
    match.step(10);
    ASSERT_EQ(match.journeys().size(), 1);
    EXPECT_EQ(match.journeys()[0].map, "realm");
    EXPECT_EQ(match.journeys()[0].luggage.gold, 9);
    match.turn_back(ada);
    match.step();
    EXPECT_FALSE(match.avatar<realm::Hero>(ada).travelling);

    match.set_input(ada, {.enter = true});
    match.step();
    EXPECT_REFUSED(match.complete_journey(ada, match), "on the way to the map \"realm\"");
    const Seat there = match.complete_journey(ada, wilds);
    match.step();
    wilds.step();
    EXPECT_TRUE(match.ids<realm::Hero>().empty());
    EXPECT_EQ(match.departures().at(0).reason, Reason::travelled);
    EXPECT_EQ(wilds.avatar<realm::Hero>(there).belongings.gold, 9);
    EXPECT_EQ(wilds.world().team_of(there), 3);
}

TEST(Harness, AWorldGoesThroughAFileIntoAnotherVersionOfItsGame) {
    namespace saga = detail::saga;
    const TestMap world = TestMap::text("max_players = 3\nempty_timeout_s = 0");
    TestMatch<saga::First> before(world);
    const Seat ann = before.join("ann");
    before.step(5);
    before.arrange([&](const Referee<saga::First>& referee) {
        referee.spawn_avatar(ann, saga::Hero{.gold = 70, .mana = 9});
    });
    const detail::WorkFolder folder;
    before.save().write(folder.path() / "v1.json");
    const SavedWorld saved = SavedWorld::read(folder.path() / "v1.json");

    EXPECT_REFUSED(TestMatch<saga::Second>(world, saved), "hero.mana");
    TestMatch<saga::Dropping> after(world, saved);
    EXPECT_EQ(after.now().number, 5);
    EXPECT_EQ(after.seat_of("ann"), ann);
    EXPECT_EQ(after.avatar<saga::Champion>(ann).coins, 70);
    EXPECT_EQ(std::ranges::count(after.migration_notes(), "hero.coins: renamed from gold"), 1);
    after.reconnect(ann);
    const Seat bob = after.join("bob");
    after.step(2);
    EXPECT_EQ(after.now().number, 7);
    EXPECT_EQ(after.of<saga::Pet>(bob).tricks, 3);

    const SavedWorld passing = TestMatch<saga::First>(small).save();
    EXPECT_TRUE(TestMatch<saga::First>(small, passing).migration_notes().empty());
    EXPECT_REFUSED(TestMatch<saga::Dropping>(small, passing), "empty_timeout_s = 0");
    EXPECT_REFUSED(passing.write(folder.path() / "passing.json"), "empty_timeout_s = 0");
    folder.write("bad.json", "{");
    EXPECT_REFUSED(SavedWorld::read(folder.path() / "bad.json"), "bad.json: the world is not JSON");
}

TEST(Harness, MisuseIsNamed) {
    using Match = TestMatch<trial::Trial>;
    EXPECT_REFUSED(Match{TestMap::file("nowhere.toml")}, "nowhere.toml");
    EXPECT_REFUSED(Match{hub}, "\"realm\" is not a choice");
    EXPECT_REFUSED((Match{small, {.rules = "sped = 1"}}), "speed");
    EXPECT_REFUSED((Match{small, {.rules = "speed = 99"}}), "(the test's rules)");

    Match match(small);
    const Seat ada = match.join("ada");
    EXPECT_REFUSED(match.avatar<trial::Runner>(ada), "call step() first");
    EXPECT_REFUSED(match.join("ada"), "\"ada\" has seat 0 already");
    EXPECT_REFUSED(match.join(""), "1 to 64 bytes");
    EXPECT_REFUSED(match.join("bob", 64), "there is no team 64");
    EXPECT_REFUSED(match.set_input({}, {}), "that seat is nobody's");
    EXPECT_REFUSED(match.set_input(seat_at(1), {}), "nobody has joined seat 1");
    EXPECT_REFUSED(match.set_input(seat_at(3), {}), "there is no seat 3");
    EXPECT_REFUSED(match.set_input(ada, {.east = 3}), "input.east is 3");
    EXPECT_REFUSED(match.send(ada, trial::Order{.number = 5000}), "order.number is 5000");
    EXPECT_REFUSED(match.set_view_delay(ada, 1000), "this map rewinds from 0 to");
    EXPECT_REFUSED(match.reconnect(ada), "connected already");
    EXPECT_REFUSED(match.leave(ada, Reason::not_needed), "no player leaves for that reason");
    EXPECT_REFUSED(match.step(-1), "cannot run -1 steps");
    EXPECT_REFUSED(match.get<trial::Crate>({}), "names no crate");
    EXPECT_REFUSED(match.only<trial::Crate>(), "the world has 0");
    match.step();
    EXPECT_REFUSED(match.of<trial::Rocket>(ada), "\"ada\" has no rocket");
    match.disconnect(ada);
    EXPECT_REFUSED(match.send(ada, trial::Say{}), "call reconnect() first");
    match.leave(ada);
    EXPECT_REFUSED(match.leave(ada), "\"ada\" no longer has seat 0 (left)");
    for (const char* name : {"bob", "cy", "di"}) {
        match.join(name);
    }
    EXPECT_REFUSED(match.join("ed"), "all 3 seats are taken");
}

}  // namespace
}  // namespace harness_test
