// Refuses the likely misspellings of a hook's name. A function counts as one only if the game lacks
// the hook itself, and the function looks like that hook and not like a helper.
#pragma once

#include <tactus/sim/game/hook_checks.hpp>

namespace tactus::detail {

template <class Function>
inline constexpr bool returns_void = false;

template <class... Parameters>
inline constexpr bool returns_void<void (*)(Parameters...)> = true;

/// It looks like the hook if it takes the hook's arguments or what a hook is handed first, and
/// returns nothing, or something, as the hook does.
#define TACTUS_REFUSE(hook, spelling, ...)                                                         \
    static_assert(                                                                                 \
        !requires { requires std::is_void_v<decltype(game.spelling(__VA_ARGS__))> == is_void; } && \
            !requires {                                                                            \
                requires takes_game_first<Game, decltype(&Game::spelling)> &&                      \
                             returns_void<decltype(&Game::spelling)> == is_void;                   \
            },                                                                                     \
        "The game's " #spelling "() would never run. The hook is named " #hook "().")

/// The other ways in which people name functions: Decide, on_decide, onDecide and OnDecide.
#define TACTUS_REFUSE_STYLES(hook, Capitalised, ...)   \
    TACTUS_REFUSE(hook, Capitalised, __VA_ARGS__);     \
    TACTUS_REFUSE(hook, on_##hook, __VA_ARGS__);       \
    TACTUS_REFUSE(hook, on##Capitalised, __VA_ARGS__); \
    TACTUS_REFUSE(hook, On##Capitalised, __VA_ARGS__)

/// A released game may have a helper with any such name, but none that takes the old world.
#define TACTUS_REFUSE_MIGRATE(spelling)                                     \
    static_assert(                                                          \
        !requires { requires takes_old_world<decltype(&Game::spelling)>; }, \
        "The game's " #spelling "() would never run. The hook is named migrate().")

/// It is instantiated and never called. Its parameters are the arguments that hooks take.
template <class Game>
void check_hook_spellings([[maybe_unused]] Game& game,
                          [[maybe_unused]] const Referee<Game>& referee,
                          [[maybe_unused]] const Play<Game>& play,
                          [[maybe_unused]] const WorldReader<Game>& world,
                          [[maybe_unused]] const Level& level,
                          [[maybe_unused]] const RulesOf<Game>& rules,
                          [[maybe_unused]] AssetsOf<Game>& assets, [[maybe_unused]] Seat seat,
                          [[maybe_unused]] EntityId id, [[maybe_unused]] Random random,
                          [[maybe_unused]] AnyArgument any) {
    if constexpr (!declares<LoadHook, Game>()) {
        constexpr bool is_void = false;
        TACTUS_REFUSE_STYLES(load, Load, level, rules);
        TACTUS_REFUSE(load, loads, level, rules);
        TACTUS_REFUSE_STYLES(load, Load, level, rules, assets);
    }
    if constexpr (!declares<StartHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(start, Start, referee);
        TACTUS_REFUSE(start, starts, referee);
        TACTUS_REFUSE(start, started, referee);
    }
    if constexpr (!declares<RestoreHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(restore, Restore, play);
        TACTUS_REFUSE(restore, restores, play);
        TACTUS_REFUSE(restore, restored, play);
    }
    if constexpr (!Callable<Game>::migrate) {
        TACTUS_REFUSE_MIGRATE(Migrate);
        TACTUS_REFUSE_MIGRATE(on_migrate);
        TACTUS_REFUSE_MIGRATE(onMigrate);
        TACTUS_REFUSE_MIGRATE(OnMigrate);
        TACTUS_REFUSE_MIGRATE(migrates);
        TACTUS_REFUSE_MIGRATE(migrated);
        TACTUS_REFUSE_MIGRATE(migration);
        TACTUS_REFUSE_MIGRATE(upgrade);
    }
    if constexpr (!declares<DisconnectHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(disconnect, Disconnect, referee, seat);
        TACTUS_REFUSE(disconnect, disconnects, referee, seat);
        TACTUS_REFUSE(disconnect, disconnected, referee, seat);
        TACTUS_REFUSE(disconnect, disconect, referee, seat);
        TACTUS_REFUSE(disconnect, dissconnect, referee, seat);
        TACTUS_REFUSE(disconnect, on_disconnected, referee, seat);
    }
    if constexpr (!declares<ReconnectHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(reconnect, Reconnect, referee, seat);
        TACTUS_REFUSE(reconnect, reconnects, referee, seat);
        TACTUS_REFUSE(reconnect, reconnected, referee, seat);
        TACTUS_REFUSE(reconnect, reconect, referee, seat);
        TACTUS_REFUSE(reconnect, on_reconnected, referee, seat);
    }
    if constexpr (!declares<LeaveHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(leave, Leave, referee, seat);
        TACTUS_REFUSE(leave, leaves, referee, seat);
        TACTUS_REFUSE(leave, left, referee, seat);
        TACTUS_REFUSE(leave, leav, referee, seat);
        TACTUS_REFUSE(leave, on_left, referee, seat);
    }
    if constexpr (!declares<CommandHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(command, Command, referee, seat, any);
        TACTUS_REFUSE(command, commands, referee, seat, any);
        TACTUS_REFUSE(command, comand, referee, seat, any);
    }
    if constexpr (!declares<DecideHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(decide, Decide, referee);
        TACTUS_REFUSE(decide, decides, referee);
        TACTUS_REFUSE(decide, decided, referee);
        TACTUS_REFUSE(decide, decied, referee);
        TACTUS_REFUSE(decide, dicide, referee);
        TACTUS_REFUSE(decide, deside, referee);
        TACTUS_REFUSE(decide, decid, referee);
    }
    if constexpr (!declares<CoastHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(coast, Coast, referee);
        TACTUS_REFUSE(coast, coasts, referee);
        TACTUS_REFUSE(coast, coasting, referee);
    }
    if constexpr (!declares<CanSeeHook, Game>()) {
        constexpr bool is_void = false;
        TACTUS_REFUSE_STYLES(can_see, CanSee, world, seat, id);
        TACTUS_REFUSE(can_see, cansee, world, seat, id);
        TACTUS_REFUSE(can_see, canSee, world, seat, id);
    }
    if constexpr (!declares<MayEditHook, Game>()) {
        constexpr bool is_void = false;
        TACTUS_REFUSE_STYLES(may_edit, MayEdit, referee, seat, id);
        TACTUS_REFUSE(may_edit, mayedit, referee, seat, id);
        TACTUS_REFUSE(may_edit, mayEdit, referee, seat, id);
    }
    if constexpr (!declares<SettleHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(settle, Settle, referee, seat, any, any);
        TACTUS_REFUSE(settle, settles, referee, seat, any, any);
        TACTUS_REFUSE(settle, settled, referee, seat, any, any);
        TACTUS_REFUSE(settle, setle, referee, seat, any, any);
        TACTUS_REFUSE(settle, settel, referee, seat, any, any);
    }
    if constexpr (!declares<TurnedBackHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(turned_back, TurnedBack, referee, seat);
        TACTUS_REFUSE(turned_back, turnedback, referee, seat);
        TACTUS_REFUSE(turned_back, turnedBack, referee, seat);
        TACTUS_REFUSE(turned_back, turn_back, referee, seat);
        TACTUS_REFUSE(turned_back, turns_back, referee, seat);
    }
    if constexpr (!declares<InstructHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(instruct, Instruct, referee, any);
        TACTUS_REFUSE(instruct, instructs, referee, any);
        TACTUS_REFUSE(instruct, instruction, referee, any);
        TACTUS_REFUSE(instruct, on_instruction, referee, any);
    }
    if constexpr (!declares<FateHook, Game>()) {
        constexpr bool is_void = true;
        TACTUS_REFUSE_STYLES(fate, Fate, referee, random);
        TACTUS_REFUSE(fate, fates, referee, random);
    }
    if constexpr (!declares<OutcomeHook, Game>()) {
        constexpr bool is_void = false;
        TACTUS_REFUSE_STYLES(outcome, Outcome, world);
        TACTUS_REFUSE(outcome, outcomes, world);
    }
}

#undef TACTUS_REFUSE_MIGRATE
#undef TACTUS_REFUSE_STYLES
#undef TACTUS_REFUSE

}  // namespace tactus::detail
