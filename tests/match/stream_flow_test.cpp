// Commands and events in quantity, reliable and not.
#include <numeric>

#include "support/chatter_game.hpp"
#include "support/trial_match.hpp"

namespace chatter {
namespace {

using namespace tactus::detail;

/// One player, whose every line comes back as an event.
struct Conversation {
    explicit Conversation(const Link& link, const std::string& config = "")
        : rig(chatter_map(config), 1), player(rig.join(link)) {
        player.on_event = [this](const AnyEvent& event) {
            const Line line = *Event<Chatter>(event).as<Line>();
            heard.push_back(line.number);
            arrivals.push_back(rig.match().scheduler().clock().instant_of(line.ran_at) -
                               sent_at.at(line.number));
        };
        EXPECT_TRUE(rig.run_until([&] { return player.client().has_scene(); }, 5s));
        rig.run_for(1s);
    }

    bool say(bool is_reliable = true) {
        const Scene<Chatter> scene(player.client());
        const Line line{.number = static_cast<int>(sent_at.size()), .is_reliable = is_reliable};
        sent_at.push_back(rig.now());
        return is_reliable ? scene.send(line) : scene.send_unreliably(line);
    }

    void expect_all_in_order() const {
        std::vector<int> all(sent_at.size());
        std::iota(all.begin(), all.end(), 0);
        EXPECT_EQ(heard, all);
    }

    /// How long that share of the lines took to reach the game's rules.
    Duration slowest(int percent) {
        std::ranges::sort(arrivals);
        return arrivals.at((arrivals.size() - 1) * percent / 100);
    }

    Rig rig;
    Rig::Player& player;
    std::vector<Instant> sent_at;
    std::vector<int> heard;
    std::vector<Duration> arrivals;
};

TEST(StreamFlow, FiftyCommandsOfSixtyBytesASecondAllArrivePromptlyAndSoDoTheirEvents) {
    ASSERT_EQ(game_type<Chatter>().commands[0].max_bytes(), 60U);
    for (const Link& link : {Link{}, Link{.round_trip = 130ms, .jitter = 5ms, .loss = 0.03}}) {
        Conversation talk(link);
        for (int line = 0; line < 2000; ++line) {
            ASSERT_TRUE(talk.say());
            talk.rig.run_for(20ms);
        }
        talk.rig.run_for(1s);
        talk.expect_all_in_order();
        EXPECT_LT(talk.slowest(99), 150ms);
    }
}

TEST(StreamFlow, ABurstGoesAsFastAsTheMapLetsCommandsRun) {
    for (const auto& [per_step, limit] : {std::pair{1, 1100ms}, std::pair{8, 300ms}}) {
        Conversation talk({.round_trip = 130ms},
                          "[connection]\ncommands_per_step = " + std::to_string(per_step));
        talk.say();
        talk.rig.run_for(1s);
        for (int line = 0; line < 60; ++line) {
            ASSERT_TRUE(talk.say());
        }
        talk.rig.run_for(2s);
        talk.expect_all_in_order();
        EXPECT_LT(talk.slowest(100), limit);
    }
}

TEST(StreamFlow, SeveralCommandsInAStepReachEveryClientUnderLockstep) {
    Conversation talk({.round_trip = 60ms},
                      "[connection]\ncommands_per_step = 4\n[sync]\nmodel = 'lockstep'");
    for (int line = 0; line < 40; ++line) {
        ASSERT_TRUE(talk.say());
    }
    talk.rig.run_for(3s);
    talk.expect_all_in_order();
    EXPECT_EQ(talk.player.client().state(), ClientState::playing);
    EXPECT_EQ(talk.rig.metrics().play.desyncs.value(), 0U);
}

TEST(StreamFlow, UnreliableMessagesAreNeverRepeatedAndNeverWaitForALostOne) {
    Conversation talk({.round_trip = 130ms, .loss = 0.1, .duplicate = 0.2});
    for (int line = 0; line < 1000; ++line) {
        ASSERT_TRUE(talk.say(false));
        talk.rig.run_for(20ms);
    }
    talk.rig.run_for(1s);
    EXPECT_NEAR(talk.heard.size(), 810, 60);
    EXPECT_EQ(std::ranges::adjacent_find(talk.heard, std::greater_equal{}), talk.heard.end());
    EXPECT_LT(talk.slowest(100), 130ms);
}

TEST(StreamFlow, UnreliableCommandsPastOnePacketAreRefusedAndABacklogDoesNotStarveThem) {
    Conversation talk({.round_trip = 20ms});
    int accepted = 0;
    while (talk.say(false)) {
        ++accepted;
    }
    EXPECT_EQ(accepted, 17);
    talk.rig.run_for(1s);
    for (int line = 0; line < 120; ++line) {
        ASSERT_TRUE(talk.say());
    }
    talk.rig.run_for(300ms);
    ASSERT_TRUE(talk.say(false));
    talk.rig.run_for(200ms);
    EXPECT_EQ(std::ranges::count(talk.heard, std::ssize(talk.sent_at) - 1), 1);
}

}  // namespace
}  // namespace chatter
