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

TACTUS_HOT void Connections::receive_all(std::span<const ArrivedPacket> packets) {
    if (context_.is_profiled) [[unlikely]] {
        tap_inputs(packets);
    }
    InputIntake::Terms terms = inputs_.terms(snapshots_.header().step);
    for (const ArrivedPacket& arrived : packets) {
        receive(terms, arrived);
    }
}

TACTUS_NOINLINE TACTUS_COLD void Connections::tap_inputs(std::span<const ArrivedPacket> packets) {
    for (const ArrivedPacket& arrived : packets) {
        const Session& link = seats_.session(arrived.seat);
        const auto read = link.connection().read(arrived.packet);
        const auto* packet = std::get_if<OpenedPacket>(&read);
        if (packet != nullptr && InputFrames::read(packet->frames)) {
            link.tap()->received(packet->frames);
        }
    }
}

TACTUS_NOINLINE TACTUS_COLD void Connections::drop(DropReason reason) const {
    context_.counters().drop(reason);
}

void Connections::receive(InputIntake::Terms& terms, const ArrivedPacket& arrived) {
    Session& link = seats_.session(arrived.seat);
    // An earlier packet of the batch may have closed the session, or retired the id.
    if (!link.answers_to(arrived.id)) {
        return drop(DropReason::unknown_connection);
    }
    const auto read = link.connection().read(arrived.packet);
    const auto* packet = std::get_if<OpenedPacket>(&read);
    if (packet == nullptr) {
        return drop(std::get<DropReason>(read));
    }
    if (!link.allow_packet(packet_rate_, arrived.arrived_at)) {
        return drop(DropReason::rate_limited);
    }
    link.confirm_id(arrived.id);
    if (const std::optional<InputFrames> frames = InputFrames::read(packet->frames)) [[likely]] {
        receive_inputs(terms, arrived.seat, link, *packet, *frames, arrived.arrived_at);
    } else if (const std::optional<DropReason> dropped = receive(
                   arrived.seat, OpenedPacket(*packet), link.address(), arrived.arrived_at)) {
        drop(*dropped);
    }
}

void Connections::receive_inputs(InputIntake::Terms& terms, Seat seat, Session& link,
                                 const OpenedPacket& packet, const InputFrames& frames,
                                 Instant now) {
    const std::optional<InputBatch> batch =
        InputBatch::read(terms.type, frames.inputs, terms.last_run);
    if (!batch || link.state() != Session::State::playing) {
        return drop(DropReason::malformed);
    }
    InputIntake::Decoded decoded;
    if (!inputs_.decode(terms, seat, *batch, decoded)) {
        return drop(DropReason::invalid_input);
    }
    link.take_acknowledgements(packet, frames.segment_ack, now);
    inputs_.accept(terms, seat, *batch, decoded, link, now);
    if (inputs_.is_suspect(seat)) [[unlikely]] {
        seats_.flag(seat);
    }
}

TACTUS_NOINLINE std::optional<DropReason> Connections::receive(Seat seat,
                                                               const OpenedPacket& packet,
                                                               const Address& from, Instant now) {
    Frames frames;
    if (!frames.read(Side::client, packet.frames)) {
        return DropReason::malformed;
    }
    if (is_spectator(seat)) [[unlikely]] {
        return spectators_->receive(*context_.services, seat, packet, frames, from, now);
    }
    Session& link = seats_.session(seat);
    if (link.tap() != nullptr) [[unlikely]] {
        link.tap()->received(packet.frames);
    }
    const Step step = context_.world().step();
    if (frames.desync && !DesyncReport::read(*frames.desync, context_.map(), step)) {
        return DropReason::malformed;
    }
    InputIntake::Terms terms = inputs_.terms(snapshots_.header().step);
    std::optional<InputBatch> batch;
    InputIntake::Decoded decoded;
    if (frames.body) {
        batch = InputBatch::read(terms.type, *frames.body, step);
        if (!batch || link.state() != Session::State::playing) {
            return DropReason::malformed;
        }
        if (!inputs_.decode(terms, seat, *batch, decoded)) {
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
        inputs_.accept(terms, seat, *batch, decoded, link, now);
        if (inputs_.is_suspect(seat)) {
            seats_.flag(seat);
        }
    }
    if (frames.ready || frames.close || frames.desync || frames.checksum) [[unlikely]] {
        handle_requests(seat, frames, now);
    }
    return {};
}

TACTUS_NOINLINE void Connections::handle_requests(Seat seat, const Frames& frames, Instant now) {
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
