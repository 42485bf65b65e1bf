// The player's side, for any game. It is handed packets and the time, and touches no socket or
// clock. GameClient adds a game's types and a socket.
#pragma once

#include <tactus/client/handshaker.hpp>
#include <tactus/client/spectator.hpp>
#include <tactus/client/stages/stage.hpp>
#include <tactus/net/protocol/pieces.hpp>
#include <tactus/net/protocol/stream.hpp>
#include <tactus/net/protocol/transfer.hpp>
#include <tactus/net/protocol/unreliable.hpp>
#include <tactus/sim/game/scene.hpp>

namespace tactus::detail {

class Client final : public SceneSource {
public:
    /// A ticket that cannot be read gives a client that is closed, with the reason.
    Client(const GameType& game, std::string_view ticket, ClientConfig options, Instant now);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    /// Decrypts in place. Anything that is not from the server is counted and ignored.
    void receive(MutableBytes packet, Instant now);

    /// The game's Input struct. Set it after looking at the scene: it is stamped with that view.
    /// Held controls stay until set again; a press goes into exactly one step.
    void set_input(const void* input);

    /// Call it in each pass of the game's loop: it reconciles, predicts, sends and moves the scene
    /// on.
    void update(DatagramSink& sink, Instant now);

    /// For a caller with no loop of its own: when `update` next has something to do.
    Instant next_update(Instant now) const;

    void set_interpolation(bool is_on) { options_.interpolates = is_on; }

    /// Gives up the seat.
    void leave(DatagramSink& sink, Instant now);

    /// Events come once each, in order, when the scene has reached them.
    std::optional<AnyEvent> poll_event();

    /// The ticket for the match that it is in now. Keep it, to come back after a restart.
    std::string ticket() const { return ticket_.to_text(); }

    ClientState state() const { return state_; }

    /// Why it is closed or reconnecting.
    DisconnectReason reason() const { return reason_; }
    const ClientStats& stats() const { return stats_; }

    /// Turning it on starts from zero, and turning it off forgets the profile.
    void set_profiling(bool is_on);
    NetcodeProfile profile() const { return profiler_.describe(welcome_.seat); }
    const ClientProfiler& profiler() const { return profiler_; }

    /// Null unless its ticket is a spectator's and it has a scene. Good until the next update.
    Spectator* spectator() { return has_scene() ? stage_->spectator() : nullptr; }

    /// The SceneSource functions below may be called only while this is true.
    bool has_scene() const { return stage_ != nullptr && stage_->has_scene(); }
    const World& drawn() const override { return stage_->drawn(); }
    void draw_pool(const Pool& pool) override { stage_->draw_pool(pool); }
    void draw_slot(int slot) override { stage_->draw_slot(slot); }
    EntityId avatar() const override { return stage_->avatar(); }
    bool has_left_view(EntityId id) const override { return stage_->has_left_view(id); }
    const View& view() const { return stage_->view(); }
    /// A spectator's is that of the player whom they are watching.
    Seat seat() const override { return has_scene() ? stage_->seat() : welcome_.seat; }
    bool send_command(int type, const void* command) override;
    bool send_unreliable(int type, const void* command) override;

    /// For a caller that runs thousands of clients in turn: this one is next.
    void prefetch_state() const;

    /// For tools that look inside, once there is a scene: the newest world that the server has
    /// vouched for, and a way to damage it.
    const World& newest() const { return stage_->newest(); }
    bool corrupt(Random& random) { return stage_->corrupt(random); }

    /// The newest step that has had its turn for an input.
    Step input_step() const { return stage_->input_step(); }

    /// Set while it sends lean inputs.
    std::optional<TickTimes> lean_ticks() const { return stage_->lean_ticks(); }

    /// Null under lockstep and rollback.
    const ReceivedWorld* received() const { return stage_->received(); }

private:
    /// The streams outlast a connection, so that they can go on after the match has moved.
    struct Streams {
        ConnectionId name;
        StreamSender commands{max_stream_buffer_bytes};
        StreamReceiver events{max_type_index_bytes + max_message_bytes};
    };

    /// It outlasts a connection too, so a large map need not be started again.
    struct Download {
        std::uint64_t hash = 0;
        TransferReceiver chunks;
    };

    /// All that lasts as long as one connection.
    struct Link {
        Connection connection;
        Route server;
        std::unique_ptr<Stage> first_stage;  ///< Moves to `stage_` once it has a world.
        std::optional<std::uint64_t> challenge;
        std::optional<std::uint64_t> newest_snapshot;  ///< Its packet's number.
        PieceAssembler pieces;
        std::optional<Echo> echo_in_pieces;  ///< Kept for the snapshot that they are part of.
        bool is_playing = false;             ///< Its stage has become the client's.
        bool resumes = false;
        bool has_been_answered = false;
        bool owes_packet = true;
        int unsent_inputs = 0;
        Instant throttled_until;
    };

    void start_handshake(Instant now);
    void finish_handshake(Instant now);
    void open_link(const Handshaker::Accepted& accepted, Instant now);
    void lose_link(const CloseMessage& close_message, Instant now);
    void drop_link(DisconnectReason reason, Instant now);
    void note_host(const Route& route);
    void close(DisconnectReason reason);
    void release_all_events();
    void check_silence(Instant now);

    void receive_data(MutableBytes packet, Instant now);
    /// True if the piece completes a snapshot, whose frames then replace the packet's.
    bool take_piece(const OpenedPacket& packet, const Piece& piece, Frames& frames, Instant now);
    bool is_acceptable(const Frames& frames);
    void take_snapshot(const OpenedPacket& packet, const std::optional<Echo>& echo, Instant now);
    void take_stream(const Frames& frames, Instant now);
    void take_additions(const AddedFrames& added, bool is_newest, Instant now);
    void take_chunk(const Chunk& chunk);
    void use_map(std::shared_ptr<const Map> map);
    Stage* current_stage() const;

    bool is_packet_due(Instant now) const;
    SegmentPlan plan_commands() const;
    void send_unreliable_commands(DatagramSink& sink, Instant now);
    void send_mispredictions(DatagramSink& sink, Instant now);
    void send(DatagramSink& sink, Instant now);
    std::size_t transmit(DatagramSink& sink, const ByteWriter& packet, Instant now);

    const GameType& game_;
    ClientConfig options_;
    Ticket ticket_;
    ClientState state_ = ClientState::connecting;
    DisconnectReason reason_ = DisconnectReason::unknown;
    ClientStats stats_;
    ClientProfiler profiler_;
    Welcome welcome_;
    Instant give_up_at_;
    Instant checked_at_;
    std::optional<Instant> last_snapshot_at_;
    std::optional<Handshaker> handshaker_;  ///< It also runs beside a link that has gone quiet.
    std::deque<AnyEvent> events_;
    std::unique_ptr<Link> link_;
    Streams streams_;
    UnreliableQueue unreliable_{max_unreliable_bytes};
    std::optional<Download> download_;
    std::unique_ptr<Stage> stage_;
};

}  // namespace tactus::detail
