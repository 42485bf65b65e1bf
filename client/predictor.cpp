#include <tactus/client/predictor.hpp>

namespace tactus {

Predictor::Predictor(const ReceivedWorld& received, Seat seat, const ClientOptions& options)
    : received_(received),
      game_(received.latest().map().game()),
      seat_(seat),
      observer_(options.observer),
      world_(received.latest().map()),
      frame_(received.latest().map()),
      scratch_(game_.make_scratch()),
      smoother_(options.smoothing),
      inputs_(kept_steps) {}

std::optional<Bytes> Predictor::encoded_input(Step step) const {
    const KeptInput& kept = inputs_[step.number & (kept_steps - 1)];
    if (kept.step != step) {
        return {};
    }
    return Bytes(kept.encoded).first(encoded_input_bytes(game_.input));
}

void Predictor::advance(const void* input, const View& view, Outlet& outlet) {
    const Step next = step() + 1;
    if (input != nullptr) {
        inputs_[next.number & (kept_steps - 1)] = {next,
                                                   encode_input(game_.input, next, input, view)};
    }
    smoother_.remember(world_);
    run_step(outlet);
}

void Predictor::run_step(Outlet& outlet) {
    frame_.begin(step() + 1);
    world_.header().step = frame_.step();
    // Inputs are read back from their encoding, so both sides run on the same rounded values.
    if (const std::optional<Bytes> encoded = encoded_input(frame_.step())) {
        decode_input(game_.input, frame_.step(), *encoded, frame_.input(seat_), frame_.view(seat_));
    } else {
        game_.input.release_presses(frame_.input(seat_));
    }
    StepContext context{world_, frame_, received_, outlet, scratch_.get(), seat_};
    game_.simulate(context);
    if (observer_ != nullptr) {
        observer_->predicted(world_);
    }
}

void Predictor::replay_to(Step target) {
    world_.mirror(received_.latest());
    world_.header().step = std::max(step(), target - kept_steps);
    Outlet silent;  // Effects have had their one showing.
    StepContext context{world_, frame_, received_, silent, scratch_.get(), seat_};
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
    for (KeptInput& kept : inputs_) {
        if (kept.step > target) {
            kept.step.reset();
        }
    }
    smoother_.before_correction(world_);
    replay_to(target);
    smoother_.after_correction(world_);
}

}  // namespace tactus
