// Calls a game's hooks, behind signatures that name none of its types.
#pragma once

#include <tactus/sim/game/hook_checks.hpp>

namespace tactus::detail {

/// Those that are not callable do nothing: check_hooks has refused any that the game declares.
template <class Game>
struct Hooks {
    static Result<std::shared_ptr<const void>> load_assets(const Level& level, const void* rules) {
        auto assets = std::make_shared<AssetsOf<Game>>();
        if constexpr (Callable<Game>::load) {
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
        if constexpr (Callable<Game>::start) {
            Game::start(Referee<Game>(context));
        }
    }

    static void restore([[maybe_unused]] StepContext& context) {
        if constexpr (Callable<Game>::restore) {
            Game::restore(Play<Game>(context));
        }
    }

    static void change_seat(StepContext& context, const SeatChange& change) {
        const Referee<Game> referee(context);
        if constexpr (Callable<Game>::join) {
            if (change.joins()) {
                Game::join(referee, change.seat, context.step_input.player_of(change));
            }
        }
        if constexpr (Callable<Game>::seat_changed_hands) {
            if (change.passes()) {
                Game::seat_changed_hands(referee, change.seat,
                                         context.step_input.player_of(change));
            }
        }
        if constexpr (Callable<Game>::disconnect) {
            if (change.kind == SeatChange::Kind::disconnect) {
                Game::disconnect(referee, change.seat);
            }
        }
        if constexpr (Callable<Game>::reconnect) {
            if (change.kind == SeatChange::Kind::reconnect) {
                Game::reconnect(referee, change.seat);
            }
        }
        if constexpr (Callable<Game>::turned_back) {
            if (change.kind == SeatChange::Kind::turned_back) {
                Game::turned_back(referee, change.seat);
            }
        }
        if constexpr (Callable<Game>::leave_with_reason) {
            if (change.kind == SeatChange::Kind::leave) {
                Game::leave(referee, change.seat, change.reason);
            }
        } else if constexpr (Callable<Game>::leave) {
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

    // `Its` puts off the look-up of a hook that the game may not have.
    static void command(StepContext& context, Seat seat, int type, const void* command) {
        as_typed(CommandsOf<Game>{}, type, command,
                 [&]<class Typed, class Its = Game>(const Typed& typed) {
                     if constexpr (Callable<Game>::template command<Typed>) {
                         Its::command(Referee<Game>(context), seat, typed);
                     }
                 });
    }

    static void instruct(StepContext& context, int type, const void* instruction) {
        as_typed(InstructionsOf<Game>{}, type, instruction,
                 [&]<class Typed, class Its = Game>(const Typed& typed) {
                     if constexpr (Callable<Game>::template instruct<Typed>) {
                         Its::instruct(Referee<Game>(context), typed);
                     }
                 });
    }

    static void write_outcome([[maybe_unused]] const World& world,
                              [[maybe_unused]] ByteWriter& out) {
        if constexpr (requires { typename Game::Outcome; } && Callable<Game>::outcome) {
            const typename Game::Outcome outcome = Game::outcome(WorldReader<Game>(world));
            world.map().game().outcome.encode(&outcome, out);
        }
    }

    static void settle(StepContext& context, Seat seat, int kind, EntityId id,
                       const std::uint8_t* proposed) {
        const Referee<Game> referee(context);
        const auto settle_as = [&]<class T, class Its = Game>(Entity<T> entity) {
            if constexpr (Callable<Game>::template settle<T>) {
                if (kind == kind_index<Game, T>) {
                    Its::settle(referee, seat, entity, *Entity<const T>{proposed, id.slot});
                }
            }
        };
        [&]<class... Listed>(Types<Listed...>) {
            (settle_as(referee.template find<Listed>(id)), ...);
        }(typename Game::Entities{});
    }

    /// The hooks whose absence the engine acts on.
    static void add_optional(GameType& type) {
        if constexpr (Callable<Game>::coast) {
            type.coast = [](StepContext& context) { Game::coast(Referee<Game>(context)); };
        }
        if constexpr (Callable<Game>::fate) {
            type.fate = [](StepContext& context, std::uint64_t seed) {
                Game::fate(Referee<Game>(context), Random{seed});
            };
        }
        if constexpr (Callable<Game>::can_see) {
            type.can_see = [](const World& world, Seat seat, EntityId id) {
                return Game::can_see(WorldReader<Game>(world), seat, id);
            };
        }
        if constexpr (Callable<Game>::may_edit) {
            type.may_edit = [](StepContext& context, Seat seat, EntityId id) {
                return Game::may_edit(Referee<Game>(context), seat, id);
            };
        }
        if constexpr (Callable<Game>::migrate) {
            type.migrate = [](StepContext& context, const WorldMigration& migration) {
                const WorldBeforePatch old_world(migration);
                Game::migrate(Referee<Game>(context), old_world);
            };
        }
        type.takes_leave_reasons = Callable<Game>::leave_with_reason;
        type.hands_seats_over = Callable<Game>::seat_changed_hands;
#ifdef TACTUS_CHECK_OVERFLOW
        type.checks_overflow = true;
#endif
        type.settle = settle;
        type.settled_kinds = []<class... Listed>(Types<Listed...>) {
            return std::vector<bool>{Callable<Game>::template settle<Listed>...};
        }(typename Game::Entities{});
    }

    static void simulate([[maybe_unused]] StepContext& context) {
        if constexpr (Callable<Game>::simulate) {
            Game::simulate(Play<Game>(context));
        }
    }

    static void decide([[maybe_unused]] StepContext& context) {
        if constexpr (Callable<Game>::decide) {
            Game::decide(Referee<Game>(context));
        }
    }
};

}  // namespace tactus::detail
