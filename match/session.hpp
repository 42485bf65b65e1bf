// The server's end of one player's connection: its address, its streams and its timers. It knows
// nothing of the game.
#pragma once

#include <tactus/match/send_schedule.hpp>
#include <tactus/match/services.hpp>
#include <tactus/match/settings.hpp>
#include <tactus/net/protocol/feed.hpp>
#include <tactus/net/protocol/loss_runs.hpp>
#include <tactus/net/protocol/pieces.hpp>
#include <tactus/net/protocol/stream.hpp>
#include <tactus/net/protocol/transfer.hpp>

namespace tactus::detail {

/// What every reader of a feed is told at one tick.
struct FeedTick {
    SnapshotHeader header;
    const FeedLog& log;
    std::uint64_t end = 0;    ///< How far into the log they may see.
    std::size_t repeats = 0;  ///< How many unacknowledged bytes a packet may carry again.
};

/// The capacities of a session's buffers, in bytes.
struct SessionRoom {
    std::size_t longest_command = 0;
    std::size_t events = 0;
    std::size_t commands = 0;
    std::size_t unreliable_commands = 0;

    static SessionRoom of(const Map& map, const ConnectionSettings& settings);

    std::size_t total() const { return events + commands + unreliable_commands; }
};

/// Sees the frames of each of a session's packets, in plain text.
class SessionTap {
public:
    virtual ~SessionTap() = default;

    /// The streams as they stand, before the first packet and whenever they start again.
    virtual void follow(const StreamSender& events, const StreamReceiver& commands) = 0;
    virtual void sent(Bytes frames) = 0;
    /// After the packets of a snapshot that went in pieces: the frames that they make up.
    virtual void sent_in_pieces(Bytes frames) = 0;
    virtual void received(Bytes frames) = 0;
};

class Session {
public:
    enum class State : std::uint8_t {
        closed,
        loading,  ///< Being sent the map.
        playing,
        closing,  ///< Repeating why it was closed.
        awaited,  ///< The match has moved here, and the client has yet to follow.
    };

    /// `spill` has `room.total()` bytes, for a player who falls behind, and must outlive it.
    Session(const SessionRoom& room, MutableBytes spill);

    /// `map` is what the client will download unless it has it, and outlives the session.
    /// If it `resumes`, the streams go on where they were.
    void open(const Connection& connection, const Address& address, Bytes map, bool resumes);

    void start_playing() {
        state_ = State::playing;
        has_streams_ = true;
    }

    /// Tells the client why, now and over the next ticks.
    void close(MatchServices& services, const CloseMessage& close_message, Instant now);

    /// Whether a packet with this id is from a client that timed out and has not heard so.
    bool has_timed_out(ConnectionId id) const {
        return state_ == State::closed && has_timed_out_ && id == connection_.id();
    }

    /// Tells that client again, if the packet is its own. Otherwise it would wait out a timeout of
    /// its own before it came back.
    void repeat_close(MatchServices& services, MutableBytes packet, const Address& from,
                      Instant now);

    State state() const { return state_; }
    bool is_open() const { return state_ == State::loading || state_ == State::playing; }
    bool is_in_use() const { return is_open() || state_ == State::awaited; }

    /// Whether events and commands flow. They do from `start_playing`, through any moves.
    bool has_streams() const { return has_streams_; }
    /// The id by which a Welcome names the streams; zero if there are none.
    ConnectionId streams() const { return has_streams_ ? streams_ : ConnectionId{}; }

    // The streams, for a match that moves. Keys are never saved: the client shakes hands again.
    std::size_t saved_room() const { return 8 + events_.saved_room() + commands_.saved_room(); }
    void save(ByteWriter& out) const;
    void await(ByteReader& saved);

    /// Before its first connection.
    void each_spare(Seat seat, SpareMemory::Visitor visit) const {
        for (const Bytes room :
             {events_.usual_room(), commands_.usual_room(), unreliable_commands_.usual_room()}) {
            visit({seat.index, room});
        }
    }

    bool answers_to(ConnectionId id) const {
        return is_open() && (id == connection_.id() || id == offered_id_);
    }

    /// Asks for all that lies before the connection, which has prefetches of its own.
    void prefetch_head() const {
        prefetch(this,
                 reinterpret_cast<const char*>(&connection_) - reinterpret_cast<const char*>(this));
    }

    const Connection& connection() const { return connection_; }
    const CongestionControl& congestion() const { return congestion_; }
    const SendSchedule& schedule() const { return schedule_; }
    bool can(Ability ability) const { return (abilities_ & ability) != 0; }
    const StreamSender& events() const { return events_; }
    const Address& address() const { return address_; }

    /// Counts one packet against the rate limit. Call it only for authentic packets, so that
    /// forgeries cannot use up a player's allowance.
    bool allow_packet(Rate rate, Instant now) { return allowance_.allow(rate, now); }

    /// Takes note of a valid packet and of its transport frames. True if it completed a move to
    /// a new address.
    bool take(MatchServices& services, const OpenedPacket& packet, const Frames& frames,
              const Address& from, Instant now);

    /// The part of `take` for a packet that has only inputs and acknowledgements.
    void take_acknowledgements(const OpenedPacket& packet, std::optional<std::uint16_t> segment_ack,
                               Instant now);

    /// Called with the id of each authentic packet: using an offered id retires the old one.
    void confirm_id(ConnectionId id);

    /// Counts a tick's worth of time, and says if the connection must end. Counting ticks and not
    /// the clock means that a stall of the server times nobody out.
    std::optional<DisconnectReason> age(Duration elapsed, Duration timeout);

    void queue_event(Bytes encoded) { overflowed_ = overflowed_ || !events_.push(encoded); }
    StreamReceiver& commands() { return commands_; }
    UnreliableQueue& unreliable_commands() { return unreliable_commands_; }

    /// Works out what the link can take. Call it once a tick, before anything is sent.
    void begin_tick(Duration interval, Instant now) {
        interval_ = interval;
        if (is_open()) {
            congestion_.begin_tick(connection_, interval, slot(), now);
        }
        if (state_ == State::playing) {
            schedule_.begin_tick(congestion_.pace(), interval);
        }
    }

    /// The time from one snapshot to the next.
    Duration slot() const { return interval_ * schedule_.stride(); }

    /// The size that this tick's snapshot should keep to. None if it is to be left out.
    std::optional<std::size_t> snapshot_budget(MatchServices& services, Instant now);

    /// The seat's unreliable events of this tick, as far as the link has room.
    void send_unreliable(MatchServices& services, Seat seat, Instant now);

    /// A packet of these frames alone, unless the link has no room for it.
    void send_if_room(MatchServices& services, const AddedFrames& frames, Instant now);

    /// It stays through later connections, until it is replaced. Null is none.
    void set_tap(SessionTap* tap);
    SessionTap* tap() const { return tap_; }

    /// What a loading or closing session sends each tick.
    void send_housekeeping(MatchServices& services, const ConnectionSettings& settings,
                           Duration interval, Instant now);

    /// Starts a packet of at most `bytes` with the transport frames and the header, ready for the
    /// rest of a snapshot.
    ByteWriter begin_snapshot(MatchServices& services, std::size_t bytes, std::size_t budget,
                              const SnapshotHeader& header, Instant now, bool with_events = true);

    /// `is_cut` is whether the budget kept anything out.
    void finish_snapshot(MatchServices& services, const ByteWriter& packet, bool is_cut,
                         Instant now);

    /// The same two for a snapshot that may need several packets of at most `bytes`. It is built in
    /// `room`, after as many bytes as a packet's header has.
    ByteWriter begin_large_snapshot(MutableBytes room, std::size_t bytes, std::size_t budget,
                                    const SnapshotHeader& header);
    void finish_large_snapshot(MatchServices& services, const ByteWriter& snapshot,
                               std::size_t bytes, bool is_cut, PieceSender& pieces, Instant now);

    /// In place of a snapshot, while one is held. False, having sent nothing, once the hold ends.
    bool send_held_pieces(MatchServices& services, PieceSender& pieces, Instant now);

    /// In place of a snapshot: a packet of the feed, and more at the transfer's pace if it is
    /// behind.
    void send_feed(MatchServices& services, const ConnectionSettings& settings,
                   const FeedTick& tick, FeedSender& feed, Instant now);

private:
    static constexpr float least_loss_for_copies = 0.005F;

    /// A new address, which is not sent snapshots until it has answered a challenge.
    struct Probe {
        Address address;
        std::uint64_t challenge = 0;
        RateLimiter pace;
    };

    void write_snapshot_head(ByteWriter& packet, std::size_t bytes, std::size_t budget,
                             const SnapshotHeader& header, bool with_events);
    void add_frames(const SnapshotFrames& frames, std::optional<Duration> tick_phase,
                    ByteWriter& packet) const;
    void finish_with_extras(MatchServices& services, const ByteWriter& packet, Instant now);
    ByteWriter packet_with(MatchServices& services, const Piece& piece, Instant now) const;
    void time_the_empty_link(MatchServices& services, Instant now);
    void take_additions(MatchServices& services, const Frames& frames);
    SegmentPlan plan_events(std::size_t bytes, std::size_t budget) const;
    bool follow_address(MatchServices& services, const Frames& frames, const Address& from,
                        Instant now);
    void send(MatchServices& services, const Frames& frames, const Address& to, Instant now);
    void finish(MatchServices& services, const ByteWriter& packet, const Address& to, Instant now);

    State state_ = State::closed;
    bool overflowed_ = false;
    bool has_streams_ = false;
    std::uint8_t abilities_ = 0;
    /// Above this loss a snapshot goes through `finish_with_extras`. With a tap it is below zero,
    /// so a session with none pays for no test of its own.
    float loss_for_extras_ = least_loss_for_copies;
    Address address_;
    std::optional<ConnectionId> offered_id_;
    RateLimiter allowance_;
    Duration silent_for_{};
    Duration unacknowledged_for_{};
    Duration interval_{};
    SendSchedule schedule_;
    StreamReceiver commands_;
    CongestionControl congestion_;
    StreamSender events_;
    Connection connection_;

    ConnectionId streams_;
    LossRuns loss_runs_;
    UnreliableQueue unreliable_commands_;
    TransferSender map_;
    Probe probe_;
    StoredCloseMessage close_message_;
    int close_repeats_left_ = 0;
    bool has_timed_out_ = false;
    SessionTap* tap_ = nullptr;
};

}  // namespace tactus::detail
