#include <fmt/core.h>

#include <tactus/app/simulator/determinism_check.hpp>

namespace tactus::detail {

DeterminismCheck::DeterminismCheck(const Simulation& original)
    : original_(original),
      copy_(original.world().map(), {}),
      room_(original.saved_room(INT32_MAX)) {}

void DeterminismCheck::before_step(const StepInput& step_input) {
    if (finding_.empty()) {
        ByteWriter out(room_);
        original_.save(INT32_MAX, out);
        saved_ = out.written();
        step_input_ = &step_input;
    }
}

void DeterminismCheck::after_step() {
    if (!finding_.empty()) {
        return;
    }
    const std::int64_t step = original_.world().step().number;
    ByteReader in(saved_);
    if (copy_.restore(in) || !in.finished()) {
        finding_ = fmt::format(
            "step {}: the world before it cannot be restored, since a bool or a list's size holds "
            "what it cannot",
            step);
        return;
    }
    StepOutput nowhere;
    copy_.advance(*step_input_, nowhere);
    ++steps_checked_;
    if (const std::optional<Difference> difference =
            first_difference(original_.world(), copy_.world())) {
        finding_ = fmt::format("step {}: {}", step, difference->text());
    }
}

}  // namespace tactus::detail
