// Scenarios that go beyond one running match: outcomes, journeys, moves and crashes. The bundled
// scenario files have the plain case of each.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <tactus/app/simulator/simulator.hpp>
#include <tactus/control/support/input_error.hpp>

#include "support/bundled_maps.hpp"
#include "support/work_folder.hpp"

namespace tactus::detail::nomad {
namespace {

struct Steps {
    int count = 0;
    Text<8> word = "done";
    List<std::uint8_t, 3> marks{2, {4, 5}};
    bool is_fair = true;

    static void describe(Fields<Steps>& fields) {
        fields.add("count", &Steps::count);
        fields.add("word", &Steps::word);
        fields.add("marks", &Steps::marks);
        fields.add("is_fair", &Steps::is_fair);
    }
};

struct Rules {
    Text<8> exit;
    int goal = 0;
    bool is_erratic = false;

    static void describe(Fields<Rules>& fields) {
        fields.add("exit", &Rules::exit);
        fields.add("goal", &Rules::goal);
        fields.add("is_erratic", &Rules::is_erratic);
    }
};

struct Walker {
    static constexpr EntityKind kind{.name = "walker", .per_seat = 1};
    int steps = 0;

    static void describe(Fields<Walker>& fields) { fields.add("steps", &Walker::steps); }
};

struct Footfall {
    static constexpr std::string_view name = "footfall";
};

/// A walker counts its steps, posts each, and at every 90th takes the map's exit.
struct Nomad {
    static constexpr std::string_view name = "nomad";
    static constexpr int version = 1;
    using Input = Footfall;
    using Rules = nomad::Rules;
    using Entities = Types<Walker>;
    using Events = Types<Footfall>;
    using Outbox = Types<Footfall>;
    using Luggage = Steps;
    using Outcome = Steps;

    static inline int hidden_state = 0;

    static void join(const Referee<Nomad>& referee, Seat seat, const PlayerInfo& info) {
        referee.spawn_avatar(seat, Walker{referee.luggage_of(info).value_or(Steps{}).count});
    }
    static void simulate(const Play<Nomad>&) {}
    static void decide(const Referee<Nomad>& referee) {
        const Rules& rules = referee.rules();
        for (const Entity<Walker> walker : referee.each<Walker>()) {
            walker->steps += rules.is_erratic ? ++hidden_state % 3 : referee.post(Footfall{});
            referee.emit(Footfall{}, To::seat(walker.owner()));
            if (walker->steps == rules.goal) {
                referee.finish();
            } else if (walker->steps % 90 == 0 && !rules.exit.view().empty()) {
                referee.travel(walker.owner(), rules.exit.view(), {walker->steps});
            }
        }
    }
    static Steps outcome(const WorldReader<Nomad>& world) {
        Steps steps;
        for (const auto walker : world.all<Walker>()) {
            steps.count = std::max(steps.count, walker->steps);
        }
        return steps;
    }
};

class NomadScenario : public testing::Test {
protected:
    NomadScenario() {
        folder.write("_defaults.toml", "game = 'nomad'\nmax_players = 2\nconnection.timeout_s = 1");
        folder.write("camp.toml", "rules.exit = 'oasis'");
        folder.write("oasis.toml", "rules.goal = 300");
    }

    Scenario read(const std::string& text) const {
        static const std::array games{&game_type<Nomad>()};
        return read_scenario(ConfigTable::parse(text, "test.toml"),
                             MapCatalog(folder.path(), games));
    }

    std::string unmet(const std::string& text) const {
        const Scenario scenario = read(text);
        return fmt::to_string(fmt::join(unmet_expectations(scenario, simulate(scenario)), "; "));
    }

    std::string complaint(const std::string& text) const {
        try {
            read(text);
        } catch (const InputError& error) {
            return error.what();
        }
        return "accepted";
    }

    WorkFolder folder;
    const std::string sound =
        "\n[expect]\nsnapshots_wrong = 0\nentities_leaked = 0\nevents_lost = 0\n"
        "events_duplicated = 0\nplayers_connected = 2\n";
};

TEST_F(NomadScenario, TravellersAreTurnedBackUnlessFollowed) {
    EXPECT_EQ(unmet("seconds = 2" + sound + "journeys_turned_back = 2\nplayers_by_map.camp = 2"),
              "");
}

TEST_F(NomadScenario, TheOutcomeMayBeOfTheMapThatTheyTravelledTo) {
    EXPECT_EQ(unmet("follow_travellers = true" + sound +
                    "journeys = 2\nplayers_by_map = {camp = 0, oasis = 2}\nfinished = true\n"
                    "outcome_map = 'oasis'\nseconds_played.max = 6\nevents_sent.min = 550\n"
                    "outcome = {count = 300, word = 'done', marks = [4, 5], is_fair = true}"),
              "");
}

TEST_F(NomadScenario, EachUnmetPartOfAnOutcomeIsNamed) {
    EXPECT_EQ(unmet("map = 'oasis'\nseconds = 1\n[expect]\nfinished = true\n[expect.outcome]\n"
                    "count.min = 300\nmarks = [4, 6, 7]\nword = 'won'")
                  .substr(0, 50),
              "finished is false, expected true; outcome.count is");
    EXPECT_EQ(
        unmet("map = 'oasis'\nseconds = 1\n[expect.outcome]\nmarks = [4, 6, 7]\nword = 'won'"),
        "outcome.marks.1 is 5, expected 6; outcome.marks.2 is absent, expected 7; "
        "outcome.marks.size is 2, expected 3; outcome.word is done, expected won");
}

TEST_F(NomadScenario, TheAuditGoesOnInTheNextMap) {
    // The two players get 60 snapshots at most before they travel.
    EXPECT_EQ(unmet("follow_travellers = true\nseconds = 5\n[link]\nrtt_ms = 200\n"
                    "[expect]\nplayers_by_map.oasis = 2\nsnapshots_compared.min = 100"),
              "");
    folder.write("oasis.toml", "rules.is_erratic = true");
    const Figures report =
        simulate(read("follow_travellers = true\nseconds = 3"), {.checks_determinism = true});
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "oasis, step ",
                        std::get<Figures::Texts>(*report.find("nondeterminism")).at(0));
}

TEST_F(NomadScenario, TheProfileGoesOnInTheNextMap) {
    NetcodeProfile profile;
    const auto keep = [&](const NetcodeProfile& found) { profile = found; };
    const Figures report =
        simulate(read("follow_travellers = true\nseconds = 4"), {.on_profiled = keep});
    EXPECT_EQ(report.number("journeys"), 2);
    EXPECT_GT(profile.player_seconds, 7);
    EXPECT_EQ(std::ranges::count(profile.traffic, "packet headers", &NetcodeProfile::Traffic::name),
              2);
}

TEST_F(NomadScenario, ACrashUndoesStepsAndTheirMessagesTogether) {
    const Figures report =
        simulate(read("map = 'oasis'\nplayers = 1\nseconds = 4\ncheckpoint_ms = 2000\n"
                      "[[event]]\nat_s = 1.5\ndo = 'crash'\nfor_s = 0.1"));
    EXPECT_NEAR(report.number("steps_undone"), 90, 6);
    EXPECT_EQ(report.json().at("outcome").at("count"), report.number("outbox_messages"));
    EXPECT_EQ(report.number("players_connected"), 1);
}

TEST_F(NomadScenario, NoMoveOrCrashAroundAJourneyLosesOrDoublesATraveller) {
    for (const char* model : {"delta", "lockstep"}) {
        folder.write("oasis.toml", fmt::format("sync.model = '{}'", model));
        for (const char* fault : {"move", "crash"}) {
            for (const double at_s : {1.7, 1.85, 2.1}) {
                const std::string text = fmt::format(
                    "follow_travellers = true\nseconds = 5.5\nlink.rtt_ms = [20, 200]\n"
                    "[[event]]\nat_s = {}\ndo = '{}'\nfor_s = 0.05{}"
                    "avatars = 2\nplayers_by_map.oasis = 2",
                    at_s, fault, sound);
                EXPECT_EQ(unmet(text), "") << model << '\n' << text;
            }
        }
    }
}

TEST_F(NomadScenario, AMistakeIsNamed) {
    for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
             {"expect.outcome.cuont = 1", "did you mean count?"},
             {"expect.outcome = {}", "this expects nothing"},
             {"expect.outcome.word = 3", "put it in quotes"},
             {"expect.outcome.marks = [1, 2, 3, 4]", "from 0 to 3"},
             {"expect.players_by_map.oasiss = 1", "did you mean oasis?"},
             {"expect.disconnect_reasons.kikced = 1", "did you mean kicked?"},
             {"endless = true\nexpect.finished = true", "an endless match never finishes"},
             {"event = [{at_s = 1, do = 'crash'}]", "for_s"},
             {"event = [{at_s = 1, do = 'crash', for_s = 1, player = 0}]", "remove player"},
             {"event = [{at_s = 1, do = 'input', input.fly = true}]", "fly"}}) {
        EXPECT_PRED_FORMAT2(testing::IsSubstring, words, complaint(text));
    }
}

}  // namespace
}  // namespace tactus::detail::nomad
