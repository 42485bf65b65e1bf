#include <tactus/core/assert.hpp>
#include <tactus/sim/schema/edit.hpp>
#include <tactus/sim/world/added_kinds.hpp>
#include <tactus/sim/world/saved_world.hpp>
#include <tactus/sim/world/simulation.hpp>
#include <tactus/sim/world/world_migration.hpp>

namespace tactus::detail {

Simulation::Simulation(const Map& map, const WorldHeader& start, StepOutput&& output)
    : world_(map), rewind_buffer_(map), zones_(map), scratch_(map.game().make_scratch()) {
    world_.header() = start;
    const StepInput nothing(map);
    StepContext context{world_, nothing, rewind_buffer_, output, scratch_.get()};
    map.game().start(context);
    map.game().restore(context);
    rewind_buffer_.record(world_);
}

std::size_t Simulation::saved_room(std::int64_t rewind_steps) const {
    return saved_world_room(world_.map()) + rewind_buffer_.saved_room(rewind_steps);
}

void Simulation::save(std::int64_t rewind_steps, ByteWriter& out) const {
    save_world(world_, out);
    rewind_buffer_.save(world_.step(), rewind_steps, out);
}

std::optional<Problem> Simulation::restore(ByteReader& in) {
    std::optional<Problem> mismatch = restore_without_hooks(in);
    if (!mismatch && in.ok()) {
        rebuild_scratch();
    }
    return mismatch;
}

std::optional<Problem> Simulation::restore_without_hooks(ByteReader& in) {
    if (std::optional<Problem> mismatch = restore_world(in, world_)) {
        return mismatch;
    }
    rewind_buffer_.restore(world_, in);
    if (in.ok()) {
        scratch_ = world_.map().game().make_scratch();
    }
    return {};
}

void Simulation::migrate(const WorldMigration& migration, StepOutput& output,
                         FunctionRef<PlayerIdentity(Seat)> player_in) {
    const GameType& game = world_.map().game();
    StepInput nothing(world_.map());
    nothing.begin(world_.step() + 1);
    nothing.see_the_present();
    StepContext context{world_, nothing, rewind_buffer_, output, scratch_.get()};
    if (game.migrate != nullptr) {
        migration.report().note("migrate()", "the game's hook ran");
        game.migrate(context, migration);
    }
    if (!migration.report().problem()) {
        populate_added_kinds(context, migration, player_in);
        rewind_buffer_.record(world_);
        rebuild_scratch();
    }
}

void Simulation::rewind_to(const Simulation& other) {
    world_ = other.world_;
    rewind_buffer_.record(world_);
    rebuild_scratch();
}

void Simulation::rebuild_scratch() {
    const StepInput nothing(world_.map());
    StepOutput nowhere;
    StepContext context{world_, nothing, rewind_buffer_, nowhere, scratch_.get()};
    world_.map().game().restore(context);
}

void Simulation::advance(const StepInput& step_input, StepOutput& output) {
    require(step_input.step() == world_.step() + 1, "step inputs are applied in order");
    const GameType& game = world_.map().game();
    StepContext context{world_, step_input, rewind_buffer_, output, scratch_.get()};
    const bool coasts = game.coast != nullptr && world_.header().occupied_seats == 0 &&
                        step_input.seat_changes().empty() && !step_input.instruction();
    if (!coasts && rewind_buffer_.newest() != world_.step()) [[unlikely]] {
        // Coasting records nothing in the rewind buffer, so start it again from the present, as a
        // copy that was restored meanwhile does.
        rewind_buffer_.record(world_);
    }
    world_.header().step = step_input.step();
    if (step_input.fate() && game.fate != nullptr) [[unlikely]] {
        Zones::wake_all(world_);
        game.fate(context, *step_input.fate());
    }
    if (coasts) {
        if (step_input.step().number % world_.map().rate().per_second == 0) {
            Zones::wake_all(world_);
            game.coast(context);
        }
        return;
    }
    for (const SeatChange& change : step_input.seat_changes()) {
        change_seat(context, change);
    }
    if (const std::optional<int> type = step_input.instruction()) {
        game.instruct(context, *type, step_input.instruction_struct());
    }
    for (std::size_t index = 0; index < step_input.commands().size(); ++index) {
        const StepInput::Command& command = step_input.commands()[index];
        if (world_.seat(command.seat).occupied) {
            run_command(context, command, step_input.command_struct(index));
        }
    }
    zones_.update(world_);
    game.simulate(context);
    game.decide(context);
    keep_spectators_watching();
    rewind_buffer_.record(world_);
}

void Simulation::run_command(StepContext& context, const StepInput::Command& command,
                             const void* state) {
    const GameType& game = world_.map().game();
    const auto edited = std::ranges::find(game.edit_commands, command.type);
    if (edited == game.edit_commands.end()) {
        game.command(context, command.seat, command.type, state);
    } else {
        edit(context, command.seat, static_cast<int>(edited - game.edit_commands.begin()),
             static_cast<const std::uint8_t*>(state));
    }
}

void Simulation::edit(StepContext& context, Seat seat, int kind_index,
                      const std::uint8_t* message) {
    const GameType& game = world_.map().game();
    const Kind& kind = game.kinds[kind_index];
    const EntityId target = load<EditHeader>(message).target;
    const auto exists = [&] {
        return world_.contains(target) && world_.map().pool_of_slot(target.slot).kind == &kind;
    };
    if (!exists() || !game.may_edit(context, seat, target) || !exists()) {
        return;
    }
    std::uint8_t* stored = world_.stored(target.slot);
    apply_edit(kind, Conflict::merge, message, stored);
    apply_edit(kind, Conflict::last_write_wins, message, stored);

    alignas(EntityHeader) std::array<std::uint8_t, max_entity_bytes> proposed;
    std::memcpy(proposed.data(), stored, kind.layout().size());
    if (apply_edit(kind, Conflict::server_decides, message, proposed.data())) {
        game.settle(context, seat, kind_index, target, proposed.data());
    }
}

void Simulation::keep_spectators_watching() {
    if (world_.header().eliminated_seats == 0) {
        return;
    }
    // A teammate if there is one, or fog would be lifted for the whole team.
    EntityId anyone;
    std::array<EntityId, max_teams> of_team{};
    for (int index = world_.map().seats() - 1; index >= 0; --index) {
        if (const SeatState& seat = world_.seat(seat_at(index)); world_.contains(seat.avatar)) {
            anyone = of_team[seat.team % max_teams] = seat.avatar;
        }
    }
    for (int index = 0; index < world_.map().seats(); ++index) {
        SeatState& seat = world_.seat(seat_at(index));
        if (seat.eliminated && !world_.contains(seat.watching)) {
            const EntityId teammate = of_team[seat.team % max_teams];
            seat.watching = teammate ? teammate : anyone;
        }
    }
}

void Simulation::change_seat(StepContext& context, const SeatChange& change) {
    using enum SeatChange::Kind;
    SeatState& seat = world_.seat(change.seat);
    if (change.joins()) {
        seat = {.team = change.player.team, .occupied = true};
        ++world_.header().occupied_seats;
    }
    if (change.brings_player()) {
        seat.is_bot = change.brings_bot();
    }
    if (change.kind != turned_back) {
        seat.connected = change.brings_player() || change.kind == reconnect;
    }
    world_.map().game().change_seat(context, change);
    if (change.kind == leave) {
        world_.destroy_owned_by(change.seat);
        --world_.header().occupied_seats;
        if (seat.eliminated) {
            --world_.header().eliminated_seats;
        }
        seat = {};
    }
}

}  // namespace tactus::detail
