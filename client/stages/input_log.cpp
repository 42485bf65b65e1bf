#include <tactus/client/stages/input_log.hpp>

namespace tactus::detail {

void InputLog::add(Step step, const void* input, const View& view) {
    inputs_[step.number & (kept_steps - 1)] = {step, encode_input(type_, step, input, view)};
}

void InputLog::forget_after(Step step) {
    for (Kept& kept : inputs_) {
        if (kept.step > step) {
            kept.step.reset();
        }
    }
}

std::optional<Bytes> InputLog::encoded(Step step) const {
    const Kept& kept = inputs_[step.number & (kept_steps - 1)];
    if (kept.step != step) {
        return {};
    }
    return Bytes(kept.encoded).first(encoded_input_bytes(type_));
}

void InputLog::fill(StepInput& step_input, Seat seat) const {
    if (const std::optional<Bytes> input = encoded(step_input.step())) {
        decode_input(type_, step_input.step(), *input, step_input.input(seat),
                     step_input.view(seat));
    } else {
        type_.release_presses(step_input.input(seat));
    }
}

}  // namespace tactus::detail
