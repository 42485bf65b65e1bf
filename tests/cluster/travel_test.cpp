// A journey that is upset while its destination is slow to answer, with real processes.
#include "cluster/fixture.hpp"

namespace tactus::detail {
namespace {

class UpsetJourney : public ClusterTest {
protected:
    UpsetJourney() : ClusterTest(4s) {}

    /// "ann" enters the portal with 70 gold, while the world's host is suspended.
    void SetUp() override {
        rig.folder.write("maps/_defaults.toml",
                         "[connection]\ntimeout_s = 3\nticket_lifetime_s = 5\n");
        far = &rig.add_host();
        world = create(*far, "world");
        near = &rig.add_host({"--shards", "2"});
        town = create(*near, "town");
        spare = &rig.add_host();
        ann = &heroes.join(coordinator.post(town.path + "/tickets", {{"player", "ann"}})["ticket"]);
        ASSERT_TRUE(heroes.wait_until([&] { return ann->gold() == 0; }));
        near->post(town.path + "/commands",
                   {{"type", "grant"}, {"data", {{"seat", 0}, {"gold", 70}}}});
        ASSERT_TRUE(heroes.wait_until([&] { return ann->gold() == 70; }));

        far->process().signal(SIGSTOP);
        ASSERT_TRUE(heroes.wait_until([&] {
            const auto scene = ann->client.scene();
            ann->input.enter = !scene || !scene->avatar<realm::Hero>()->travelling;
            return !ann->input.enter;
        }));
        ASSERT_TRUE(heroes.play_on(4));
    }

    void bank() {
        EXPECT_TRUE(comes_true([&] {
            std::this_thread::sleep_for(100ms);
            return heroes.between_frames([&] {
                if (ann->gold() > 0) {
                    ann->client.scene()->send(realm::Bank{});
                }
                return ann->gold() == 0;
            });
        }));
    }

    /// Counts what is banked, and what a new ticket to the world would bring.
    void expect_gold(int expected) {
        far->process().signal(SIGCONT);
        std::this_thread::sleep_for(500ms);  // For the late answer to do its harm.
        ApiAnswer ticket;
        ASSERT_TRUE(comes_true([&] {
            ticket = coordinator.call("POST", world.path + "/tickets", {{"player", "ann"}});
            return ticket.status == 201;
        }));
        Adventurer& again = heroes.join(ticket.json["ticket"]);
        ASSERT_TRUE(heroes.wait_until([&] { return again.gold().has_value(); }));
        EXPECT_EQ(heroes.between_frames([&] { return again.gold(); }), 0);
        int banked = 0;
        comes_true([&] {
            banked = 0;
            for (const Made& match : {town, world}) {
                for (const Json& body : outbox(coordinator, match, "banked")) {
                    banked += body.at("gold").get<int>();
                }
            }
            return banked >= expected;
        });
        EXPECT_EQ(banked, expected);
    }

    Member& coordinator = rig.add_coordinator();
    Member* far = nullptr;
    Member* near = nullptr;
    Member* spare = nullptr;
    Made world;
    Made town;
    Adventurer* ann = nullptr;
};

TEST_F(UpsetJourney, AMoveBetweenShardsDoublesNoGold) {
    near->post(town.path + "/move", {{"shard", 1 - near->get(town.path)["shard"].get<int>()}});
    bank();
    expect_gold(70);
}

TEST_F(UpsetJourney, AMoveBetweenHostsDoublesNoGold) {
    near->post(town.path + "/move", {{"host", spare->udp()}});
    bank();
    expect_gold(70);
}

TEST_F(UpsetJourney, AKickLeavesNoSeatWithTheGold) {
    near->post(town.path + "/kick", {{"player", "ann"}});
    expect_gold(0);
}

TEST_F(UpsetJourney, ADrainNeitherDoublesNorLosesGold) {
    near->process().signal(SIGTERM);
    std::this_thread::sleep_for(300ms);
    far->process().signal(SIGCONT);
    EXPECT_EQ(near->process().status(), 0);
    bank();
    expect_gold(70);
}

TEST_F(UpsetJourney, TheSeatThatACrashLeavesBehindCannotBeHad) {
    near->kill();
    far->process().signal(SIGCONT);
    ASSERT_TRUE(comes_true([&] { return far->get(world.path)["seats_taken"] == 1; }));
    EXPECT_EQ(far->call("POST", world.path + "/tickets", {{"player", "ann"}}).status, 409);
    bank();
    expect_gold(70);
}

TEST_F(UpsetJourney, ATravellerWhoHasLeftCanBeGivenANewTicket) {
    // Their client stands still, so it never takes the seat.
    const std::string ticket = heroes.between_frames([&] {
        far->process().signal(SIGCONT);
        EXPECT_TRUE(comes_true([&] { return far->get(world.path)["seats_taken"] == 1; }));
        ApiAnswer answer;
        EXPECT_TRUE(comes_true([&] {
            answer = far->call("POST", world.path + "/tickets", {{"player", "ann"}});
            return answer.status == 201;
        }));
        return answer.json.at("ticket").get<std::string>();
    });
    Adventurer& again = heroes.join(ticket);
    EXPECT_TRUE(heroes.wait_until([&] { return again.gold() == 70 || ann->gold() == 70; }));
    EXPECT_EQ(far->get(world.path)["seats_taken"], 1);
}

}  // namespace
}  // namespace tactus::detail
