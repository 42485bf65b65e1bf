// The server's side of one match. It is handed packets and the time, and touches no socket or
// clock, so every back end and the simulator drive the same code. Once made, it never allocates.
#pragma once

#include <tactus/match/input_buffer.hpp>
#include <tactus/match/input_sync.hpp>
#include <tactus/match/journal.hpp>
#include <tactus/match/match_clock.hpp>
#include <tactus/match/recording/match_recorder.hpp>
#include <tactus/match/roster.hpp>
#include <tactus/match/snapshot_sync.hpp>
#include <tactus/match/spectators/spectators.hpp>
#include <tactus/match/view_validator.hpp>
#include <tactus/net/protocol/handshake.hpp>
#include <tactus/sim/replication/input_batch.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail {

/// What a checkpoint is for. The numbers are stored.
enum class Checkpoint : std::uint8_t {
    recovery = 0,  ///< The world and the seats. Players come back as after any lost connection.
    move = 1,      ///< Also the rewind history and all that is under way, so nothing is lost.
};

class Match final : private StepOutput {
public:
    enum class Status : std::uint8_t {
        lobby,  ///< Nobody has joined yet.
        active,
        ended,        ///< Telling its players so.
        handed_over,  ///< Telling its players where it has gone. It goes on there.
    };

    explicit Match(MatchPlan plan);

    /// Before anything else. The services must outlive the match's use.
    void start(MatchServices& services, Instant first_tick);
    void observe(MatchObserver* observer) { observer_ = observer; }

    /// Takes new tuning at once. Ticks cannot go far past the bounds that the match began with.
    void retune(const MatchSettings& settings);

    // Seats.

    /// None if the match is full, frozen or has ended.
    std::optional<SeatGrant> reserve(const PlayerInfo& player, std::uint64_t serial, Instant now);

    std::optional<DisconnectReason> refusal(const SeatGrant& grant) const;
    Welcome welcome(Seat seat, ConnectionId id) const;

    /// Gives the seat to a connection that has proved itself, in place of any that had it.
    /// One that `resumes` the session's streams is the same player still: the game is not told.
    void connect(Seat seat, const Connection& connection, const Address& address, Instant now,
                 bool resumes = false);

    /// Takes the seat away, and with it every ticket for it.
    void release(Seat seat, DisconnectReason reason, Instant now);

    /// The answer to a TravelRequest: the player's seat elsewhere, or none if they must stay. False
    /// if the player has meanwhile lost their seat here.
    bool finish_travel(const SeatGrant& from, const std::optional<TravelDestination>& to,
                       Instant now);

    /// Lets the client follow a forwarding that was withheld.
    void reveal_travel(const SeatGrant& from);

    /// Disconnects everyone. The match is over once they have been told.
    void end(DisconnectReason reason, Instant now);
    bool is_over() const;

    // Spectators. `refusal`, `welcome`, `connect` and `receive` take their places as they do seats.

    /// Takes the gallery, unless it has one. It is made off the shard, for a first spectator.
    void admit_spectators(std::unique_ptr<Spectators>& spectators);
    Spectators* spectators() const { return spectators_.get(); }

    /// None if the gallery is full or not open, or the match is frozen or has ended.
    std::optional<SeatGrant> reserve_spectator(std::uint64_t serial, Instant now);

    // The studio's backend.

    /// Queues one of the game's instructions, encoded. False if too many are waiting.
    bool instruct(Bytes encoded);
    Journal& journal() { return journal_; }
    const Journal& journal() const { return journal_; }

    /// Copies out what has been recorded since the last call, into `recording_room` bytes or more.
    std::size_t take_recording(MutableBytes room) {
        return recorder_.take_recording(world(), room);
    }
    std::size_t recording_room() const { return recorder_.recording_room(); }
    const Chain& chain() const { return recorder_.chain(); }

    /// Makes a last link, as the match's end does.
    void close_chain() { recorder_.close(simulation_, roster_); }

    // Checkpoints and moves; in match_checkpoint.cpp.

    /// The most that `save` writes. It never changes.
    std::size_t checkpoint_room(Checkpoint kind) const;
    std::size_t save(Checkpoint kind, MutableBytes room, Instant now) const;

    /// For a new match, before `start`. It may allocate. After a problem the match is of no use.
    std::optional<Problem> restore(Bytes saved);
    bool is_restored() const { return is_restored_; }

    /// As `restore`, from a recording of another match. Its players' seats are held for their
    /// names.
    std::optional<Problem> fork(const RecordedCheckpoint& from);

    /// A frozen match does not tick. To its players a thaw is the end of a stall.
    void freeze();
    void thaw();

    /// Stops without ending: the players are told this, and the game and the journal nothing.
    void hand_over(const CloseMessage& close_message, Instant now);

    // Packets.

    Session& session(Seat seat) { return players_[seat.index].session; }
    const Session& session(Seat seat) const { return players_[seat.index].session; }

    /// Of a seat or of a place in the gallery.
    Session& any_session(Seat seat) {
        return is_spectator(seat) ? spectators_->session(seat) : session(seat);
    }

    /// For a packet that is a few places down the batch, and again when it is nearer.
    void prefetch_player(Seat seat) const;
    void prefetch_next_input(Seat seat);

    /// How many packets a player may send.
    Rate packet_rate() const { return packet_rate_; }

    /// An authentic packet. One that is dropped changes nothing.
    std::optional<DropReason> receive(Seat seat, const OpenedPacket& packet, const Address& from,
                                      Instant now);

    // A tick is these three, in order, once `next_tick` has come.

    Instant next_tick() const { return is_frozen_ ? Instant::max() : clock_.next_tick(); }
    void simulate(Instant now);
    void capture(Instant now);
    void send(Instant now);

    /// How long those three took.
    void note_cost(Duration cost) { cost_ += (cost - cost_) / 16; }

    // For the API and the simulator.

    const MatchPlan& plan() const { return plan_; }
    const Map& map() const { return *plan_.hosted.map; }
    const World& world() const { return simulation_.world(); }
    const Simulation& simulation() const { return simulation_; }
    const Roster& roster() const { return roster_; }
    const MatchClock& clock() const { return clock_; }
    Status status() const { return status_; }
    Duration interval() const { return governor_.interval(); }
    TickReason tick_reason() const { return governor_.reason(); }
    int players_connected() const { return players_connected_; }

private:
    struct Player {
        PacketWindow steps_heard;  ///< The steps whose input has arrived.
        ViewValidator judge;
        Session session;

        /// All that lies before the connection, which sees to itself.
        void prefetch_head() const {
            prefetch(this, reinterpret_cast<const char*>(&session.connection()) -
                               reinterpret_cast<const char*>(this));
        }
    };

    const MatchSettings& settings() const { return plan_.hosted.settings; }
    Step next_step(Instant now) const;
    Notice notice(Notice::Kind kind, Seat seat) const;

    std::optional<std::uint32_t> decode_inputs(Seat seat, const InputBatch& batch);
    void accept_inputs(Seat seat, const InputBatch& batch, std::uint32_t fresh, Instant now);
    void accept_requests(Seat seat, const Frames& frames, Instant now);
    void report_desync(Seat seat, const Desync& desync);

    void disconnect(Seat seat, DisconnectReason reason, Instant now);
    void hold(Seat seat, DisconnectReason reason, Instant now);
    void take_up(Instant now);
    void keep_time(Instant now);
    void govern(Instant now);
    void run_step();
    void gather(Seat seat);
    void gather_instruction();
    void send_to_players(Instant now);
    void prefetch_sends_after(int index) const;

    // What a step gives out; in match_outlet.cpp.
    void deliver(Seat seat, Bytes encoded_event, const To& to);
    void deliver_sound(int type, const void* event, Bytes exact, const To& to);
    void event(int type, const void* event, const To& to) override;
    void spawn_refused(const Kind& /*kind*/) override { services_->counters.spawns_refused.add(); }
    void eliminated(Seat seat) override;
    void travel(Seat seat, std::string_view destination, const void* luggage) override;
    void shot(Seat seat, const Ray& ray, const Impact& impact) override;
    void looked(Seat seat) override { recorder_.note_view(seat); }
    void landmark(int type, const void* event) override {
        recorder_.add_landmark(world().step(), type, event);
    }

    // What goes into the journal; in match_journal.cpp.
    void note(JournalEntry entry);
    void note_session(JournalEntry::Kind kind, Seat seat, DisconnectReason reason = {});
    void note_shot(Seat seat, const Ray& ray, const Impact& impact);
    void settle_outcome();
    void record(int type, const void* event, const About& about) override;
    void post(int type, const void* message, Seat about) override;

    MatchPlan plan_;
    MatchServices* services_ = nullptr;
    MatchObserver* observer_ = nullptr;
    Status status_ = Status::lobby;
    bool has_snapshot_ = false;  ///< This tick ran a step, so there is something new to send.
    bool is_frozen_ = false;
    bool is_restored_ = false;
    bool has_outcome_ = false;
    int players_connected_ = 0;
    bool has_sessions_ = false;  ///< Perhaps. It spares an empty match a look at every seat.
    Duration cost_{};
    Governor governor_;
    Rate packet_rate_;
    std::optional<Instant> empty_since_;
    std::optional<Instant> finished_at_;

    MatchClock clock_;
    Roster roster_;
    std::vector<Player> players_;
    std::vector<bool> has_commands_;  ///< Perhaps. It spares each step a look at every session.
    std::vector<Step> active_at_;     ///< When each player's controls last moved.
    std::vector<std::uint8_t> event_copy_;
    InputBuffer inputs_;
    StepInput step_input_;
    Simulation simulation_;
    SnapshotSync replication_;
    Journal journal_;
    MatchRecorder recorder_;
    std::unique_ptr<InputSync> relay_;  ///< In place of snapshots, under lockstep and rollback.
    std::unique_ptr<Spectators> spectators_;
    SnapshotHeader header_;  ///< Of this tick.
    // Encoded. Neither grows past its first capacity.
    std::vector<std::uint8_t> outcome_;
    std::vector<std::uint8_t> instructions_;  ///< Each after its length.
};

}  // namespace tactus::detail
