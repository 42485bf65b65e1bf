#include <utility>

#include <tactus/app/loadgen/thin_client.hpp>

namespace tactus::detail {
namespace {

constexpr Duration thin_keep_alive = 25ms;

/// A packet is lost if it is still unacknowledged this many packets later: two thirds of a second
/// at 60 steps, and within what a connection remembers.
constexpr std::uint64_t packets_until_lost = 40;

/// Made once, since constructing a `Frames` costs enough to show in a profile.
constexpr Frames inputs_follow{.body = Bytes{}};

}  // namespace

ThinClient::ThinClient(const GameType& game, std::string_view ticket, const ClientOptions& options,
                       BotStatistics& statistics, Instant now)
    : totals_(statistics.totals),
      state_tracker_(statistics, now),
      reconnect_(std::make_unique<ReconnectState>()) {
    reconnect_->build_id = game.build_id;
    reconnect_->cipher = options.cipher;
    reconnect_->patience = options.connect_timeout;
    reconnect_->give_up_at = now + reconnect_->patience;
    if (std::optional<Ticket> read = Ticket::from_text(ticket)) {
        reconnect_->ticket = std::move(*read);
        shake_hands(now);
    } else {
        enter(ClientState::closed, now, DisconnectReason::bad_ticket);
    }
}

void ThinClient::enter(ClientState state, Instant now, DisconnectReason reason) {
    if (is_playing()) {
        reconnect_->give_up_at = now + reconnect_->patience;
    }
    reconnect_->handshaker.reset();
    state_ = state;
    state_tracker_.note(state, reason, now);
}

void ThinClient::shake_hands(Instant now) {
    enter(ClientState::connecting, now);
    reconnect_->handshaker.emplace(reconnect_->ticket, reconnect_->build_id, reconnect_->cipher,
                                   now, KnownLocation{.epoch = reconnect_->epoch});
}

void ThinClient::restart(Instant now) {
    if (state_ != ClientState::closed) {
        shake_hands(now);
    }
}

void ThinClient::finish_handshake(Instant now) {
    if (const std::optional<CloseMessage> refusal = reconnect_->handshaker->refused()) {
        lose_link(*refusal, now);
        return;
    }
    const std::optional<Handshaker::Accepted> accepted = reconnect_->handshaker->accepted();
    if (!accepted) {
        return;
    }
    const Welcome& welcome = accepted->welcome;
    reconnect_->epoch = welcome.epoch;
    reconnect_->patience = std::max(reconnect_->patience, welcome.seat_hold);
    seat_ = welcome.seat;
    server_ = accepted->route;
    timeout_ = welcome.timeout;
    received_end_ = 0;
    event_offset_ = 0;
    owes_event_ack_ = false;
    challenge_.reset();
    connection_.start(Side::client, accepted->keys, welcome.connection, now);
    enter(ClientState::loading, now);
}

void ThinClient::lose_link(const CloseMessage& close_message, Instant now) {
    // In another match it would have no scout to see for it.
    if (!can_reconnect(close_message.reason) ||
        close_message.reason == DisconnectReason::travelled) {
        enter(ClientState::closed, now, close_message.reason);
        return;
    }
    if (close_message.reason == DisconnectReason::moved && is_linked() &&
        close_message.epoch >= reconnect_->epoch) {
        // The first route is the host's. The rest are fallbacks, which stay.
        reconnect_->ticket.routes.front() = destination_of(close_message, server_);
        reconnect_->epoch = close_message.epoch;
    }
    shake_hands(now);
}

bool ThinClient::is_timed_out(Instant now) {
    if (now - connection_.heard_at() <= timeout_) [[likely]] {
        return false;
    }
    lose_link({DisconnectReason::timed_out}, now);
    return true;
}

void ThinClient::receive(MutableBytes packet, Instant now) {
    if (is_linked()) [[likely]] {
        if (is_type(packet, PacketType::server_data)) {
            receive_data(packet, now);
        }
    } else if (reconnect_->handshaker && reconnect_->handshaker->receive(packet, now)) {
        finish_handshake(now);
    }
}

void ThinClient::receive_data(MutableBytes packet, Instant now) {
    const auto result = connection_.open(packet);
    const auto* opened = std::get_if<OpenedPacket>(&result);
    if (opened == nullptr) {
        return;
    }
    Frames frames;
    if (!frames.read(Side::server, opened->frames)) {
        ++totals_.decode_errors;
        return;
    }
    ++totals_.arrived_down;
    // As a Client does, it leaves an overtaken snapshot unacknowledged.
    if (!opened->is_newest) {
        return;
    }
    totals_.due_down += opened->number + 1 - std::exchange(received_end_, opened->number + 1);
    connection_.accept(*opened, now);
    if (frames.path_challenge) {
        challenge_ = frames.path_challenge;
    }
    if (frames.new_id) {
        connection_.set_id(*frames.new_id);
    }
    if (frames.close) {
        lose_link(*frames.close, now);
    } else if (frames.body) {
        take_snapshot(frames, packet.size(), now);
    } else if (const auto piece = AddedFrames::read(frames).piece) {
        if (piece->index + 1 == piece->count) {
            take_snapshot(frames, packet.size(), now);
        } else {
            totals_.snapshot_bytes += packet.size();
        }
    }
}

void ThinClient::take_snapshot(const Frames& frames, std::size_t bytes, Instant now) {
    if (!is_playing()) [[unlikely]] {
        totals_.reconnects += last_snapshot_at_ ? 1 : 0;
        enter(ClientState::playing, now);
    }
    if (frames.segment) {
        const std::size_t known =
            static_cast<std::uint16_t>(event_offset_ - frames.segment->offset);
        const std::size_t size = frames.segment->bytes.size();
        event_offset_ = static_cast<std::uint16_t>(event_offset_ + size - std::min(known, size));
        owes_event_ack_ = true;
    }
    ++totals_.snapshots;
    totals_.snapshot_bytes += bytes;
    totals_.longest_gap = std::max(totals_.longest_gap, now - last_snapshot_at_.value_or(now));
    last_snapshot_at_ = now;
}

void ThinClient::tend(DatagramSink& sink, Instant now, Duration tick) {
    if (is_linked() && !is_timed_out(now)) {
        if (connection_.next_number() == 0 ||
            now - connection_.sent_at() >= thin_keep_alive + (is_playing() ? tick : Duration{})) {
            // A thin client never uses the map, so it claims to have it already.
            finish_packet(sink, begin_packet(sink, {.ready = !is_playing()}, now), now);
        }
    } else if (reconnect_->handshaker && now > reconnect_->give_up_at) {
        enter(ClientState::closed, now, DisconnectReason::no_answer);
    } else if (reconnect_->handshaker) {
        reconnect_->handshaker->update(sink, now);
    }
}

void ThinClient::play(DatagramSink& sink, FunctionRef<void(ByteWriter&)> write_inputs,
                      Instant now) {
    if (!is_playing() || is_timed_out(now)) [[unlikely]] {
        tend(sink, now);
        return;
    }
    ByteWriter packet = begin_packet(sink, inputs_follow, now);
    write_inputs(packet);
    totals_.input_bytes += finish_packet(sink, packet, now);
    ++totals_.inputs;
}

void ThinClient::leave(DatagramSink& sink, Instant now) {
    for (int copy = 0; is_linked() && copy < 3; ++copy) {
        const Frames closing{.close = CloseMessage{DisconnectReason::left}};
        finish_packet(sink, begin_packet(sink, closing, now), now);
    }
}

ByteWriter ThinClient::begin_packet(DatagramSink& sink, const Frames& frames, Instant now) {
    ByteWriter packet = connection_.begin(sink.prepare(), now);
    if (frames.ready) [[unlikely]] {
        AddedFrames{.abilities = sends_lean_inputs}.write(packet);
    }
    if (std::exchange(owes_event_ack_, false)) {
        Frames{.segment_ack = event_offset_}.write(Side::client, packet);
    }
    if (challenge_) [[unlikely]] {
        Frames{.path_response = std::exchange(challenge_, {})}.write(Side::client, packet);
    }
    frames.write(Side::client, packet);
    return packet;
}

std::size_t ThinClient::finish_packet(DatagramSink& sink, const ByteWriter& packet, Instant now) {
    if (const std::uint64_t number = connection_.next_number(); number >= packets_until_lost) {
        ++totals_.due_up;
        totals_.arrived_up += connection_.is_acknowledged(number - packets_until_lost) ? 1 : 0;
    }
    const std::size_t size = connection_.seal(packet, now);
    sink.send(server_.address, size);
    return size;
}

}  // namespace tactus::detail
