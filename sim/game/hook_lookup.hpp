// Finds out whether a game has a member of a hook's name, and whether it can be called as the hook.
// The two are asked apart, so that a hook with the wrong parameters is refused and not skipped.
#pragma once

#include <type_traits>
#include <utility>

namespace tactus::detail {

/// Stands for any argument.
struct AnyArgument {
    template <class T>
    operator T&() const;
};

/// Not a function, a pointer to one, or a lambda.
template <class T>
inline constexpr bool is_plain_data =
    std::is_object_v<T> && !std::is_pointer_v<T> && !std::is_empty_v<T>;

/// For a class that cannot be derived from: whether some list of arguments calls the member.
template <class Lookup, class Game, class... Arguments>
consteval bool takes_some_arguments() {
    constexpr std::size_t most_arguments = 6;
    if constexpr (Lookup::template is_callable<Game, Arguments...>) {
        return true;
    } else if constexpr (sizeof...(Arguments) < most_arguments) {
        return takes_some_arguments<Lookup, Game, AnyArgument, Arguments...>();
    } else {
        return false;
    }
}

/// Whether the game has a function of that name: static or not, public or not, one or several, and
/// a template or not. Only a name that is ambiguous with a base's can show all of those.
template <class Lookup, class Game>
consteval bool declares() {
    if constexpr (Lookup::template is_type_or_data<Game>) {
        return false;
    } else if constexpr (std::is_final_v<Game>) {
        return Lookup::template has_address<Game> || takes_some_arguments<Lookup, Game>();
    } else {
        struct Both : Game, Lookup::Namesake {};
        return !Lookup::template has_address<Both>;
    }
}

// A member's name cannot be a template's parameter, so each hook needs a struct of its own.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TACTUS_HOOK_LOOKUP(Lookup, hook)                                                        \
    struct Lookup {                                                                             \
        struct Namesake {                                                                       \
            int hook;                                                                           \
        };                                                                                      \
        template <class Game>                                                                   \
        static constexpr bool has_address = requires { &Game::hook; };                          \
        template <class Game>                                                                   \
        using Address = decltype(&Game::hook);                                                  \
        template <class Game>                                                                   \
        static constexpr bool is_type_or_data = requires { typename Game::hook; } || requires { \
            requires is_plain_data<decltype(Game::hook)>;                                       \
        };                                                                                      \
        template <class Game, class... Arguments>                                               \
        static constexpr bool is_callable =                                                     \
            requires { Game::hook(std::declval<Arguments>()...); };                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

TACTUS_HOOK_LOOKUP(LoadHook, load);
TACTUS_HOOK_LOOKUP(StartHook, start);
TACTUS_HOOK_LOOKUP(RestoreHook, restore);
TACTUS_HOOK_LOOKUP(MigrateHook, migrate);
TACTUS_HOOK_LOOKUP(JoinHook, join);
TACTUS_HOOK_LOOKUP(DisconnectHook, disconnect);
TACTUS_HOOK_LOOKUP(ReconnectHook, reconnect);
TACTUS_HOOK_LOOKUP(LeaveHook, leave);
TACTUS_HOOK_LOOKUP(SeatChangedHandsHook, seat_changed_hands);
TACTUS_HOOK_LOOKUP(CommandHook, command);
TACTUS_HOOK_LOOKUP(SimulateHook, simulate);
TACTUS_HOOK_LOOKUP(DecideHook, decide);
TACTUS_HOOK_LOOKUP(CoastHook, coast);
TACTUS_HOOK_LOOKUP(CanSeeHook, can_see);
TACTUS_HOOK_LOOKUP(MayEditHook, may_edit);
TACTUS_HOOK_LOOKUP(SettleHook, settle);
TACTUS_HOOK_LOOKUP(TurnedBackHook, turned_back);
TACTUS_HOOK_LOOKUP(InstructHook, instruct);
TACTUS_HOOK_LOOKUP(FateHook, fate);
TACTUS_HOOK_LOOKUP(OutcomeHook, outcome);
TACTUS_HOOK_LOOKUP(HitboxesHook, hitboxes);

#undef TACTUS_HOOK_LOOKUP

}  // namespace tactus::detail
