#include <tactus/core/assert.hpp>
#include <tactus/match/input_sync.hpp>

namespace tactus::detail {
namespace {

/// A player who is further behind than this is sent the state instead.
constexpr int logged_seconds = 8;

/// A client that never agrees costs a state this often, and no more.
constexpr Rate repair_rate{1s, 2};

std::size_t log_room(const Map& map) {
    const std::size_t busy_step = 16 + map.seats() * (1 + map.game().input.max_bytes());
    return 2 * StepInputCodec::longest_encoding(map) +
           logged_seconds * map.rate().per_second * busy_step;
}

}  // namespace

InputSync::InputSync(const MatchContext& context)
    : context_(context),
      codec_(world().map()),
      step_bytes_(StepInputCodec::longest_encoding(world().map())),
      log_(log_room(world().map())),
      readers_(world().map().seats()),
      state_bytes_(sizeof running_checksum_.value + codec_.saved_room() +
                   context.simulation.saved_room(0)) {}

InputSync::Checksum& InputSync::checksum_at(Step step) {
    return checksums_[static_cast<std::uint64_t>(step.number) / RunningChecksum::stride %
                      checksums_.size()];
}

void InputSync::limit_tuning(MatchSettings& wanted) const {
    // A packet that is lost is sent again at the size that it had.
    wanted.connection.snapshot_bytes = context_.settings().connection.snapshot_bytes;
}

void InputSync::before_step(StepInput& step_input) {
    step_input.see_the_present();
    running_checksum_.add(world());
}

void InputSync::after_step(const StepInput& step_input) {
    ByteWriter encoded(step_bytes_);
    codec_.encode(step_input, encoded);
    require(encoded.ok(), "a step input fits its room");
    log_.append(encoded.written());
    if (step_input.step().number % RunningChecksum::stride == 0) {
        checksum_at(step_input.step()) = {step_input.step(), running_checksum_.checksum()};
    }
}

std::optional<Desync> InputSync::repair(Seat seat, const Frames& frames, Instant now) {
    if (!frames.checksum) {
        return {};
    }
    const StepChecksum& reported = *frames.checksum;
    Reader& reader = readers_[seat.index];
    const Step step{
        static_cast<std::int64_t>(expand_low_bits(reported.step, 24, world().step().number))};
    const Checksum& own = checksum_at(step);
    const bool is_comparable =
        reader.feed.is_started() && reported.run == reader.feed.run() && own.step == step;
    if (!is_comparable || own.sum == reported.sum || !reader.repairs.allow(repair_rate, now)) {
        return {};
    }
    reader.feed.stop();
    return Desync{};
}

void InputSync::refresh_state() {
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
    out.u64(running_checksum_.value);
    codec_.save(out);
    context_.simulation.save(0, out);
    state_ = out.written();
    state_step_ = world().step();
    state_offset_ = log_.end();
}

void InputSync::send(Seats& seats, const SnapshotHeader& header, Instant now) {
    seats.serve(
        now, [](std::size_t) {},
        [&](Seat seat, Session& session) { send_feed(seat, session, header, now); });
}

void InputSync::send_feed(Seat seat, Session& session, const SnapshotHeader& header, Instant now) {
    MatchServices& services = *context_.services;
    FeedSender& feed = readers_[seat.index].feed;
    if (!feed.is_started() || feed.is_lost(log_)) {
        feed.stop();
        refresh_state();
        feed.start(state_, state_offset_);
        services.counters.state_transfers.add();
    }
    session.send_feed(services, context_.settings().connection,
                      {header, log_, log_.end(), max_datagram_bytes}, feed, now);
    services.counters.snapshots.add();
}

}  // namespace tactus::detail
