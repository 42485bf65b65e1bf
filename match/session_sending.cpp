// What a Session sends, and how much of it the link can take.
#include <utility>

#include <tactus/core/compiler.hpp>
#include <tactus/match/session.hpp>

namespace tactus::detail {
namespace {

/// Feed packets in one tick. A client acknowledges no more than 32 at a time.
constexpr int most_feed_packets = 24;

/// Room for the frames, the least of the events, and a few steps.
constexpr std::size_t least_feed_packet_bytes = 192;

/// Whatever is in flight, a small packet is sent this often. Those in flight may all be lost.
constexpr Duration longest_silence = 250ms;

constexpr Duration reordering_time = 30ms;

/// Events get this much of a snapshot, however slow the link.
constexpr std::size_t least_segment_bytes = 48;

/// A throttled client is told its rate in one of this many packets.
constexpr std::uint64_t throttle_notice_packets = 4;

void transmit(MatchServices& services, const Address& to, std::size_t size) {
    services.sink.send(to, size);
    services.counters.packets_sent.add();
    services.counters.bytes_sent.add(size);
}

Bytes frames_in(const ByteWriter& packet) {
    return packet.written().subspan(Connection::frames_offset(Side::server));
}

}  // namespace

TACTUS_NOINLINE void Session::send_housekeeping(MatchServices& services,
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
    // A chunk is lost only once a packet that was sent after it has arrived.
    const Duration answer_time =
        std::max(connection_.age_of_acknowledged(now), connection_.latest_round_trip() + interval);
    // At the end nothing else is sent, so the last gaps are worth sending twice.
    const int copies = map_.is_filling_gaps() && congestion_.has_room_for_copies() ? 2 : 1;
    const Duration patience = connection_.acknowledged().empty()
                                  ? Duration{1h}
                                  : (answer_time + reordering_time) / copies;
    const std::uint64_t first_packet = connection_.next_number();
    time_the_empty_link(services, now);
    while (congestion_.allowance(connection_) > 0) {
        const std::optional<Chunk> chunk = map_.next(pace, patience, now);
        if (!chunk) {
            break;
        }
        send(services, {.chunk = chunk, .new_id = offered_id_}, address_, now);
    }
    const bool has_room = congestion_.allowance(connection_) > 0;
    if (!has_room && map_.is_under_way()) {
        congestion_.note_limited();
    }
    // Its acknowledgement shows which chunks were lost. On a slow link that is not worth its bytes
    // at every tick.
    const bool is_due = congestion_.has_room_for_copies() || connection_.bytes_in_flight() == 0 ||
                        now - connection_.sent_at() >= longest_silence / 2;
    if ((has_room && is_due && connection_.next_number() == first_packet) ||
        now - connection_.sent_at() >= longest_silence) {
        send(services, {.new_id = offered_id_}, address_, now);
    }
}

/// A connection's first packet is a small one, whose round trip has no queue in it.
void Session::time_the_empty_link(MatchServices& services, Instant now) {
    if (connection_.bytes_sent() == 0) [[unlikely]] {
        send(services, {}, address_, now);
    }
}

std::optional<std::size_t> Session::snapshot_budget(MatchServices& services, Instant now) {
    time_the_empty_link(services, now);
    const int allowance = congestion_.allowance(connection_);
    if (!schedule_.is_due() || allowance <= 0) [[unlikely]] {
        congestion_.note_limited();
        // The least snapshot is hardly larger than an empty packet, and keeps the client's clocks
        // right.
        if (schedule_.is_due() && now - connection_.sent_at() >= longest_silence) {
            return 0;
        }
        services.counters.snapshots_skipped.add();
        return {};
    }
    return std::max(allowance - static_cast<int>(network_header_bytes + tag_bytes), 0);
}

void Session::send_feed(MatchServices& services, const ConnectionSettings& settings,
                        const FeedTick& tick, FeedSender& feed, Instant now) {
    const Duration gap = std::max(tick.header.interval, slot());
    feed.review(connection_, gap, congestion_.has_room_for_copies(), now);
    const std::optional<std::size_t> budget = snapshot_budget(services, now);
    const std::int64_t paced = gap * settings.transfer_bytes_per_second / 1s;
    const std::int64_t most =
        std::clamp<std::int64_t>(paced / settings.snapshot_bytes, 2, most_feed_packets);
    // Repeats are the first thing to give up.
    const std::size_t repeats =
        std::min(tick.repeats, budget.value_or(0) / (congestion_.pace() > 0 ? 8 : 2));
    const std::size_t bytes =
        congestion_.allowance(connection_) > 0 ? settings.snapshot_bytes : least_feed_packet_bytes;
    for (int count = 0; budget && (count == 0 || (count < most && feed.has_news(tick.end)));
         ++count) {
        if (count > 0 && congestion_.allowance(connection_) <= 0) {
            congestion_.note_limited();
            return;
        }
        ByteWriter packet = begin_snapshot(services, bytes, *budget, tick.header, now, count == 0);
        feed.write(tick.log, tick.end, repeats, connection_.next_number(), now, packet);
        finish_snapshot(services, packet, false, now);
    }
}

SegmentPlan Session::plan_events(std::size_t bytes, std::size_t budget) const {
    // A backlog may have what the snapshots have lately left free.
    const auto usual = static_cast<std::size_t>(congestion_.usage() * to_seconds(slot()));
    const std::size_t spare = std::min(bytes - std::min(usual, bytes), bytes * 2 / 3);
    return {.max_bytes =
                std::min(std::max(bytes / 3, spare), std::max(budget / 2, least_segment_bytes)),
            .repeats = congestion_.is_throttled() ? 0 : 2,
            .patience = static_cast<int>((connection_.round_trip() + 30ms) / slot()) + 1};
}

ByteWriter Session::begin_snapshot(MatchServices& services, std::size_t bytes, std::size_t budget,
                                   const SnapshotHeader& header, Instant now, bool with_events) {
    ByteWriter packet = connection_.begin(services.sink.prepare().first(bytes), now);
    write_snapshot_head(packet, bytes, budget, header, with_events);
    return packet;
}

ByteWriter Session::begin_large_snapshot(MutableBytes room, std::size_t bytes, std::size_t budget,
                                         const SnapshotHeader& header) {
    ByteWriter snapshot(room.first(max_snapshot_pieces * (bytes - piece_overhead_bytes)));
    snapshot.skip(bytes_before_frames);
    write_snapshot_head(snapshot, bytes, budget, header, true);
    return snapshot;
}

void Session::finish_large_snapshot(MatchServices& services, const ByteWriter& snapshot,
                                    std::size_t bytes, bool is_cut, PieceSender& pieces,
                                    Instant now) {
    const Bytes frames = snapshot.written().subspan(bytes_before_frames);
    if (snapshot.size() + tag_bytes <= bytes) {
        ByteWriter packet = connection_.begin(services.sink.prepare().first(bytes), now);
        packet.bytes(frames);
        finish_snapshot(services, packet, is_cut, now);
        pieces.note_single_packet();
        return;
    }
    if (congestion_.has_queue() || pieces.are_bursts_failing(connection_, now)) {
        pieces.hold(frames, bytes, connection_.next_number(), now);
        finish(services, packet_with(services, *pieces.next_piece(connection_, now), now), address_,
               now);
    } else {
        const int count = piece_of(frames, bytes, 0).count;
        pieces.note_burst(connection_.next_number(), count, now);
        for (int index = 0; index + 1 < count; ++index) {
            finish(services, packet_with(services, piece_of(frames, bytes, index), now), address_,
                   now);
        }
        finish_snapshot(services, packet_with(services, piece_of(frames, bytes, count - 1), now),
                        is_cut, now);
    }
    if (tap_ != nullptr) {
        tap_->sent_in_pieces(frames);
    }
}

bool Session::send_held_pieces(MatchServices& services, PieceSender& pieces, Instant now) {
    pieces.review(connection_, now);
    if (!pieces.is_holding()) {
        schedule_.note_sent(interval_, 0, false);
        return false;
    }
    services.counters.snapshots_skipped.add();
    for (int left = pieces.pieces_per_tick(); left > 0; --left) {
        if (congestion_.allowance(connection_) <= 0) {
            congestion_.note_limited();
        } else if (const std::optional<Piece> piece = pieces.next_piece(connection_, now)) {
            finish(services, packet_with(services, *piece, now), address_, now);
        }
    }
    // The acknowledgement of an empty packet shows whether the last piece was lost.
    const bool has_room = congestion_.allowance(connection_) > 0;
    if (now - connection_.sent_at() >= (has_room ? longest_silence / 4 : longest_silence)) {
        send(services, {}, address_, now);
    }
    return true;
}

ByteWriter Session::packet_with(MatchServices& services, const Piece& piece, Instant now) const {
    ByteWriter packet = connection_.begin(services.sink.prepare(), now);
    AddedFrames{.piece = piece}.write(packet);
    return packet;
}

inline void Session::write_snapshot_head(ByteWriter& packet, std::size_t bytes, std::size_t budget,
                                         const SnapshotHeader& header, bool with_events) {
    const SnapshotFrames frames{.segment = with_events && !events_.empty()
                                               ? events_.next(plan_events(bytes, budget))
                                               : std::nullopt,
                                .segment_ack = commands_.acknowledgement(),
                                .new_id = offered_id_};
    const bool is_lean = header.tick_phase && can(sends_lean_inputs) && schedule_.stride() == 1;
    if (abilities_ != 0 && (is_lean || frames.segment_ack || congestion_.is_throttled())) {
        add_frames(frames, is_lean ? header.tick_phase : std::nullopt, packet);
    }
    frames.write(packet);
    // A client that gets fewer snapshots is told what gap to expect.
    SnapshotHeader own = header;
    own.interval = std::max(header.interval, slot());
    own.write(packet);
}

TACTUS_NOINLINE void Session::add_frames(const SnapshotFrames& frames,
                                         std::optional<Duration> tick_phase,
                                         ByteWriter& packet) const {
    AddedFrames added;
    if (frames.segment_ack) {
        added.stream_limit = commands_.limit();
    }
    if (congestion_.is_throttled() && connection_.next_number() % throttle_notice_packets == 0) {
        added.throttle = congestion_.throttled_to_kbit();
    }
    if (tick_phase) {
        added.tick_phase = static_cast<std::uint32_t>(tick_phase->count());
    }
    added.write(packet);
}

void Session::finish_snapshot(MatchServices& services, const ByteWriter& packet, bool is_cut,
                              Instant now) {
    if (connection_.loss() > loss_for_extras_) [[unlikely]] {
        finish_with_extras(services, packet, now);
    } else {
        transmit(services, address_, connection_.seal(packet, now));
    }
    const bool is_over = congestion_.allowance(connection_) < 0;
    schedule_.note_sent(interval_,
                        static_cast<int>(packet.size() + tag_bytes + network_header_bytes),
                        is_over && is_cut);
    if (is_cut || is_over) [[unlikely]] {
        congestion_.note_limited();
        services.counters.snapshots_throttled.add();
    }
}

/// On a link that loses packets in runs, a snapshot is sent twice.
TACTUS_NOINLINE void Session::finish_with_extras(MatchServices& services, const ByteWriter& packet,
                                                 Instant now) {
    if (connection_.loss() <= least_loss_for_copies) {
        finish(services, packet, address_, now);
        return;
    }
    loss_runs_.update(connection_, congestion_.has_queue(), now);
    std::array<std::uint8_t, max_datagram_bytes> plain;
    const Bytes frames = Bytes(plain).first(frames_in(packet).size());
    if (tap_ != nullptr) {
        std::ranges::copy(frames_in(packet), plain.begin());
        tap_->sent(frames);
    }
    const std::size_t size = connection_.seal(packet, now);
    std::array<std::uint8_t, max_datagram_bytes> sealed;
    std::copy_n(packet.written().data(), size, sealed.begin());
    transmit(services, address_, size);
    if (loss_runs_.wants_copies(now) && std::cmp_less(size, congestion_.allowance(connection_))) {
        std::copy_n(sealed.begin(), size, services.sink.prepare().begin());
        connection_.note_copy(size);
        transmit(services, address_, size);
        if (tap_ != nullptr) {
            tap_->sent(frames);
        }
    }
}

void Session::send_if_room(MatchServices& services, const AddedFrames& frames, Instant now) {
    if (congestion_.allowance(connection_) > 0) {
        ByteWriter packet = connection_.begin(services.sink.prepare(), now);
        frames.write(packet);
        finish(services, packet, address_, now);
    }
}

TACTUS_NOINLINE void Session::send_unreliable(MatchServices& services, Seat seat, Instant now) {
    std::array<std::uint8_t, max_unreliable_bytes> buffer;
    ByteWriter events(buffer);
    const auto flush = [&] {
        if (events.size() > 0) {
            ByteWriter packet = connection_.begin(services.sink.prepare(), now);
            AddedFrames{.unreliable = events.written()}.write(packet);
            finish(services, packet, address_, now);
            events = ByteWriter(buffer);
        }
    };
    services.unreliable_events.each(seat, [&](Bytes event) {
        const std::size_t needed = 2 + event.size();
        if (needed > events.room()) {
            flush();
        }
        const bool has_room =
            std::cmp_less(events.size() + needed, congestion_.allowance(connection_));
        if (has_room && needed <= events.room()) {
            events.sized_bytes(event);
        } else {
            services.counters.unreliable_dropped.add();
        }
        if (!has_room) {
            congestion_.note_limited();
        }
    });
    flush();
}

TACTUS_NOINLINE void Session::send(MatchServices& services, const Frames& frames, const Address& to,
                                   Instant now) {
    ByteWriter packet = connection_.begin(services.sink.prepare(), now);
    frames.write(Side::server, packet);
    finish(services, packet, to, now);
}

void Session::finish(MatchServices& services, const ByteWriter& packet, const Address& to,
                     Instant now) {
    if (tap_ != nullptr) [[unlikely]] {
        tap_->sent(frames_in(packet));
    }
    transmit(services, to, connection_.seal(packet, now));
}

}  // namespace tactus::detail
