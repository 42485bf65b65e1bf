// A recording's step inputs around the present, for a caller that runs the match again. Clients run
// ahead of their server and see behind it, so they need some of both.
#pragma once

#include <deque>

#include <tactus/replay/replayer.hpp>

namespace tactus::detail {

class RecordedStepWindow {
public:
    /// The recording must outlive it.
    RecordedStepWindow(const Recording& recording, const GameType& game)
        : recording_(recording), replayer_(recording, game) {}

    /// Reads up to `last`, and forgets what is before `first`. Throws a BadRecording if the replay
    /// is not the match that was recorded.
    void cover(Step first, Step last) {
        while (replayer_.world().step() < last && replayer_.advance()) {
            inputs_.push_back(replayer_.step_input());
        }
        while (!inputs_.empty() && inputs_.front().step() < first) {
            inputs_.pop_front();
        }
        if (replayer_.mismatch()) {
            recording_.fail("does not replay as it was recorded: " + replayer_.mismatch()->text());
        }
    }

    /// Null if the step is not covered.
    const StepInput* at(Step step) const {
        const std::int64_t index = inputs_.empty() ? -1 : step - inputs_.front().step();
        return index >= 0 && index < std::ssize(inputs_) ? &inputs_[index] : nullptr;
    }

    /// After the last step that has been read.
    const World& world_ahead() const { return replayer_.world(); }

private:
    const Recording& recording_;
    Replayer replayer_;
    std::deque<StepInput> inputs_;
};

}  // namespace tactus::detail
