// The bundled games and maps, with changes for a test laid over them.
#pragma once

#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/games/arena/arena.hpp>
#include <tactus/games/duel/duel.hpp>
#include <tactus/games/outpost/outpost.hpp>
#include <tactus/games/realm/realm.hpp>

namespace tactus::detail {

inline Games bundled_games() {
    static const std::array games{&game_type<arena::Arena>(), &game_type<realm::Realm>(),
                                  &game_type<duel::Duel>(), &game_type<outpost::Outpost>()};
    return games;
}

inline HostedMap bundled_map(const std::string& name, const std::string& changes = "") {
    ConfigTable file = ConfigTable::parse("extends = '" + name + "'\n" + changes,
                                          TACTUS_SOURCE_DIR "/configs/maps/test.toml");
    inherit(file);
    return read_map_config(file, bundled_games());
}

}  // namespace tactus::detail
