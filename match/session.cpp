#include <tactus/core/compiler.hpp>
#include <tactus/match/session.hpp>

namespace tactus::detail {
namespace {

/// A close message is sent twice at once, and then once at each of this many ticks.
constexpr int close_repeats = 3;

constexpr Rate challenge_rate{100ms, 2};

/// The bits of a connection id that are random. The rest tell the gateway where its seat is.
constexpr std::uint64_t id_salt_mask = ~low_mask(connection_id_place_bits);

/// What a player's buffers hold while the link keeps up.
constexpr std::size_t usual_event_bytes = 512;
constexpr std::size_t usual_command_bytes = 128;

}  // namespace

SessionRoom SessionRoom::of(const Map& map, const ConnectionSettings& settings) {
    const std::size_t longest = max_type_index_bytes + longest_of(map.game().commands);
    const std::size_t count = map.game().commands.empty() ? 0 : map.commands_per_step();
    const auto taken_in = [&](Duration time) {
        return (1 + longest) * count * static_cast<std::size_t>(map.rate().step_at(time).number);
    };
    // A sender learns of room a round trip late. What is unreliable is soon of no use.
    // Few commands are as long as the longest.
    const std::size_t window =
        std::min({taken_in(500ms), 1280 * count, max_stream_buffer_bytes / 2});
    return {
        longest, static_cast<std::size_t>(settings.event_buffer_bytes),
        StreamReceiver::capacity_for(longest, window),
        std::min({taken_in(200ms), std::max(longest + 2, 640 * count), 4 * max_unreliable_bytes})};
}

Session::Session(const SessionRoom& room, MutableBytes spill)
    : commands_(room.longest_command, {usual_command_bytes, spill.first(room.commands)}),
      events_(SpillBuffer(std::min(usual_event_bytes, room.events), spill.last(room.events))),
      unreliable_commands_(SpillBuffer(std::min(usual_command_bytes, room.unreliable_commands),
                                       spill.subspan(room.commands, room.unreliable_commands))) {}

void Session::open(const Connection& connection, const Address& address, Bytes map, bool resumes) {
    state_ = State::loading;
    address_ = address;
    offered_id_.reset();
    silent_for_ = unacknowledged_for_ = {};
    connection_ = connection;
    map_ = TransferSender(map);
    probe_ = {};
    abilities_ = 0;
    congestion_ = {};
    schedule_ = {};
    loss_runs_ = {};
    unreliable_commands_.clear();
    events_.rewind();
    if (!resumes) {
        overflowed_ = has_streams_ = false;
        streams_ = connection.id();
        events_.reset(static_cast<std::uint16_t>(connection.next_number()));
        commands_.reset(static_cast<std::uint16_t>(connection.next_number()));
        set_tap(tap_);
    }
}

void Session::set_tap(SessionTap* tap) {
    tap_ = tap;
    loss_for_extras_ = tap != nullptr ? -1 : least_loss_for_copies;
    if (tap != nullptr) {
        tap->follow(events_, commands_);
    }
}

void Session::save(ByteWriter& out) const {
    out.u64(streams_.value);
    events_.save(out);
    commands_.save(out);
}

void Session::await(ByteReader& saved) {
    state_ = State::awaited;
    has_streams_ = true;
    streams_ = {saved.u64()};
    const bool events_fit = events_.restore(saved);
    overflowed_ = !commands_.restore(saved) || !events_fit;
}

void Session::close(MatchServices& services, const CloseMessage& close_message, Instant now) {
    has_streams_ = false;
    has_timed_out_ =
        state_ != State::awaited && close_message.reason == DisconnectReason::timed_out;
    if (state_ == State::awaited) {
        state_ = State::closed;
        return;
    }
    state_ = State::closing;
    close_message_ = StoredCloseMessage::of(close_message);
    close_repeats_left_ = close_repeats;
    send(services, {.close = close_message}, address_, now);
    send(services, {.close = close_message}, address_, now);
}

void Session::repeat_close(MatchServices& services, MutableBytes packet, const Address& from,
                           Instant now) {
    const auto opened = connection_.open(packet);
    if (const auto* own = std::get_if<OpenedPacket>(&opened)) {
        connection_.accept(*own, now);  // So that a replay of it gets no answer.
        if (probe_.pace.allow(challenge_rate, now)) {
            send(services, {.close = close_message_.whole()}, from, now);
        }
    }
}

void Session::confirm_id(ConnectionId id) {
    if (id == offered_id_) {
        connection_.set_id(id);
        offered_id_.reset();
    }
}

void Session::take_acknowledgements(const OpenedPacket& packet,
                                    std::optional<std::uint16_t> segment_ack, Instant now) {
    connection_.accept(packet, now);
    silent_for_ = {};
    if (connection_.acknowledged_at() == now) {
        unacknowledged_for_ = {};
    }
    if (packet.is_newest && segment_ack) {
        events_.acknowledge(*segment_ack);
    }
}

bool Session::take(MatchServices& services, const OpenedPacket& packet, const Frames& frames,
                   const Address& from, Instant now) {
    take_acknowledgements(packet, frames.segment_ack, now);
    if (frames.chunk_ack && packet.is_newest) [[unlikely]] {
        map_.acknowledge(*frames.chunk_ack, AddedFrames::read(frames).chunk_gaps);
    }
    if (!frames.additions.empty()) [[unlikely]] {
        take_additions(services, frames);
    }
    if (packet.is_newest && frames.segment) {
        commands_.take(*frames.segment);
    }
    return from != address_ && (packet.is_newest || frames.path_response) &&
           follow_address(services, frames, from, now);
}

TACTUS_NOINLINE void Session::take_additions(MatchServices& services, const Frames& frames) {
    const AddedFrames added = AddedFrames::read(frames);
    abilities_ = added.abilities.value_or(abilities_);
    each_unreliable(added.unreliable.value_or(Bytes{}), [&](Bytes command) {
        if (state_ != State::playing || !unreliable_commands_.push(command)) {
            services.counters.unreliable_dropped.add();
        }
    });
}

TACTUS_NOINLINE bool Session::follow_address(MatchServices& services, const Frames& frames,
                                             const Address& from, Instant now) {
    if (from == probe_.address && frames.path_response == probe_.challenge) {
        address_ = from;
        probe_ = {};
        // A fresh id, so that whoever saw the old path cannot aim forgeries at the cipher.
        if (!offered_id_) {
            offered_id_ = {(connection_.id().value & ~id_salt_mask) |
                           (secure_random<std::uint64_t>() & id_salt_mask)};
        }
        return true;
    }
    if (probe_.pace.allow(challenge_rate, now)) {
        if (from != probe_.address) {
            probe_.address = from;
            probe_.challenge = secure_random<std::uint64_t>();
        }
        send(services, {.path_challenge = probe_.challenge}, from, now);
    }
    return false;
}

std::optional<DisconnectReason> Session::age(Duration elapsed, Duration timeout) {
    silent_for_ += elapsed;
    unacknowledged_for_ += elapsed;
    if (silent_for_ > timeout) {
        return DisconnectReason::timed_out;
    }
    if (unacknowledged_for_ - silent_for_ > timeout) {
        return DisconnectReason::not_acknowledging;
    }
    if (overflowed_) {
        return DisconnectReason::backlog;
    }
    if (!commands_.empty() && commands_.is_broken()) {
        return DisconnectReason::protocol_error;
    }
    return {};
}

}  // namespace tactus::detail
