// The player's recent inputs, by step, as they were sent.
#pragma once

#include <tactus/sim/replication/input_batch.hpp>

namespace tactus::detail {

class InputLog {
public:
    /// Two seconds at the highest step rate. A longer replay is cut short.
    static constexpr std::int64_t kept_steps = 256;

    explicit InputLog(const MessageType& type) : type_(type), inputs_(kept_steps) {}

    void add(Step step, const void* input, const View& view);
    void forget_after(Step step);

    /// The input that was given for a step, if it is still kept.
    std::optional<Bytes> encoded(Step step) const;

    /// Puts the seat's input for its step into `step_input`, rounded as the server will have it.
    /// For a step that got none the server repeats the held controls, and so does this.
    void fill(StepInput& step_input, Seat seat) const;

private:
    struct Kept {
        std::optional<Step> step;
        EncodedInput encoded{};
    };

    const MessageType& type_;
    std::vector<Kept> inputs_;
};

}  // namespace tactus::detail
