// The bundled games, and the line that stands for one's result in world-hashes.txt.
#pragma once

#include <cinttypes>
#include <cstdio>

#include <tactus/games/arena/arena.hpp>
#include <tactus/games/duel/duel.hpp>
#include <tactus/games/outpost/outpost.hpp>
#include <tactus/games/realm/realm.hpp>

namespace tactus::detail {

inline std::array<const GameType*, 4> pinned_games() {
    return {&game_type<arena::Arena>(), &game_type<realm::Realm>(), &game_type<duel::Duel>(),
            &game_type<outpost::Outpost>()};
}

inline void print_hash(const World& world) {
    std::printf("%s %016" PRIx64 "\n", world.map().game().name.c_str(), world.hash());
}

}  // namespace tactus::detail
