#include <tactus/core/assert.hpp>
#include <tactus/sim/simulation.hpp>

namespace tactus {

Simulation::Simulation(const Map& map, const WorldHeader& start, Outlet&& outlet)
    : world_(map), history_(map), scratch_(map.game().make_scratch()) {
    world_.header() = start;
    const Frame nothing(map);
    StepContext context{world_, nothing, history_, outlet, scratch_.get()};
    map.game().start(context);
    map.game().restore(context);
    history_.record(world_);
}

void Simulation::advance(const Frame& frame, Outlet& outlet) {
    require(frame.step() == world_.step() + 1, "frames are applied in order");
    const GameType& game = world_.map().game();
    StepContext context{world_, frame, history_, outlet, scratch_.get()};
    world_.header().step = frame.step();

    for (const SeatChange& change : frame.seat_changes()) {
        change_seat(context, change);
    }
    for (std::size_t index = 0; index < frame.commands().size(); ++index) {
        const Frame::Command& command = frame.commands()[index];
        if (world_.seat(command.seat).occupied) {
            game.command(context, command.seat, command.type, frame.command_struct(index));
        }
    }
    game.simulate(context);
    game.decide(context);
    history_.record(world_);
}

void Simulation::change_seat(StepContext& context, const SeatChange& change) {
    using enum SeatChange::Kind;
    SeatState& seat = world_.seat(change.seat);
    if (change.kind == join) {
        seat = {.team = change.player.team, .occupied = true};
    }
    seat.connected = change.kind == join || change.kind == reconnect;
    world_.map().game().change_seat(context, change);
    if (change.kind == leave) {
        world_.destroy_owned_by(change.seat);
        seat = {};
    }
}

}  // namespace tactus
