// Finds a client's mispredictions. It runs the shared rules from each snapshot to the next, as the
// client's predictor did, and compares the result with that snapshot. So an error is counted once,
// where it arose, however far ahead the client runs.
#pragma once

#include <tactus/core/function_ref.hpp>
#include <tactus/profile/world_comparison.hpp>
#include <tactus/sim/replication/snapshot/received_world.hpp>
#include <tactus/sim/world/step_context.hpp>

namespace tactus::detail {

class PredictionCheck {
public:
    /// Puts the player's input and view for its step into the step input.
    using InputSource = FunctionRef<void(StepInput&)>;

    /// Two snapshots that are more steps apart than this are not compared.
    static constexpr std::int64_t most_steps = 256;

    /// It starts from the newest snapshot. `received` must outlive it.
    PredictionCheck(const ReceivedWorld& received, Seat seat);

    /// Predicts up to the newest snapshot, logs what differs, and starts again from there.
    void check(InputSource fill, const RewindSource& rewind_source, MispredictionLogs logs);

    /// Starts again from the newest snapshot, which the client did not predict.
    void skip() { start_.mirror(received_.latest()); }

private:
    void predict(InputSource fill, const RewindSource& rewind_source);
    void compare(MispredictionLogs logs) const;

    const ReceivedWorld& received_;
    Seat seat_;
    World start_;
    World predicted_;
    StepInput step_input_;
    std::shared_ptr<void> scratch_;
};

}  // namespace tactus::detail
