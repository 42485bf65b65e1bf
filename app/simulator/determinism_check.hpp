// Runs each step of a match a second time, on a copy that was saved and restored just before it.
// A game that keeps state outside its world, or reads a clock or an address, then differs.
#pragma once

#include <tactus/sim/world/difference.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail {

class DeterminismCheck {
public:
    /// The match's simulation must outlive it.
    explicit DeterminismCheck(const Simulation& original);

    /// The step input must last until `after_step`.
    void before_step(const StepInput& step_input);
    void after_step();

    std::int64_t steps_checked() const { return steps_checked_; }

    /// The first step that came out differently, and where. Empty if none has.
    const std::string& finding() const { return finding_; }

private:
    const Simulation& original_;
    Simulation copy_;
    std::vector<std::uint8_t> room_;
    Bytes saved_;
    const StepInput* step_input_ = nullptr;
    std::int64_t steps_checked_ = 0;
    std::string finding_;
};

}  // namespace tactus::detail
