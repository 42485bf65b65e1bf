// Which hooks a game has. Each that it declares is either run, or refused here in plain words.
#pragma once

#include <tactus/sim/game/hook_lookup.hpp>
#include <tactus/sim/game/play.hpp>
#include <tactus/sim/game/world_before_patch.hpp>

namespace tactus::detail {

/// Whether a function's first parameter is what a hook of this game is handed first.
template <class Game, class Function>
inline constexpr bool takes_game_first = false;

template <class Game, class Returned, class First, class... Others>
inline constexpr bool takes_game_first<Game, Returned (*)(First, Others...)> =
    std::is_base_of_v<WorldReader<Game>, std::remove_cvref_t<First>>;

/// For the names that a game may also give to a helper of its own, such as `settle(Ball&)`.
template <class Lookup, class Game>
inline constexpr bool is_meant_as_hook = [] {
    if constexpr (requires {
                      requires std::is_pointer_v<typename Lookup::template Address<Game>>;
                  }) {
        return takes_game_first<Game, typename Lookup::template Address<Game>>;
    } else {
        return declares<Lookup, Game>();
    }
}();

/// Whether a function has a WorldBeforePatch among its parameters. Only that marks a `migrate` as
/// the hook: a released game may have a helper of that name, which takes a Referee.
template <class Function>
inline constexpr bool takes_old_world = false;

template <class Returned, class... Parameters>
inline constexpr bool takes_old_world<Returned (*)(Parameters...)> =
    (std::is_same_v<std::remove_cvref_t<Parameters>, WorldBeforePatch> || ...);

/// Each is true if the hook can be called as Hooks calls it.
template <class Game>
struct Callable {
    static constexpr bool start = StartHook::is_callable<Game, Referee<Game>>;
    static constexpr bool restore = RestoreHook::is_callable<Game, Play<Game>>;
    static constexpr bool migrate =
        MigrateHook::is_callable<Game, Referee<Game>, const WorldBeforePatch&>;
    static constexpr bool join =
        JoinHook::is_callable<Game, const Referee<Game>&, const Seat&, const PlayerInfo&>;
    static constexpr bool disconnect =
        DisconnectHook::is_callable<Game, const Referee<Game>&, const Seat&>;
    static constexpr bool reconnect =
        ReconnectHook::is_callable<Game, const Referee<Game>&, const Seat&>;
    static constexpr bool plain_leave =
        LeaveHook::is_callable<Game, const Referee<Game>&, const Seat&>;
    /// Beside a plain `leave`, a template that would take a reason is a helper of the game's own.
    static constexpr bool leave_with_reason =
        LeaveHook::is_callable<Game, const Referee<Game>&, const Seat&, const Seat::LeaveReason&> &&
        (!plain_leave ||
         !LeaveHook::is_callable<Game, const Referee<Game>&, const Seat&, const To&>);
    static constexpr bool leave = plain_leave || leave_with_reason;
    static constexpr bool simulate = SimulateHook::is_callable<Game, Play<Game>>;
    static constexpr bool decide = DecideHook::is_callable<Game, Referee<Game>>;
    static constexpr bool coast = CoastHook::is_callable<Game, Referee<Game>>;
    static constexpr bool can_see =
        CanSeeHook::is_callable<Game, WorldReader<Game>, Seat&, EntityId&>;
    static constexpr bool may_edit =
        MayEditHook::is_callable<Game, Referee<Game>, Seat&, EntityId&>;
    static constexpr bool turned_back =
        TurnedBackHook::is_callable<Game, const Referee<Game>&, const Seat&>;
    static constexpr bool seat_changed_hands =
        SeatChangedHandsHook::is_callable<Game, const Referee<Game>&, const Seat&,
                                          const PlayerInfo&>;
    static constexpr bool fate = FateHook::is_callable<Game, Referee<Game>, Random>;
    static constexpr bool outcome = OutcomeHook::is_callable<Game, WorldReader<Game>>;

    static constexpr bool load = [] {
        if constexpr (requires { typename Game::Assets; }) {
            return LoadHook::is_callable<Game, const Level&, const RulesOf<Game>&, AssetsOf<Game>&>;
        } else {
            return LoadHook::is_callable<Game, const Level&, const RulesOf<Game>&>;
        }
    }();

    template <class Command>
    static constexpr bool command =
        CommandHook::is_callable<Game, Referee<Game>, Seat&, const Command&>;

    template <class Instruction>
    static constexpr bool instruct =
        InstructHook::is_callable<Game, Referee<Game>, const Instruction&>;

    template <class T>
    static constexpr bool settle =
        SettleHook::is_callable<Game, const Referee<Game>&, Seat&, Entity<T>&, const T&>;
};

template <class Game, class... EachCommand, class... EachInstruction, class... EachKind>
consteval void check_hooks_with_overloads(Types<EachCommand...>, Types<EachInstruction...>,
                                          Types<EachKind...>) {
    using Can = Callable<Game>;
    static_assert((Can::template command<EachCommand> && ...),
                  "Each of the game's Commands needs a public "
                  "`static void command(const Referee<Game>&, Seat, const TheCommand&)`.");
    static_assert(
        requires { typename Game::Commands; } || !is_meant_as_hook<CommandHook, Game>,
        "The game has command() but no `using Commands = Types<...>;`, so it would never run.");
    static_assert((Can::template instruct<EachInstruction> && ...),
                  "Each of the game's Instructions needs a public "
                  "`static void instruct(const Referee<Game>&, const TheInstruction&)`.");
    static_assert(
        requires { typename Game::Instructions; } || !is_meant_as_hook<InstructHook, Game>,
        "The game has instruct() but no `using Instructions = Types<...>;`, so it would never "
        "run.");
    static_assert(
        (Can::template settle<EachKind> || ...) ||
            !(Can::may_edit ? declares<SettleHook, Game>() : is_meant_as_hook<SettleHook, Game>),
        "The game's settle() would never run. It must be a public "
        "`static void settle(const Referee<Game>&, Seat, Entity<T>, const T& proposed)`, "
        "where T is one of its Entities.");
}

/// Refuses a hook that is missing, or that is declared and cannot be called.
template <class Game>
consteval void check_hooks() {
    using Can = Callable<Game>;
    static_assert(
        Can::join,
        "A game needs a public `static void join(const Referee<Game>&, Seat, const PlayerInfo&)`.");
    static_assert(Can::simulate,
                  "A game needs a public `static void simulate(const Play<Game>&)`.");
    static_assert(Can::load || !declares<LoadHook, Game>(),
                  "The game's load() would never run. It must be a public "
                  "`static std::optional<Problem> load(const Level&, const Rules&)`, "
                  "with `Assets&` as a third parameter if the game has Assets.");
    static_assert(Can::start || !declares<StartHook, Game>(),
                  "The game's start() would never run. It must be a public "
                  "`static void start(const Referee<Game>&)`.");
    static_assert(Can::restore || !declares<RestoreHook, Game>(),
                  "The game's restore() would never run. It must be a public "
                  "`static void restore(const Play<Game>&)`.");
    static_assert(
        Can::migrate ||
            !(
                requires { requires takes_old_world<decltype(&Game::migrate)>; } ||
                requires(Game& game, const Referee<Game>& referee, const WorldBeforePatch& old) {
                    game.migrate(referee, old);
                } || (declares<MigrateHook, Game>() && requires { Game::migration_drops; })),
        "The game's migrate() would never run. It must be a public "
        "`static void migrate(const Referee<Game>&, const WorldBeforePatch&)`.");
    static_assert(Can::disconnect || !declares<DisconnectHook, Game>(),
                  "The game's disconnect() would never run. It must be a public "
                  "`static void disconnect(const Referee<Game>&, Seat)`.");
    static_assert(Can::reconnect || !declares<ReconnectHook, Game>(),
                  "The game's reconnect() would never run. It must be a public "
                  "`static void reconnect(const Referee<Game>&, Seat)`.");
    static_assert(Can::leave || !declares<LeaveHook, Game>(),
                  "The game's leave() would never run. It must be a public "
                  "`static void leave(const Referee<Game>&, Seat)`, with `Seat::LeaveReason` as a "
                  "third parameter if it wants to know why.");
    static_assert(Can::decide || !declares<DecideHook, Game>(),
                  "The game's decide() would never run. It must be a public "
                  "`static void decide(const Referee<Game>&)`.");
    static_assert(Can::coast || !declares<CoastHook, Game>(),
                  "The game's coast() would never run. It must be a public "
                  "`static void coast(const Referee<Game>&)`.");
    static_assert(Can::can_see || !declares<CanSeeHook, Game>(),
                  "The game's can_see() would never run. It must be a public "
                  "`static bool can_see(const WorldReader<Game>&, Seat, EntityId)`.");
    static_assert(Can::may_edit || !declares<MayEditHook, Game>(),
                  "The game's may_edit() would never run. It must be a public "
                  "`static bool may_edit(const Referee<Game>&, Seat, EntityId)`.");
    static_assert(Can::turned_back || !declares<TurnedBackHook, Game>(),
                  "The game's turned_back() would never run. It must be a public "
                  "`static void turned_back(const Referee<Game>&, Seat)`.");
    static_assert(Can::seat_changed_hands || !declares<SeatChangedHandsHook, Game>(),
                  "The game's seat_changed_hands() would never run. It must be a public `static "
                  "void seat_changed_hands(const Referee<Game>&, Seat, const PlayerInfo&)`.");
    static_assert(Can::fate || !declares<FateHook, Game>(),
                  "The game's fate() would never run. It must be a public "
                  "`static void fate(const Referee<Game>&, Random)`.");
    static_assert(
        Can::outcome || !requires { typename Game::Outcome; },
        "A game with an Outcome needs a public "
        "`static Outcome outcome(const WorldReader<Game>&)`.");
    static_assert(
        !is_meant_as_hook<OutcomeHook, Game> || requires { typename Game::Outcome; },
        "The game has outcome() but no `using Outcome = ...;`, so it would never run.");
    check_hooks_with_overloads<Game>(CommandsOf<Game>{}, InstructionsOf<Game>{},
                                     typename Game::Entities{});
}

/// In the order of docs/game-api.md.
template <class Game>
std::vector<std::string_view> hook_names() {
    using Can = Callable<Game>;
    std::vector<std::string_view> names;
    const auto add_if = [&](bool is_found, std::string_view name) {
        if (is_found) {
            names.push_back(name);
        }
    };
    add_if(Can::load, "load");
    add_if(Can::start, "start");
    add_if(Can::restore, "restore");
    add_if(Can::migrate, "migrate");
    add_if(Can::join, "join");
    add_if(Can::disconnect, "disconnect");
    add_if(Can::reconnect, "reconnect");
    add_if(Can::leave, "leave");
    add_if(!std::is_same_v<CommandsOf<Game>, Types<>>, "command");
    add_if(Can::simulate, "simulate");
    add_if(Can::decide, "decide");
    add_if(Can::coast, "coast");
    add_if(Can::can_see, "can_see");
    add_if(Can::may_edit, "may_edit");
    add_if([]<class... Listed>(Types<Listed...>) { return (Can::template settle<Listed> || ...); }(
               typename Game::Entities{}),
           "settle");
    add_if(Can::seat_changed_hands, "seat_changed_hands");
    add_if(Can::turned_back, "turned_back");
    add_if(!std::is_same_v<InstructionsOf<Game>, Types<>>, "instruct");
    add_if(Can::fate, "fate");
    add_if(Can::outcome, "outcome");
    return names;
}

}  // namespace tactus::detail
