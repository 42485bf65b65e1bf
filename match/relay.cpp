#include <tactus/core/assert.hpp>
#include <tactus/match/relay.hpp>

namespace tactus::detail {
namespace {

/// A player who is further behind than this is sent the state instead.
constexpr int logged_seconds = 8;

/// A client that never agrees costs a state this often, and no more.
constexpr Rate repair_rate{1s, 2};

std::size_t log_room(const Map& map) {
    const std::size_t busy_frame = 16 + map.seats() * (1 + map.game().input.max_bytes());
    return 2 * FrameCodec::longest_frame(map) + logged_seconds * map.rate().per_second * busy_frame;
}

}  // namespace

Relay::Relay(const Simulation& simulation)
    : simulation_(simulation),
      codec_(world().map()),
      frame_bytes_(FrameCodec::longest_frame(world().map())),
      log_(log_room(world().map())),
      readers_(world().map().seats()),
      state_bytes_(sizeof trail_.value + codec_.saved_room() + simulation.saved_room(0)) {}

Relay::Checksum& Relay::checksum_at(Step step) {
    return checksums_[static_cast<std::uint64_t>(step.number) / ChecksumTrail::stride %
                      checksums_.size()];
}

void Relay::before_step(Frame& frame) {
    frame.see_the_present();
    trail_.add(world());
}

void Relay::after_step(const Frame& frame) {
    ByteWriter encoded(frame_bytes_);
    codec_.encode(frame, encoded);
    require(encoded.ok(), "a frame fits its room");
    log_.append(encoded.written());
    if (frame.step().number % ChecksumTrail::stride == 0) {
        checksum_at(frame.step()) = {frame.step(), trail_.checksum()};
    }
}

bool Relay::repair_if_wrong(Seat seat, const StepChecksum& reported, Instant now) {
    Reader& reader = readers_[seat.index];
    const Step step{
        static_cast<std::int64_t>(expand_low_bits(reported.step, 24, world().step().number))};
    const Checksum& own = checksum_at(step);
    const bool is_comparable =
        reader.feed.is_started() && reported.run == reader.feed.run() && own.step == step;
    if (!is_comparable || own.sum == reported.sum || !reader.repairs.allow(repair_rate, now)) {
        return false;
    }
    reader.feed.stop();
    return true;
}

void Relay::refresh_state() {
    const bool is_being_sent = std::ranges::any_of(
        readers_, [](const Reader& reader) { return reader.feed.is_opening(); });
    const bool is_stale =
        2 * (log_.end() - state_offset_) > log_.capacity() ||
        world().step() - state_step_ > logged_seconds * world().map().rate().per_second;
    if (is_being_sent && !is_stale) {
        return;
    }
    for (Reader& reader : readers_) {
        if (reader.feed.is_opening()) {
            reader.feed.stop();
        }
    }
    ByteWriter out(state_bytes_);
    out.u64(trail_.value);
    codec_.save(out);
    simulation_.save(0, out);
    state_ = out.written();
    state_step_ = world().step();
    state_offset_ = log_.end();
}

void Relay::send(MatchServices& services, const ConnectionSettings& settings,
                 const SnapshotHeader& header, Seat seat, Session& session, Instant now) {
    FeedSender& feed = readers_[seat.index].feed;
    if (!feed.is_started() || feed.is_lost(log_)) {
        feed.stop();
        refresh_state();
        feed.start(state_, state_offset_);
        services.counters.state_transfers.add();
    }
    session.send_feed(services, settings, {header, log_, log_.end(), max_datagram_bytes}, feed,
                      now);
    services.counters.snapshots.add();
}

}  // namespace tactus::detail
