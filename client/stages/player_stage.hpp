// What the stages of a player share, under any model: giving one input to each step, just early
// enough for it to reach the server.
#pragma once

#include <tactus/client/stages/input_log.hpp>
#include <tactus/client/stages/stage.hpp>
#include <tactus/sim/world/step_context.hpp>

namespace tactus::detail {

class PlayerStage : public Stage {
public:
    explicit PlayerStage(const StageParts& parts);

    Seat seat() const final { return seat_; }
    void set_input(const void* input) final;
    bool has_inputs() const final { return inputs_.encoded(input_step()).has_value(); }
    void write_inputs(int fresh, bool is_lossy, Instant now, ByteWriter& out) final;
    bool are_inputs_due(int unsent) const final;
    bool is_press_at_risk(Instant now) const final;
    Instant next_step_at(Instant now) const final;

protected:
    /// Runs the steps that are due, and returns how many got an input.
    int run_due_steps(Instant now);

    void show_effect(Step step, int type, const void* event);
    void note_clocks();

    /// The time since the last call.
    Duration take_elapsed(Instant now);

    Seat seat_;
    InputLog inputs_;

private:
    /// Moves the input step on by one, once the log has whatever input the step is to get.
    virtual void take_step() = 0;
    virtual void jump_to(Step step) = 0;

    std::optional<Instant> last_update_at_;

    // The input that the game last set, and the first since the last step that had a press. That
    // one is kept whole with its view, so a shot goes where it was aimed.
    std::vector<std::uint8_t> held_input_;
    std::vector<std::uint8_t> pressed_input_;
    std::optional<View> pressed_view_;
    Step last_press_;
    LeanInputs lean_;
};

}  // namespace tactus::detail
