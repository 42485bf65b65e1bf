// The whole command line, for any games: `return tactus::run<MyGame, MyLobby>(argc, argv);`
#pragma once

#include <tactus/sim/game/game.hpp>

namespace tactus {

/// Returns the exit status: 0 for success, 1 if a check or run failed, 2 for bad usage or input.
int run(std::span<const GameType* const> games, int argc, const char* const* argv) noexcept;

template <class First, class... Others>
int run(int argc, const char* const* argv) {
    const std::array games{&game_type<First>(), &game_type<Others>()...};
    return run(games, argc, argv);
}

}  // namespace tactus
