// Runs the shared rules ahead of the server, and again from each snapshot with the inputs that the
// snapshot does not yet reflect.
#pragma once

#include <tactus/client/smoother.hpp>
#include <tactus/sim/input_batch.hpp>
#include <tactus/sim/step_context.hpp>

namespace tactus {

class Predictor {
public:
    /// All that is passed by reference must outlive it.
    Predictor(const ReceivedWorld& received, Seat seat, const ClientOptions& options);

    /// Runs the next step for the first time. A null input is one that is too late to send: the
    /// server will repeat the held controls, and so does this.
    void advance(const void* input, const View& view, Outlet& outlet);

    /// Starts again from the newest snapshot. True if that visibly moved something.
    bool reconcile();

    /// Goes to another step without running those between, and forgets any inputs after it.
    void jump_to(Step step);

    const World& world() const { return world_; }
    Step step() const { return world_.step(); }

    /// The input that was given for a step, if it is still kept.
    std::optional<Bytes> encoded_input(Step step) const;

    Smoother& smoother() { return smoother_; }
    const Smoother& smoother() const { return smoother_; }

    /// Two seconds at the highest step rate. A longer replay is cut short.
    static constexpr std::int64_t kept_steps = 256;

private:
    struct KeptInput {
        std::optional<Step> step;
        EncodedInput encoded{};
    };

    void replay_to(Step step);
    void run_step(Outlet& outlet);

    const ReceivedWorld& received_;
    const GameType& game_;
    Seat seat_;
    ClientObserver* observer_;
    World world_;
    Frame frame_;
    std::shared_ptr<void> scratch_;
    Smoother smoother_;
    std::vector<KeptInput> inputs_;
};

}  // namespace tactus
