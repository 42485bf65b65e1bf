#include <tactus/match/recording/reel.hpp>

namespace tactus::detail {
namespace {

/// It is emptied about once a second.
constexpr int seconds_of_room = 4;

/// Between two emptyings; past half of it the run is closed early.
constexpr std::size_t landmark_room = 4 * sizeof(Landmark::Buffer);

/// Before a run's frames: the section's header, the count, the hash and the frames' size.
constexpr std::size_t run_header_bytes = ReelSection::header_bytes + 4 + 8 + 4;

std::size_t room_for(const Simulation& simulation, std::int64_t history_steps) {
    const Map& map = simulation.world().map();
    const std::size_t for_a_player = 16 + max_player_name_bytes;
    const std::size_t checkpoint =
        128 + simulation.saved_room(history_steps) + map.seats() * for_a_player;
    // Every input as long as it is on the wire. Played ones take a fraction of that.
    const std::size_t busy_frame =
        16 + map.seats() * std::max<std::size_t>(map.game().input.max_bytes(), 2);
    const std::size_t everyone_joining =
        map.seats() * (for_a_player + map.game().luggage.max_bytes());
    return 2 * checkpoint + seconds_of_room * map.rate().per_second * busy_frame +
           everyone_joining + 4 * landmark_room;
}

}  // namespace

Reel::Reel(const Simulation& simulation, std::int64_t history_steps)
    : codec_(simulation.world().map()),
      history_steps_(history_steps),
      capacity_(room_for(simulation, history_steps)),
      bytes_(std::make_unique_for_overwrite<std::uint8_t[]>(capacity_)),
      landmark_bytes_(landmark_room) {}

void Reel::break_off() {
    is_running_ = false;
    frames_ = 0;
    frame_bytes_ = 0;
    landmarks_ = ByteWriter(landmark_bytes_);
}

bool Reel::add_frame(const Frame& frame, const World& world) {
    if (!is_running_) {
        return true;
    }
    ByteWriter out(free_space());
    out.skip(run_header_bytes + frame_bytes_);
    codec_.encode(frame, out);
    if (!out.ok() || !landmarks_.ok() || out.room() < landmarks_.size()) {
        break_off();
        return false;
    }
    ++frames_;
    frame_bytes_ = out.size() - run_header_bytes;
    if (landmarks_.size() > landmark_room / 2) {
        close_frames(world);
    }
    return true;
}

void Reel::close_section(ReelSection::Kind kind, Step step, std::size_t body_bytes) {
    ByteWriter header(free_space());
    header.u8(static_cast<std::uint8_t>(kind));
    header.u64(step.number);
    header.u32(body_bytes);
    size_ += ReelSection::header_bytes + body_bytes;
}

void Reel::close_frames(const World& world) {
    if (frames_ > 0) {
        ByteWriter body(free_space().subspan(ReelSection::header_bytes));
        body.u32(std::exchange(frames_, 0));
        body.u64(world.hash());
        body.u32(frame_bytes_);
        body.skip(std::exchange(frame_bytes_, 0));
        body.bytes(landmarks_.written());
        close_section(ReelSection::Kind::frames, world.step(), body.size());
    }
    landmarks_ = ByteWriter(landmark_bytes_);
}

bool Reel::add_checkpoint(const Chain& before, Bytes saved_world, const Simulation& simulation,
                          const Roster& roster) {
    const World& world = simulation.world();
    close_frames(world);
    ByteWriter out(free_space());
    out.skip(ReelSection::header_bytes);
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
    simulation.history().save(world.step(), history_steps_, out);
    if (!out.ok()) {
        return !std::exchange(is_running_, false);
    }
    const bool opens = !std::exchange(is_running_, true);
    close_section(opens ? ReelSection::Kind::opening : ReelSection::Kind::checkpoint, world.step(),
                  out.size() - ReelSection::header_bytes);
    codec_.reset();
    return true;
}

std::size_t Reel::take(const World& world, MutableBytes room) {
    close_frames(world);
    std::copy_n(bytes_.get(), size_, room.begin());
    return std::exchange(size_, 0);
}

}  // namespace tactus::detail
