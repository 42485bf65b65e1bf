#include <tactus/match/recording/recording_buffer.hpp>

namespace tactus::detail {
namespace {

/// Room for the landmarks of one run of steps. Past half of it the run is closed early.
constexpr std::size_t landmark_room = 4 * sizeof(Landmark::Buffer);

/// What comes before a run's step inputs: the section's header, their count, the world's hash and
/// their size.
constexpr std::size_t run_header_bytes = RecordingSection::header_bytes + 4 + 8 + 4;

std::size_t room_for(const Simulation& simulation, std::int64_t rewind_steps,
                     Duration emptied_every) {
    const Map& map = simulation.world().map();
    const std::size_t for_a_player = 16 + max_player_name_bytes;
    const std::size_t checkpoint =
        128 + simulation.saved_room(rewind_steps) + map.seats() * for_a_player;
    // Allows each input its full size on the wire. Inputs from real play take a fraction of that.
    // Characters that walk among other bodies use their players' views at every step.
    const std::size_t view = map.game().has_blockers ? 8 : 0;
    const std::size_t busy_step =
        16 + map.seats() * (std::max<std::size_t>(map.game().input.max_bytes(), 2) + view);
    // Few players at a time send a command at every step, as for voice.
    const std::size_t busy_commands = std::min(map.seats(), 4) * map.commands_per_step() *
                                      std::min<std::size_t>(longest_of(map.game().commands), 64);
    const std::size_t everyone_joining =
        map.seats() * (for_a_player + map.game().luggage.max_bytes());
    const std::size_t busy_second = map.rate().per_second * (busy_step + busy_commands);
    // Real play takes about a fifth of that, so the buffer lasts through several missed turns. A
    // match's last checkpoint may closely follow another.
    const std::size_t each_turn =
        busy_second *
        std::max<std::int64_t>(std::chrono::ceil<std::chrono::seconds>(emptied_every) / 1s, 1);
    return checkpoint + each_turn + std::max(checkpoint, each_turn) + everyone_joining +
           landmark_room;
}

}  // namespace

RecordingBuffer::RecordingBuffer(const Simulation& simulation, std::int64_t rewind_steps,
                                 Duration emptied_every)
    : codec_(simulation.world().map()),
      rewind_steps_(rewind_steps),
      pages_(room_for(simulation, rewind_steps, emptied_every)),
      landmark_bytes_(landmark_room) {
    std::ranges::fill(pages_.bytes().first(usual_room().size()), 0);
}

void RecordingBuffer::break_off() {
    is_running_ = false;
    step_count_ = 0;
    step_bytes_ = 0;
    landmarks_ = ByteWriter(landmark_bytes_);
}

bool RecordingBuffer::add_step(const StepInput& step_input, const World& world) {
    if (!is_running_) {
        return true;
    }
    ByteWriter out(free_space());
    out.skip(run_header_bytes + step_bytes_);
    codec_.encode(step_input, out);
    if (!out.ok() || !landmarks_.ok() || out.room() < landmarks_.size()) {
        break_off();
        return false;
    }
    ++step_count_;
    step_bytes_ = out.size() - run_header_bytes;
    if (landmarks_.size() > landmark_room / 2) {
        close_steps(world);
    }
    return true;
}

void RecordingBuffer::close_section(RecordingSection::Kind kind, Step step,
                                    std::size_t body_bytes) {
    ByteWriter header(free_space());
    header.u8(static_cast<std::uint8_t>(kind));
    header.u64(step.number);
    header.u32(body_bytes);
    size_ += RecordingSection::header_bytes + body_bytes;
}

void RecordingBuffer::close_steps(const World& world) {
    if (step_count_ > 0) {
        ByteWriter body(free_space().subspan(RecordingSection::header_bytes));
        body.u32(std::exchange(step_count_, 0));
        body.u64(world.hash());
        body.u32(step_bytes_);
        body.skip(std::exchange(step_bytes_, 0));
        body.bytes(landmarks_.written());
        close_section(RecordingSection::Kind::steps, world.step(), body.size());
    }
    landmarks_ = ByteWriter(landmark_bytes_);
}

bool RecordingBuffer::add_checkpoint(const Chain& before, Bytes saved_world,
                                     const Simulation& simulation, const Roster& roster) {
    const World& world = simulation.world();
    close_steps(world);
    ByteWriter out(free_space());
    out.skip(RecordingSection::header_bytes);
    before.save(out);
    out.u32(saved_world.size());
    out.u16(world.header().occupied_seats);
    for (int index = 0; index < roster.size(); ++index) {
        if (world.seat(seat_at(index)).occupied) {
            out.u16(index);
            out.sized_bytes(bytes_of(roster.name_in_game(seat_at(index))));
        }
    }
    out.bytes(saved_world);
    simulation.rewind_buffer().save(world.step(), rewind_steps_, out);
    if (!out.ok()) {
        return !std::exchange(is_running_, false);
    }
    const bool opens = !std::exchange(is_running_, true);
    close_section(opens ? RecordingSection::Kind::opening : RecordingSection::Kind::checkpoint,
                  world.step(), out.size() - RecordingSection::header_bytes);
    codec_.reset();
    return true;
}

std::size_t RecordingBuffer::take(const World& world, MutableBytes room) {
    close_steps(world);
    std::copy_n(pages_.bytes().begin(), size_, room.begin());
    return std::exchange(size_, 0);
}

}  // namespace tactus::detail
