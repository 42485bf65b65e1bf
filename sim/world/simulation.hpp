// The authoritative simulation: a world, its rewind buffer, and the one function that moves them
// on.
#pragma once

#include <tactus/core/function_ref.hpp>
#include <tactus/sim/world/rewind_buffer.hpp>
#include <tactus/sim/world/step_context.hpp>
#include <tactus/sim/world/zones.hpp>

namespace tactus::detail {

class Simulation {
public:
    /// Runs the game's `start` hook on an empty world. The map must outlive the simulation.
    Simulation(const Map& map, const WorldHeader& start, StepOutput&& output = {});

    /// Runs the step after the world's own: fate, seat changes, the instruction, commands, the
    /// shared rules, then the server's. The result depends on nothing but the state and the step
    /// input.
    ///
    /// A world with no players coasts, if its game has a `coast` hook: that runs once a second, and
    /// nothing else does.
    void advance(const StepInput& step_input, StepOutput& output);

    const World& world() const { return world_; }
    const RewindBuffer& rewind_buffer() const { return rewind_buffer_; }

    /// Takes the world of another simulation of the same map. The rewind buffer is not copied.
    void rewind_to(const Simulation& other);

    /// For changing the world between steps: a fork's options, and the simulator's faults.
    World& editable_world() { return world_; }

    /// Saves the world, and this many of the newest steps in the rewind buffer.
    void save(std::int64_t rewind_steps, ByteWriter& out) const;
    std::size_t saved_room(std::int64_t rewind_steps) const;
    /// As `restore_world`. Then it runs the game's `restore` hook.
    std::optional<Problem> restore(ByteReader& in);

    /// `restore` in two halves, for a world from another build: the game's `restore` hook must not
    /// meet it before `migrate` has.
    std::optional<Problem> restore_without_hooks(ByteReader& in);
    void migrate(const WorldMigration& migration, StepOutput& output,
                 FunctionRef<PlayerIdentity(Seat)> player_in);

private:
    void change_seat(StepContext& context, const SeatChange& change);
    void run_command(StepContext& context, const StepInput::Command& command, const void* state);
    void edit(StepContext& context, Seat seat, int kind, const std::uint8_t* message);
    void keep_spectators_watching();
    void rebuild_scratch();

    World world_;
    RewindBuffer rewind_buffer_;
    Zones zones_;
    std::shared_ptr<void> scratch_;
};

}  // namespace tactus::detail
