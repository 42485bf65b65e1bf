// Runs the shared rules ahead of the server, and again from each snapshot with the inputs that the
// snapshot does not yet reflect.
#pragma once

#include <tactus/client/stages/input_log.hpp>
#include <tactus/client/stages/smoother.hpp>
#include <tactus/sim/world/step_context.hpp>

namespace tactus::detail {

class Predictor {
public:
    /// All that is passed by reference must outlive it.
    Predictor(const ReceivedWorld& received, const InputLog& inputs, Seat seat,
              const ClientConfig& options);

    /// Runs the next step for the first time.
    void advance(StepOutput& output);

    /// Starts again from the newest snapshot. True if that visibly moved something.
    bool reconcile();

    /// Goes to another step without running those between.
    void jump_to(Step step);

    const World& world() const { return world_; }
    Step step() const { return world_.step(); }

    Smoother& smoother() { return smoother_; }
    const Smoother& smoother() const { return smoother_; }

private:
    void replay_to(Step step);
    void run_step(StepOutput& output);

    const ReceivedWorld& received_;
    const InputLog& inputs_;
    const GameType& game_;
    Seat seat_;
    ClientObserver* observer_;
    World world_;
    StepInput step_input_;
    std::shared_ptr<void> scratch_;
    Smoother smoother_;
};

}  // namespace tactus::detail
