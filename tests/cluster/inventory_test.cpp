// An inventory of 200 items on its way from a ticket, through a portal to another host, and back to
// the backend.
#include "cluster/fixture.hpp"
#include "support/depot_game.hpp"

namespace tactus::detail {
namespace {

struct Carrier {
    Carrier(const std::string& ticket, const ClientOptions& options) : client(ticket, options) {}

    void play() { client.update(); }

    std::size_t items() {
        const auto scene = client.scene();
        const bool is_here =
            client.state() == ClientState::playing && scene && scene->avatar<depot::Porter>();
        return is_here ? scene->avatar<depot::Porter>()->bag.size() : 0;
    }

    GameClient<depot::Depot> client;
};

using Inventory = ClusterTest;

TEST_F(Inventory, ArrivesOnATicketTravelsToAnotherHostAndIsPostedWhole) {
    rig.folder.write("maps/depot.toml", "game = 'depot'\nmax_players = 2\n");
    rig.folder.write("maps/far-depot.toml", "game = 'depot'\nmax_players = 2\n");
    const Member& coordinator = rig.add_coordinator();
    const Made far = create(rig.add_host(), "far-depot");
    const Made near = create(rig.add_host(), "depot");
    Json items = Json::array();
    for (int index = 0; index < 200; ++index) {
        items.push_back({{"type", 4'000'000'000U + index}, {"count", index}, {"wear", 65535}});
    }
    Onlookers<Carrier> carriers;
    const std::string ticket = coordinator.post(
        near.path + "/tickets", {{"player", "ann"}, {"data", {{"items", items}}}})["ticket"];
    Carrier& ann = carriers.join(ticket);
    ASSERT_TRUE(carriers.wait_until([&] { return ann.items() == 200; }));

    const auto send = [&](depot::Order::Verb verb) {
        carriers.between_frames([&] { return ann.client.scene()->send(depot::Order{verb}); });
    };
    send(depot::Order::Verb::remove);
    send(depot::Order::Verb::travel);
    ASSERT_TRUE(carriers.wait_until([&] {
        return Ticket::from_text(ann.client.ticket())->token != Ticket::from_text(ticket)->token &&
               ann.items() == 199;
    }));
    send(depot::Order::Verb::kick);
    EXPECT_EQ(carriers.fate_of(ann), "kicked");

    items.erase(0);
    ASSERT_TRUE(comes_true([&] { return !outbox(coordinator, far, "cargo").empty(); }));
    EXPECT_EQ(outbox(coordinator, far, "cargo"), std::vector<Json>{Json({{"items", items}})});
    EXPECT_TRUE(outbox(coordinator, near, "cargo").empty());
    EXPECT_NE(rig.logs().find("opened with 0 chests"), std::string::npos);
}

}  // namespace
}  // namespace tactus::detail
