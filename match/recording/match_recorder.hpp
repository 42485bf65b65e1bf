// Keeps a match's hash chain, and fills the buffer that its recording is written from. A match that
// is not recorded, of a game with no `fate` hook, pays for neither.
#pragma once

#include <tactus/match/match_context.hpp>
#include <tactus/match/recording/recording_buffer.hpp>

namespace tactus::detail {

class MatchRecorder {
public:
    MatchRecorder(const MatchContext& context, const Roster& roster);

    const Chain& chain() const { return chain_; }

    /// Before `open`, for a match that goes on from another's link.
    void continue_chain(const Chain& chain) { chain_ = chain; }

    // Each makes a link: when the match starts here, and when it ends.
    void open();
    void close();

    void before_step(StepInput& step_input) const;
    void add_landmark(int type, const void* event);
    void after_step(const StepInput& step_input);

    void note_view(Seat seat) {
        if (buffer_) {
            buffer_->note_view(seat);
        }
    }

    /// Copies out what has been recorded since the last call, into `room()` bytes or more.
    std::size_t take(MutableBytes out) {
        return buffer_ ? buffer_->take(context_.world(), out) : 0;
    }
    std::size_t room() const { return buffer_ ? buffer_->capacity() : 0; }
    Bytes buffer() const { return buffer_ ? buffer_->usual_room() : Bytes{}; }

private:
    bool keeps_chain() const { return !saved_world_.empty(); }
    void add_link();

    const MatchContext& context_;
    const Roster& roster_;
    Chain chain_;
    Step linked_at_;
    std::vector<std::uint8_t> saved_world_;
    std::unique_ptr<RecordingBuffer> buffer_;
};

}  // namespace tactus::detail
