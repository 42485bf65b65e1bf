// A match's provable past: its chain, and the reel that records it. A match that is not recorded,
// of a game that draws no fate from the chain, pays for neither.
#pragma once

#include <tactus/match/recording/recording_buffer.hpp>
#include <tactus/match/services.hpp>
#include <tactus/match/settings.hpp>

namespace tactus::detail {

class MatchRecorder {
public:
    MatchRecorder(const MatchPlan& plan, const Simulation& simulation);

    const Chain& chain() const { return chain_; }

    /// Before `open`, for a match that goes on from another's link.
    void continue_chain(const Chain& chain) { chain_ = chain; }

    // Each makes a link: when the match starts here, and when it ends.
    void open(PlayCounters& counters, const Simulation& simulation, const Roster& roster);
    void close(const Simulation& simulation, const Roster& roster);

    void before_step(StepInput& step_input) const;
    void add_landmark(Step step, int type, const void* event);
    void after_step(const StepInput& step_input, const Simulation& simulation,
                    const Roster& roster);

    void note_view(Seat seat) {
        if (buffer_) {
            buffer_->note_view(seat);
        }
    }

    std::size_t recording_room() const { return buffer_ ? buffer_->capacity() : 0; }
    std::size_t take_recording(const World& world, MutableBytes room) {
        return buffer_ ? buffer_->take(world, room) : 0;
    }

private:
    bool is_kept() const { return !saved_world_.empty(); }
    void add_link(const Simulation& simulation, const Roster& roster);

    const Map& map_;
    PlayCounters* counters_ = nullptr;
    Chain chain_;
    Step linked_at_;
    std::vector<std::uint8_t> saved_world_;
    std::unique_ptr<RecordingBuffer> buffer_;
};

}  // namespace tactus::detail
