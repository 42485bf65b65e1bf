// Runs a recording's match again, and checks it against all that the host wrote down: each hash,
// each checkpoint, each landmark, and each seed drawn from the chain.
#pragma once

#include <tactus/replay/recording.hpp>
#include <tactus/sim/replication/step_input_codec.hpp>
#include <tactus/sim/world/difference.hpp>

namespace tactus::detail {

class Replayer final : private StepOutput {
public:
    /// The first sign that the replay is not the match that was recorded.
    struct Mismatch {
        Step agreed_at;  ///< The last step at which a hash was right.
        Step found_at;
        std::string what;
        /// The recorded value, then the replayed one, from the next checkpoint that shows any.
        std::optional<Difference> difference{};

        std::string text() const;
    };

    /// Starts at the first step. The recording must outlive it. Throws a BadRecording.
    Replayer(const Recording& recording, const GameType& game);

    /// Goes to a step by way of the checkpoint before it. A step outside the recording counts as
    /// the nearest in it.
    void seek(Step step);

    /// Runs the next step; false if there is none. At a checkpoint that differs, it goes on from
    /// the recorded world.
    bool advance();

    /// From now on the observer gets each step's shots, and what the game records.
    void observe(StepOutput* observer) { observer_ = observer; }

    const World& world() const { return simulation_.world(); }
    const Simulation& simulation() const { return simulation_; }

    /// The input of the step being run, or else of the last one.
    const StepInput& step_input() const { return step_input_; }

    /// The name of the player who has the seat, or last had it.
    std::string name_at(Seat seat) const {
        return seat.index < names_.size() ? names_[seat.index] : "";
    }

    const std::optional<Mismatch>& mismatch() const { return mismatch_; }
    std::int64_t hashes_checked() const { return hashes_checked_; }

private:
    void restore(const Recording::Block& block, const RecordedCheckpoint& checkpoint);
    void run_step();
    void finish_run();
    void check_checkpoint(const Recording::Block& block);
    void note_mismatch(std::string what);

    void landmark(int type, const void* event) override;
    void shot(Seat seat, const Ray& ray, const Impact& impact) override;
    void record(int type, const void* event, const About& about) override;

    const Recording& recording_;
    std::shared_ptr<const Map> map_;
    Simulation simulation_;
    StepInputCodec codec_;
    StepInput step_input_;
    Chain chain_;
    std::vector<std::string> names_;
    StepOutput* observer_ = nullptr;

    // The block being replayed.
    std::size_t next_block_ = 0;
    RecordedSteps run_;
    ByteReader step_inputs_{{}};
    std::string landmarks_;

    Step agreed_at_;
    std::int64_t hashes_checked_ = 0;
    std::optional<Mismatch> mismatch_;
};

}  // namespace tactus::detail
