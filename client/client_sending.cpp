// What a Client sends, and when.
#include <utility>

#include <tactus/client/client.hpp>
#include <tactus/client/stages/snapshot_stage.hpp>

namespace tactus::detail {
namespace {

/// With no input to send, a packet still goes out this often, to acknowledge and to be heard.
constexpr Duration keep_alive = 25ms;

/// A spectator acknowledges what comes, and otherwise need only be heard.
constexpr Duration spectator_keep_alive = 250ms;

/// While a map comes. A server takes only so many packets a second.
constexpr Duration chunk_ack_interval = 10ms;

/// Commands get this much of a packet while the way up is slow.
constexpr std::size_t slow_segment_bytes = 100;

/// Above this loss a press is repeated for as long as a packet can reach back to it.
constexpr float lossy_for_presses = 0.01F;

/// Events that a game never polls are dropped past this many, oldest first.
constexpr std::size_t max_unpolled_events = 65536;

}  // namespace

bool Client::is_packet_due(Instant now) const {
    const Connection& connection = link_->connection;
    const Duration quiet_for = now - connection.sent_at();
    if (link_->owes_packet) {
        return true;
    }
    if (state_ != ClientState::playing) {
        const bool has_chunks_to_acknowledge =
            download_ && connection.heard_at() > connection.sent_at();
        return quiet_for >= (has_chunks_to_acknowledge ? chunk_ack_interval : keep_alive);
    }
    if (is_spectator(welcome_.seat)) {
        return quiet_for >= spectator_keep_alive;
    }
    const std::optional<TickTimes> ticks = stage_->lean_ticks();
    // A command is for no particular step, so it may yet make the tick that the last packet was
    // for.
    if (ticks && link_->unsent_inputs > 0 &&
        (streams_.commands.has_unsent() || !unreliable_.empty())) {
        return true;
    }
    const Duration usual_gap = ticks ? ticks->interval : Duration{};
    return stage_->are_inputs_due(link_->unsent_inputs) ||
           quiet_for >=
               usual_gap + drawn().map().rate().length(2 * stage_->steps_in_a_packet() + 1) / 2;
}

void Client::update(DatagramSink& sink, Instant now) {
    check_silence(now);
    profiler_.update(now, state_ == ClientState::playing);
    if (handshaker_) {
        handshaker_->update(sink, now);
    }
    if (!link_) {
        return;
    }
    const Connection& connection = link_->connection;
    const bool is_playing = state_ == ClientState::playing;
    link_->unsent_inputs += is_playing ? stage_->update(now, connection.loss()) : 0;
    const bool is_due = is_packet_due(now);
    // First, since the server ignores the stream frames of a packet that has been overtaken.
    if (is_due && is_playing && profiler_.owes_report()) {
        send_mispredictions(sink, now);
    }
    if (is_due) {
        send(sink, now);
        if (is_playing && stage_->steps_in_a_packet() == 1 &&
            connection.loss() > lossy_for_presses && stage_->is_press_at_risk(now)) {
            send(sink, now);
        }
    }
    stats_.throttled_to_kbit = now < link_->throttled_until ? stats_.throttled_to_kbit : 0;
    stats_.round_trip = connection.round_trip();
    stats_.loss = connection.loss();
    while (events_.size() > max_unpolled_events) {
        events_.pop_front();
    }
}

void Client::prefetch_state() const {
    if (state_ == ClientState::playing) {
        link_->connection.prefetch_for_seal();
        prefetch(&link_->server, sizeof(Link) - sizeof(Connection));
        prefetch(stage_.get(), sizeof(SnapshotStage));
    }
}

Instant Client::next_update(Instant now) const {
    if (state_ == ClientState::playing) {
        return stage_->next_step_at(now);
    }
    // Answers are read at each update, so a handshake is only as quick as these are frequent.
    return now + (reason_ == DisconnectReason::moved ? 2ms : 10ms);
}

SegmentPlan Client::plan_commands() const {
    const int stride = stage_->steps_in_a_packet();
    const std::optional<TickTimes> ticks = stage_->lean_ticks();
    const Duration gap = ticks ? ticks->interval : drawn().map().rate().length(stride);
    const Duration answer = link_->connection.round_trip() + stats_.tick_interval + 20ms;
    const SegmentPlan plan{stride > 1 ? slow_segment_bytes : max_segment_bytes, stride > 1 ? 0 : 3,
                           static_cast<int>(answer / gap)};
    // A server of release 0.1 gives no limit and has little room, so it is offered the start each
    // time.
    return streams_.commands.has_limit()
               ? plan
               : SegmentPlan{std::min(plan.max_bytes, usual_segment_bytes), 0, 0};
}

void Client::send_unreliable_commands(DatagramSink& sink, Instant now) {
    ByteWriter packet = link_->connection.begin(sink.prepare(), now);
    AddedFrames{.unreliable = unreliable_.all()}.write(packet);
    transmit(sink, packet, now);
    unreliable_.clear();
    ++stats_.packets_sent;
}

void Client::send_mispredictions(DatagramSink& sink, Instant now) {
    std::array<std::uint8_t, sizeof(std::uint32_t) + MispredictionLog::max_report_bytes> buffer;
    ByteWriter report(buffer);
    profiler_.write_report(report);
    ByteWriter packet = link_->connection.begin(sink.prepare(), now);
    AddedFrames{.mispredictions = report.written()}.write(packet);
    transmit(sink, packet, now);
    ++stats_.packets_sent;
}

std::size_t Client::transmit(DatagramSink& sink, const ByteWriter& packet, Instant now) {
    if (TrafficMeter* meter = profiler_.meter()) {
        meter->add_up(packet.written().subspan(Connection::frames_offset(Side::client)));
    }
    const std::size_t size = link_->connection.seal(packet, now);
    sink.send(link_->server.address, size);
    return size;
}

void Client::send(DatagramSink& sink, Instant now) {
    Link& link = *link_;
    const bool playing = state_ == ClientState::playing;
    // So that a packet always has room for its inputs.
    if (unreliable_.all().size() > usual_segment_bytes / 2) {
        send_unreliable_commands(sink, now);
    }
    AddedFrames added;
    if (!unreliable_.empty()) {
        added.unreliable = unreliable_.all();
    }
    if (!playing) {
        added.abilities = takes_unreliable_events | sends_lean_inputs | steps_server_bots;
    }
    Frames frames{.segment_ack = streams_.events.acknowledgement(),
                  .ready = !playing && !download_,
                  .resume = link.resumes && !link.has_been_answered,
                  .path_response = std::exchange(link.challenge, std::nullopt)};
    std::array<std::uint8_t, max_gaps_bytes> gaps;
    if (download_) {
        frames.chunk_ack = download_->chunks.acknowledgement();
        ByteWriter out(gaps);
        download_->chunks.write_gaps(out);
        added.chunk_gaps = out.written();
    }
    std::array<std::uint8_t, DesyncReport::max_bytes> report_bytes;
    if (playing) {
        stage_->add_reports(frames, report_bytes);
    }
    if (playing && stage_->has_inputs()) {
        frames.body = Bytes{};
    }

    if (stage_ && !streams_.commands.empty()) {
        SegmentPlan plan = plan_commands();
        const bool is_crowded = frames.desync || added.unreliable || game_.input.max_bytes() > 32;
        plan.max_bytes = std::min(plan.max_bytes, is_crowded ? usual_segment_bytes : SIZE_MAX);
        frames.segment = streams_.commands.next(plan);
    }

    ByteWriter packet = link.connection.begin(sink.prepare(), now);
    added.write(packet);
    frames.write(Side::client, packet);
    if (frames.body) {
        stage_->write_inputs(link.unsent_inputs, link.connection.loss() > lossy_for_presses, now,
                             packet);
    }
    link.unsent_inputs = 0;
    unreliable_.clear();
    const std::size_t size = transmit(sink, packet, now);
    link.owes_packet = false;
    ++stats_.packets_sent;
    stats_.input_packets_sent += frames.body ? 1 : 0;
    stats_.input_bytes_sent += frames.body ? size : 0;
}

void Client::leave(DatagramSink& sink, Instant now) {
    // Nothing acknowledges it. If every copy is lost, the seat is held and then runs out.
    for (int copy = 0; link_ && copy < 3; ++copy) {
        ByteWriter packet = link_->connection.begin(sink.prepare(), now);
        Frames{.close = CloseMessage{DisconnectReason::left}}.write(Side::client, packet);
        transmit(sink, packet, now);
    }
    if (state_ != ClientState::closed) {
        close(DisconnectReason::left);
    }
}

}  // namespace tactus::detail
