// A match of the depot game on the simulator's rig.
#pragma once

#include <gtest/gtest.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/client/game_client.hpp>
#include <tactus/control/maps/map_config.hpp>

#include "support/depot_game.hpp"

namespace tactus::depot {

using namespace tactus::detail;

inline HostedMap depot_map(const std::string& config = "") {
    const std::array games{&game_type<Depot>()};
    return read_map_config(
        ConfigTable::parse("game = 'depot'\nmax_players = 4\n" + config, "depot.toml"), games);
}

inline Items full_bag() {
    Random random{7};
    Items items;
    while (items.push_back(Item::any(random))) {
    }
    return items;
}

inline Rig::Player& join_with(Rig& rig, std::string_view name, const Items& bag, const Link& link) {
    PlayerInfo info{name};
    ByteWriter out(info.luggage.items);
    const Cargo cargo{bag};
    game_type<Depot>().luggage.encode(&cargo, out);
    info.luggage.count = out.size();
    Rig::Player& player = rig.start_client(rig.ticket_for(info).to_text(), link);
    player.control = [](Client& client) {
        const Depot::Input input{.walks = true};
        client.set_input(&input);
    };
    EXPECT_TRUE(rig.run_until(
        [&] {
            return player.client().state() == ClientState::playing &&
                   Scene<Depot>(player.client()).avatar<Porter>();
        },
        20s));
    return player;
}

inline void order(Rig::Player& player, Order::Verb verb, int number = 0) {
    EXPECT_TRUE(Scene<Depot>(player.client()).send(Order{verb, number}));
}

inline const Items& bag_on_server(Rig& rig, Rig::Player& player) {
    const World& world = rig.match().world();
    return WorldReader<Depot>(world).find<Porter>(world.seat(player.client().seat()).avatar)->bag;
}

inline Items bag_on_screen(Rig::Player& player) {
    return Scene<Depot>(player.client()).avatar<Porter>()->bag;
}

}  // namespace tactus::depot
