// The last few seconds of a match's recording. The shard writes it, and the control plane takes it
// away to a file. If nobody does so in time it breaks off, and opens again at the next checkpoint:
// a recording never delays its match.
#pragma once

#include <tactus/core/lazy_pages.hpp>
#include <tactus/match/recording/sections.hpp>
#include <tactus/match/roster.hpp>
#include <tactus/sim/replication/step_input_codec.hpp>

namespace tactus::detail {

class RecordingBuffer {
public:
    /// Each checkpoint includes up to `rewind_steps` steps of the rewind buffer.
    RecordingBuffer(const Simulation& simulation, std::int64_t rewind_steps,
                    Duration emptied_every = 1s);

    std::size_t capacity() const { return pages_.bytes().size(); }

    /// The part that is resident. More is written only when the control plane is late.
    Bytes usual_room() const { return pages_.bytes().first(capacity() / 2); }

    // Call these during a step.
    void note_view(Seat seat) { codec_.note_view(seat); }
    void add_landmark(Bytes entry) { landmarks_.bytes(entry); }

    // Each returns false if it ran out of room, which breaks the recording off.
    bool add_step(const StepInput& step_input, const World& world);
    bool add_checkpoint(const Chain& before, Bytes saved_world, const Simulation& simulation,
                        const Roster& roster);

    /// Moves all its sections to `room`, and gives their size.
    std::size_t take(const World& world, MutableBytes room);

private:
    MutableBytes free_space() const { return pages_.bytes().subspan(size_); }
    void close_steps(const World& world);
    void close_section(RecordingSection::Kind kind, Step step, std::size_t body_bytes);
    void break_off();

    StepInputCodec codec_;
    std::int64_t rewind_steps_;
    LazyPages pages_;
    std::size_t size_ = 0;  ///< Bytes in closed sections. An open run of step inputs follows.
    bool is_running_ = false;

    // The open run.
    std::uint32_t step_count_ = 0;
    std::size_t step_bytes_ = 0;
    std::vector<std::uint8_t> landmark_bytes_;
    ByteWriter landmarks_{landmark_bytes_};
};

}  // namespace tactus::detail
