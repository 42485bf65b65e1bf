#include <tactus/client/stages/predictor.hpp>

namespace tactus::detail {

Predictor::Predictor(const ReceivedWorld& received, const InputLog& inputs, Seat seat,
                     const ClientConfig& options)
    : received_(received),
      inputs_(inputs),
      game_(received.latest().map().game()),
      seat_(seat),
      observer_(options.observer),
      world_(received.latest().map()),
      step_input_(received.latest().map()),
      scratch_(game_.make_scratch()),
      smoother_(options.smoothing) {}

void Predictor::advance(StepOutput& output) {
    smoother_.remember(world_);
    run_step(output);
}

void Predictor::run_step(StepOutput& output) {
    step_input_.begin(step() + 1);
    world_.header().step = step_input_.step();
    inputs_.fill(step_input_, seat_);
    StepContext context{world_, step_input_, received_, output, scratch_.get(), seat_};
    game_.simulate(context);
    if (observer_ != nullptr) {
        observer_->predicted(world_);
    }
}

void Predictor::replay_to(Step target) {
    world_.mirror(received_.latest());
    world_.header().step = std::max(step(), target - InputLog::kept_steps);
    StepOutput silent;  // Effects were shown when each step first ran.
    StepContext context{world_, step_input_, received_, silent, scratch_.get(), seat_};
    game_.restore(context);
    while (step() < target) {
        run_step(silent);
    }
}

bool Predictor::reconcile() {
    const Step target = step();
    smoother_.before_correction(world_);
    replay_to(target);
    return smoother_.after_correction(world_) && step() == target;
}

void Predictor::jump_to(Step target) {
    smoother_.before_correction(world_);
    replay_to(target);
    smoother_.after_correction(world_);
}

}  // namespace tactus::detail
