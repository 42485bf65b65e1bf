// Turns a game, which is a struct of types and static functions, into the GameType that the engine
// runs. docs/game-api.md describes the struct.
#pragma once

#include <tactus/sim/game/bot.hpp>
#include <tactus/sim/game/hook_spellings.hpp>
#include <tactus/sim/game/hooks.hpp>
#include <tactus/sim/schema/fields.hpp>

namespace tactus::detail {
template <class T>
Kind kind_of() {
    static_assert(
        requires { EntityKind{T::kind}; },
        "An entity needs `static constexpr tactus::EntityKind kind{.name = ...};`.");
    Kind::HitboxFunction hitboxes = nullptr;
    constexpr bool has_hitboxes =
        requires(const T& entity, Hitboxes& out) { entity.hitboxes(out); };
    static_assert(has_hitboxes || !declares<HitboxesHook, T>(),
                  "An entity's hitboxes() would never run. It must be a public `void "
                  "hitboxes(Hitboxes&) const`.");
    if constexpr (has_hitboxes) {
        hitboxes = [](const void* state, Hitboxes& out) {
            static_cast<const T*>(state)->hitboxes(out);
        };
    }
    return {T::kind, layout_of<T>(T::kind.name), hitboxes};
}

template <class... Listed>
std::vector<Kind> kinds_of(Types<Listed...>) {
    return {kind_of<Listed>()...};
}

template <class... Listed>
std::vector<MessageType> messages_of(Types<Listed...>,
                                     [[maybe_unused]] std::size_t limit_bytes = max_message_bytes) {
    static_assert((requires { std::string_view{Listed::name}; } && ...),
                  "An event, command, outbox message or instruction needs "
                  " `static constexpr std::string_view name = ...;`.");
    return {MessageType(layout_of<Listed>(Listed::name), Precision::declared, limit_bytes)...};
}

template <class Game>
const GameType& game_type() {
    static_assert(
        requires { std::string_view{Game::name}, int{Game::version}; },
        "A game needs a static constexpr `name` and `version`.");
    static_assert(
        requires {
            typename Game::Input;
            typename Game::Entities;
        }, "A game needs `using Input = ...;` and `using Entities = Types<...>;`.");
    check_hooks<Game>();
    static_cast<void>(&check_hook_spellings<Game>);
    static const GameType type = [] {
        GameType game{
            .name = std::string(Game::name),
            .version = Game::version,
            .input = {layout_of<typename Game::Input>("input"), Precision::declared,
                      max_input_bytes},
            .rules = {layout_of<RulesOf<Game>>("rules"), Precision::exact, max_transfer_bytes},
            .kinds = kinds_of(typename Game::Entities{}),
            .events = messages_of(EventsOf<Game>{}),
            .commands = messages_of(CommandsOf<Game>{}),
            .luggage = {layout_of<LuggageOf<Game>>("luggage"), Precision::exact, max_luggage_bytes},
            .outbox = messages_of(OutboxOf<Game>{}, max_outbox_message_bytes),
            .instructions = messages_of(InstructionsOf<Game>{}, max_instruction_bytes),
            .outcome = {layout_of<OutcomeOf<Game>>("outcome"), Precision::exact, max_outcome_bytes},
            .load_assets = Hooks<Game>::load_assets,
            .make_scratch = Hooks<Game>::make_scratch,
            .make_bot = BotOf<Game>::make,
            .start = Hooks<Game>::start,
            .restore = Hooks<Game>::restore,
            .change_seat = Hooks<Game>::change_seat,
            .command = Hooks<Game>::command,
            .instruct = Hooks<Game>::instruct,
            .write_outcome = Hooks<Game>::write_outcome,
            .simulate = Hooks<Game>::simulate,
            .decide = Hooks<Game>::decide,
        };
        Hooks<Game>::add_optional(game);
        if constexpr (requires { Game::migration_drops; }) {
            for (const std::string_view name : Game::migration_drops) {
                game.migration_drops.emplace_back(name);
            }
        }
        game.hooks = hook_names<Game>();
        game.declare_edits();
        game.seal();
        return game;
    }();
    return type;
}

}  // namespace tactus::detail
