// The whole game, run on the client. The confirmed world has had only the server's step inputs, so
// it equals the server's. Under rollback a second one runs on from it with guessed step inputs, and
// is run again when a guess proves wrong. Lockstep is the same with no room for guesses.
#pragma once

#include <tactus/client/client_profiler.hpp>
#include <tactus/client/stages/input_log.hpp>
#include <tactus/client/stages/smoother.hpp>
#include <tactus/net/protocol/feed.hpp>
#include <tactus/net/protocol/frames.hpp>
#include <tactus/sim/replication/step_input_codec.hpp>
#include <tactus/sim/world/running_checksum.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail {

class Timeline {
public:
    struct Parts {
        const Map& map;
        FeedReceiver& feed;
        const InputLog& inputs;
        Seat seat;
        int window = 0;  ///< The most steps that may be guessed.
        const ClientConfig& options;
        ClientStats& stats;
        ClientProfiler& profiler;
    };

    /// All that the parts refer to must outlive it.
    explicit Timeline(const Parts& parts);

    /// Starts again from the state that opens the feed, if one has come.
    void take_state();

    /// Brings the shown world to `target`, or as near as the step inputs received and the window
    /// allow. `output` gets each step once, the first time that it is run.
    void run_to(Step target, StepOutput& output);

    bool has_state() const { return run_.has_value(); }
    bool is_broken() const { return is_broken_; }

    const World& confirmed() const { return confirmed_.world(); }
    const World& shown() const { return is_guessing_ ? guessed_->world() : confirmed(); }
    Smoother& smoother() { return smoother_; }

    /// The newest checksum, which is repeated in the next few packets.
    std::optional<StepChecksum> take_checksum();

    /// Changes one field of the confirmed world. False if it has none to change.
    bool corrupt(Random& random);

private:
    bool has_step_input() const {
        return !is_broken_ && !parts_.feed.is_opening() && parts_.feed.front();
    }
    void confirm(StepOutput& output);
    void guess(StepOutput& output);
    void roll_back(Step first_wrong);
    MutableBytes inputs_of(StepInput& step_input) const;
    MutableBytes guess_for(Step step);

    Parts parts_;
    std::optional<std::uint8_t> run_;
    bool is_broken_ = false;
    Step newest_run_;

    Simulation confirmed_;
    StepInputCodec codec_;
    StepInput step_input_;
    RunningChecksum running_checksum_;
    StepChecksum checksum_;
    int checksum_repeats_ = 0;

    std::optional<Simulation> guessed_;
    bool is_guessing_ = false;
    std::optional<Step> wrong_guess_;  ///< The first since the last rollback.
    StepInput guessed_input_;
    std::vector<std::uint8_t> guesses_;  ///< Every seat's input, for each step in the window.

    Smoother smoother_;
};

}  // namespace tactus::detail
