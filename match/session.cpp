#include <tactus/match/session.hpp>

namespace tactus::detail {
namespace {

/// A close message is sent twice at once, and then once at each of this many ticks.
constexpr int close_repeats = 3;

constexpr Rate challenge_rate{100ms, 2};

/// Feed packets in one tick. A client acknowledges no more than 32 at a time.
constexpr int most_feed_packets = 24;

/// The bits of a connection id that are random. The rest tell the gateway where its seat is.
constexpr std::uint64_t id_salt_mask = ~low_mask(connection_id_place_bits);

}  // namespace

Session::Session(std::size_t event_buffer_bytes, std::size_t longest_command)
    : events_(event_buffer_bytes), commands_(longest_command) {}

void Session::open(const Connection& connection, const Address& address, Bytes map, bool resumes) {
    state_ = State::loading;
    address_ = address;
    offered_id_.reset();
    silent_for_ = unacknowledged_for_ = {};
    connection_ = connection;
    map_ = TransferSender(map);
    probe_ = {};
    if (!resumes) {
        overflowed_ = has_streams_ = false;
        streams_ = connection.id();
        events_.reset(static_cast<std::uint16_t>(connection.next_number()));
        commands_.reset(static_cast<std::uint16_t>(connection.next_number()));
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

void Session::confirm_id(ConnectionId id) {
    if (id == offered_id_) {
        connection_.set_id(id);
        offered_id_.reset();
    }
}

bool Session::take(MatchServices& services, const OpenedPacket& packet, const Frames& frames,
                   const Address& from, Instant now) {
    connection_.accept(packet, now);
    silent_for_ = {};
    if (connection_.acknowledged_at() == now) {
        unacknowledged_for_ = {};
    }
    if (frames.chunk_ack) {
        map_.acknowledge(*frames.chunk_ack);
    }
    if (packet.is_newest && frames.segment_ack) {
        events_.acknowledge(*frames.segment_ack);
    }
    if (packet.is_newest && frames.segment) {
        commands_.take(*frames.segment);
    }
    return from != address_ && (packet.is_newest || frames.path_response) &&
           follow_address(services, frames, from, now);
}

[[gnu::noinline]] bool Session::follow_address(MatchServices& services, const Frames& frames,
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

[[gnu::noinline]] void Session::send_housekeeping(MatchServices& services,
                                                  const ConnectionSettings& settings,
                                                  Duration interval, Instant now) {
    if (state_ == State::closing) {
        send(services, {.close = close_message_.whole()}, address_, now);
        state_ = --close_repeats_left_ > 0 ? State::closing : State::closed;
        return;
    }
    if (state_ == State::awaited) {
        return;
    }
    const Duration each_chunk = Duration{1s} * chunk_bytes / settings.transfer_bytes_per_second;
    const Rate pace{each_chunk, static_cast<int>(interval / each_chunk) + 1};
    const Duration patience = connection_.round_trip() * 5 / 4 + 50ms;
    std::optional<Chunk> chunk = map_.next(pace, patience, now);
    // With no chunk due, the first packet is a keep-alive.
    do {
        send(services, {.chunk = chunk, .new_id = offered_id_}, address_, now);
        chunk = map_.next(pace, patience, now);
    } while (chunk);
}

void Session::send_feed(MatchServices& services, const ConnectionSettings& settings,
                        const FeedTick& tick, FeedSender& feed, Instant now) {
    feed.review(connection_, tick.header.interval, now);
    const std::int64_t allowance = tick.header.interval * settings.transfer_bytes_per_second / 1s;
    const std::int64_t most =
        std::clamp<std::int64_t>(allowance / settings.snapshot_bytes, 2, most_feed_packets);
    for (int count = 0; count == 0 || (count < most && feed.has_news(tick.end)); ++count) {
        ByteWriter packet = begin_snapshot(services, settings.snapshot_bytes, now, count == 0);
        tick.header.write(packet);
        feed.write(tick.log, tick.end, tick.repeats, connection_.next_number(), now, packet);
        finish(services, packet, now);
    }
}

ByteWriter Session::begin_snapshot(MatchServices& services, std::size_t bytes, Instant now,
                                   bool with_events) {
    ByteWriter packet = connection_.begin(services.sink.prepare().first(bytes), now);
    const Frames frames{.body = Bytes{},
                        .segment = with_events
                                       ? events_.next(std::min(bytes / 3, max_segment_bytes))
                                       : std::nullopt,
                        .segment_ack = commands_.acknowledgement(),
                        .new_id = offered_id_};
    frames.write(Side::server, packet);
    return packet;
}

[[gnu::noinline]] void Session::send(MatchServices& services, const Frames& frames,
                                     const Address& to, Instant now) {
    ByteWriter packet = connection_.begin(services.sink.prepare(), now);
    frames.write(Side::server, packet);
    finish(services, packet, to, now);
}

void Session::finish(MatchServices& services, const ByteWriter& packet, const Address& to,
                     Instant now) {
    const std::size_t size = connection_.seal(packet, now);
    services.sink.send(to, size);
    services.counters.packets_sent.add();
    services.counters.bytes_sent.add(size);
}

}  // namespace tactus::detail
