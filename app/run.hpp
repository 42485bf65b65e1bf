// The whole command line, for any games: `return tactus::run<MyGame, MyLobby>(argc, argv);`
#pragma once

#include <tactus/sim/game/game.hpp>

namespace tactus::detail {

/// Returns the exit status: 0 for success, 1 if a check or run failed, 2 for bad usage or input.
int run_games(std::span<const GameType* const> games, int argc, const char* const* argv) noexcept;

}  // namespace tactus::detail

namespace tactus {

template <class First, class... Others>
int run(int argc, const char* const* argv) {
    const std::array games{&detail::game_type<First>(), &detail::game_type<Others>()...};
    return detail::run_games(games, argc, argv);
}

}  // namespace tactus
