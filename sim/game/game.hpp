// The one header that a game includes. A game is a struct of types and static functions, which
// docs/game-api.md describes; `game_type<MyGame>()` turns it into what the engine runs.
#pragma once

#include <tactus/sim/game/play.hpp>
#include <tactus/sim/game/scene.hpp>
#include <tactus/sim/schema/fields.hpp>

namespace tactus::detail {
template <class T>
Kind kind_of() {
    static_assert(
        requires { EntityKind{T::kind}; },
        "An entity needs `static constexpr tactus::EntityKind kind{.name = ...};`.");
    Kind::HitboxFunction hitboxes = nullptr;
    if constexpr (requires { &T::hitboxes; }) {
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

/// The game's hooks behind erased signatures. A hook is looked for by name alone, so one with the
/// wrong parameters is a compile error instead of being skipped.
template <class Game>
struct Hooks {
    static Result<std::shared_ptr<const void>> load_assets(const Level& level, const void* rules) {
        auto assets = std::make_shared<AssetsOf<Game>>();
        if constexpr (requires { &Game::load; }) {
            const auto& typed_rules = *static_cast<const RulesOf<Game>*>(rules);
            std::optional<Problem> problem;
            if constexpr (requires { typename Game::Assets; }) {
                problem = Game::load(level, typed_rules, *assets);
            } else {
                problem = Game::load(level, typed_rules);
            }
            if (problem) {
                return *problem;
            }
        }
        return std::shared_ptr<const void>(std::move(assets));
    }

    static std::shared_ptr<void> make_scratch() { return std::make_shared<ScratchOf<Game>>(); }

    static void start([[maybe_unused]] StepContext& context) {
        if constexpr (requires { &Game::start; }) {
            Game::start(Referee<Game>(context));
        }
    }

    static void restore([[maybe_unused]] StepContext& context) {
        if constexpr (requires { &Game::restore; }) {
            Game::restore(Play<Game>(context));
        }
    }

    static void change_seat(StepContext& context, const SeatChange& change) {
        const Referee<Game> referee(context);
        if (change.kind == SeatChange::Kind::join) {
            Game::join(referee, change.seat, change.player);
        }
        if constexpr (requires { &Game::disconnect; }) {
            if (change.kind == SeatChange::Kind::disconnect) {
                Game::disconnect(referee, change.seat);
            }
        }
        if constexpr (requires { &Game::reconnect; }) {
            if (change.kind == SeatChange::Kind::reconnect) {
                Game::reconnect(referee, change.seat);
            }
        }
        if constexpr (requires { &Game::turned_back; }) {
            if (change.kind == SeatChange::Kind::turned_back) {
                Game::turned_back(referee, change.seat);
            }
        }
        if constexpr (requires { &Game::leave; }) {
            if (change.kind == SeatChange::Kind::leave) {
                Game::leave(referee, change.seat);
            }
        }
    }

    /// Calls `visit` with the message as the struct that it is.
    template <class... Listed>
    static void as_typed(Types<Listed...>, [[maybe_unused]] int type,
                         [[maybe_unused]] const void* message, [[maybe_unused]] auto visit) {
        static_cast<void>(
            ((type-- == 0 && (visit(*static_cast<const Listed*>(message)), true)) || ...));
    }

    static void command(StepContext& context, Seat seat, int type, const void* command) {
        as_typed(CommandsOf<Game>{}, type, command,
                 [&]<class Typed, class Its = Game>(const Typed& typed) {
                     Its::command(Referee<Game>(context), seat, typed);
                 });
    }

    static void instruct(StepContext& context, int type, const void* instruction) {
        as_typed(InstructionsOf<Game>{}, type, instruction,
                 [&]<class Typed, class Its = Game>(const Typed& typed) {
                     Its::instruct(Referee<Game>(context), typed);
                 });
    }

    static void write_outcome([[maybe_unused]] const World& world,
                              [[maybe_unused]] ByteWriter& out) {
        if constexpr (requires { typename Game::Outcome; }) {
            const typename Game::Outcome outcome = Game::outcome(WorldReader<Game>(world));
            world.map().game().outcome.encode(&outcome, out);
        }
    }

    static void settle(StepContext& context, Seat seat, int kind, EntityId id,
                       const std::uint8_t* proposed) {
        const Referee<Game> referee(context);
        const auto settle_as = [&]<class T>(Entity<T> entity) {
            if constexpr (requires { Game::settle(referee, seat, entity, *entity); }) {
                if (kind == kind_index<Game, T>) {
                    Game::settle(referee, seat, entity, *Entity<const T>{proposed, id.slot});
                }
            }
        };
        [&]<class... Listed>(Types<Listed...>) {
            (settle_as(referee.template find<Listed>(id)), ...);
        }(typename Game::Entities{});
    }

    /// The hooks whose absence the engine acts on.
    static void add_optional(GameType& type) {
        if constexpr (requires { &Game::coast; }) {
            type.coast = [](StepContext& context) { Game::coast(Referee<Game>(context)); };
        }
        if constexpr (requires { &Game::fate; }) {
            type.fate = [](StepContext& context, std::uint64_t seed) {
                Game::fate(Referee<Game>(context), Random{seed});
            };
        }
        if constexpr (requires { &Game::can_see; }) {
            type.can_see = [](const World& world, Seat seat, EntityId id) {
                return Game::can_see(WorldReader<Game>(world), seat, id);
            };
        }
        if constexpr (requires { &Game::may_edit; }) {
            type.may_edit = [](StepContext& context, Seat seat, EntityId id) {
                return Game::may_edit(Referee<Game>(context), seat, id);
            };
        }
        type.settle = settle;
    }

    static void simulate(StepContext& context) { Game::simulate(Play<Game>(context)); }

    static void decide([[maybe_unused]] StepContext& context) {
        if constexpr (requires { &Game::decide; }) {
            Game::decide(Referee<Game>(context));
        }
    }
};

/// The game's bot; one that stands still if it has none.
template <class Game>
class BotOf final : public AnyBot {
public:
    explicit BotOf(std::uint64_t seed) : random_{seed} {}

    static std::unique_ptr<AnyBot> make(std::uint64_t seed) {
        return std::make_unique<BotOf>(seed);
    }

    void think(SceneSource& scene, void* input) override {
        store<typename Game::Input>(input, bot_.think(Scene<Game>(scene), random_));
    }

private:
    struct Idle {
        typename Game::Input think(const Scene<Game>&, Random&) const { return {}; }
    };

    template <class Any = Game>
    static typename Any::Bot choose(int);
    static Idle choose(long);

    decltype(choose(0)) bot_{};
    Random random_;
};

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
    static_assert(
        requires { &Game::join, &Game::simulate; },
        "A game needs the static functions join() and simulate().");
    using Hooks = Hooks<Game>;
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
            .outbox = messages_of(OutboxOf<Game>{}, max_backend_message_bytes),
            .instructions = messages_of(InstructionsOf<Game>{}, max_backend_message_bytes),
            .outcome = {layout_of<OutcomeOf<Game>>("outcome"), Precision::exact, max_outcome_bytes},
            .load_assets = Hooks::load_assets,
            .make_scratch = Hooks::make_scratch,
            .make_bot = BotOf<Game>::make,
            .start = Hooks::start,
            .restore = Hooks::restore,
            .change_seat = Hooks::change_seat,
            .command = Hooks::command,
            .instruct = Hooks::instruct,
            .write_outcome = Hooks::write_outcome,
            .simulate = Hooks::simulate,
            .decide = Hooks::decide,
        };
        Hooks::add_optional(game);
        game.declare_edits();
        game.seal();
        return game;
    }();
    return type;
}

}  // namespace tactus::detail
