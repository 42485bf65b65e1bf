#include <tactus/core/cpu_features.hpp>
#include <tactus/match/connections.hpp>

namespace tactus::detail {
namespace {

/// Twice what an honest client sends, with room for two seconds' worth that come at once.
Rate packet_rate_for(StepRate steps) {
    const int packets = 2 * steps.per_second + 60;
    return Rate::per_second(packets, packets);
}

}  // namespace

Connections::Connections(const MatchContext& context, TickScheduler& scheduler, Seats& seats,
                         InputIntake& inputs, Sync& sync, const SnapshotSource& snapshots,
                         const std::unique_ptr<Spectators>& spectators)
    : context_(context),
      scheduler_(scheduler),
      seats_(seats),
      inputs_(inputs),
      sync_(sync),
      snapshots_(snapshots),
      spectators_(spectators),
      packet_rate_(packet_rate_for(context.map().rate())) {}

std::optional<SeatGrant> Connections::reserve_spectator(std::uint64_t serial, Instant now) {
    const bool is_open = spectators_ && !context_.has_stopped && !scheduler_.is_frozen();
    const Seat place = is_open ? spectators_->reserve(serial, now) : Seat{};
    return place ? std::optional(SeatGrant{context_.plan.id, place, serial}) : std::nullopt;
}

std::optional<DisconnectReason> Connections::refusal(const SeatGrant& grant) const {
    if (is_spectator(grant.seat)) {
        return spectators_ ? spectators_->refusal(grant) : DisconnectReason::seat_lost;
    }
    return seats_.roster().refusal(grant.seat, grant.serial);
}

Welcome Connections::welcome(Seat seat, ConnectionId id) const {
    const MatchSettings& settings = context_.settings();
    return {.connection = id,
            .epoch = context_.plan.epoch,
            .seat = seat,
            .step = context_.world().step(),
            .map_hash = context_.plan.hosted.download_hash(),
            .map_bytes = static_cast<std::uint32_t>(context_.plan.hosted.download().size()),
            .timeout = settings.connection.timeout,
            .seat_hold = settings.connection.seat_hold,
            .max_input_margin = settings.rewind.max_input_margin,
            .max_extra_delay = settings.rewind.max_extra_delay,
            .streams = is_spectator(seat) ? ConnectionId{} : seats_.session(seat).streams(),
            .sync_model = static_cast<std::uint8_t>(settings.sync.model),
            .input_delay = static_cast<std::uint8_t>(settings.sync.input_delay_steps),
            .rollback_window = static_cast<std::uint8_t>(settings.sync.rollback_steps)};
}

void Connections::connect(Seat seat, const Connection& connection, const Address& address,
                          Instant now, bool resumes) {
    if (is_spectator(seat)) {
        spectators_->connect(*context_.services, seat, connection, address, now);
        return;
    }
    sync_.restart(seat);
    if (resumes) {
        inputs_.restart(seat);
        seats_.session(seat).open(connection, address, context_.plan.hosted.download(), true);
        return;
    }
    seats_.disconnect(seat, DisconnectReason::replaced, now);
    inputs_.restart(seat);
    if (!seats_.roster()[seat].has_connected) {
        inputs_.reset_validator(seat);
    }
    inputs_.note_activity(seat, scheduler_.next_step(now));
    seats_.connect(seat, connection, address, now);
    // An empty match may tick slowly, and its first player should not wait for that.
    if (seats_.connected() == 1) {
        scheduler_.govern(1, inputs_.active_players(), now);
        context_.services->has_rescheduled = true;
    }
    if (context_.observer != nullptr) {
        context_.observer->connected(seat);
    }
}

void Connections::prefetch_player(Seat seat) const {
    inputs_.prefetch_sender(seat);
    seats_.session(seat).prefetch_head();
    seats_.session(seat).connection().prefetch_for_open();
}

void Connections::prefetch_next_input(Seat seat) {
    inputs_.prefetch_next_input(seat);
    seats_.session(seat).connection().prefetch_send_time();
    seats_.session(seat).events().prefetch_waiting();
}

TACTUS_HOT std::optional<DropReason> Connections::receive(Seat seat, const OpenedPacket& packet,
                                                          const Address& from, Instant now) {
    Frames frames;
    if (!frames.read(Side::client, packet.frames)) {
        return DropReason::malformed;
    }
    if (is_spectator(seat)) [[unlikely]] {
        return spectators_->receive(*context_.services, seat, packet, frames, from, now);
    }
    Session& link = seats_.session(seat);
    const Step step = context_.world().step();
    if (frames.desync && !DesyncReport::read(*frames.desync, context_.map(), step)) {
        return DropReason::malformed;
    }
    std::optional<InputBatch> batch;
    std::optional<std::uint32_t> decoded;
    if (frames.body) {
        batch = InputBatch::read(context_.map().game().input, *frames.body, step);
        if (!batch || link.state() != Session::State::playing) {
            return DropReason::malformed;
        }
        decoded = inputs_.decode(seat, *batch);
        if (!decoded) {
            return DropReason::invalid_input;
        }
    }

    if (link.take(*context_.services, packet, frames, from, now)) {
        context_.counters().address_changes.add();
        context_.services->notices.post(seats_.notice(Notice::Kind::roamed, seat));
    }
    if (frames.segment || !frames.additions.empty()) {
        inputs_.expect_commands(seat);
    }
    if (batch) {
        inputs_.accept(seat, *batch, *decoded, link, snapshots_.header().step, now);
        if (inputs_.is_suspect(seat)) [[unlikely]] {
            seats_.flag(seat);
        }
    }
    if (frames.ready || frames.close || frames.desync || frames.checksum) [[unlikely]] {
        handle_requests(seat, frames, now);
    }
    return {};
}

[[gnu::noinline]] void Connections::handle_requests(Seat seat, const Frames& frames, Instant now) {
    if (frames.close) {
        seats_.release(seat, DisconnectReason::left, now);
        return;
    }
    if (frames.ready) {
        seats_.start_playing(seat, now);
    }
    if (const std::optional<Desync> desync = sync_.repair(seat, frames, now)) {
        context_.counters().desyncs.add();
        Notice notice = seats_.notice(Notice::Kind::desync, seat);
        notice.desync = *desync;
        context_.services->notices.post(notice);
    }
}

}  // namespace tactus::detail
