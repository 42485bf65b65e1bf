// The lists of types in a game's declaration, and the defaults for the parts that it leaves out.
#pragma once

#include <type_traits>

namespace tactus {

/// `using Entities = Types<Player, Rocket>;`
template <class... Listed>
struct Types {};

}  // namespace tactus

namespace tactus::detail {

template <class T, class... Listed>
consteval int index_in(Types<Listed...>) {
    static_assert((std::is_same_v<T, Listed> || ...),
                  "This type is not in the game's list of Entities, Events, Commands or Outbox.");
    int index = 0;
    static_cast<void>(((std::is_same_v<T, Listed> || (++index, false)) || ...));
    return index;
}

struct Nothing {};

/// Each names the game's own type if it has one.
struct OptionalParts {
    template <class Game>
    static typename Game::Rules rules(int);
    template <class Game>
    static Nothing rules(long);
    template <class Game>
    static typename Game::Assets assets(int);
    template <class Game>
    static Nothing assets(long);
    template <class Game>
    static typename Game::Scratch scratch(int);
    template <class Game>
    static Nothing scratch(long);
    template <class Game>
    static typename Game::Luggage luggage(int);
    template <class Game>
    static Nothing luggage(long);
    template <class Game>
    static typename Game::Events events(int);
    template <class Game>
    static Types<> events(long);
    template <class Game>
    static typename Game::Commands commands(int);
    template <class Game>
    static Types<> commands(long);
    template <class Game>
    static typename Game::Outbox outbox(int);
    template <class Game>
    static Types<> outbox(long);
    template <class Game>
    static typename Game::Instructions instructions(int);
    template <class Game>
    static Types<> instructions(long);
    template <class Game>
    static typename Game::Outcome outcome(int);
    template <class Game>
    static Nothing outcome(long);
};

template <class Game>
using RulesOf = decltype(OptionalParts::rules<Game>(0));
template <class Game>
using AssetsOf = decltype(OptionalParts::assets<Game>(0));
template <class Game>
using ScratchOf = decltype(OptionalParts::scratch<Game>(0));
template <class Game>
using LuggageOf = decltype(OptionalParts::luggage<Game>(0));
template <class Game>
using EventsOf = decltype(OptionalParts::events<Game>(0));
template <class Game>
using CommandsOf = decltype(OptionalParts::commands<Game>(0));
template <class Game>
using OutboxOf = decltype(OptionalParts::outbox<Game>(0));
template <class Game>
using InstructionsOf = decltype(OptionalParts::instructions<Game>(0));
template <class Game>
using OutcomeOf = decltype(OptionalParts::outcome<Game>(0));

template <class Game, class T>
inline constexpr int kind_index = index_in<std::remove_const_t<T>>(typename Game::Entities{});
template <class Game, class T>
inline constexpr int event_index = index_in<T>(EventsOf<Game>{});
template <class Game, class T>
inline constexpr int command_index = index_in<T>(CommandsOf<Game>{});

}  // namespace tactus::detail
