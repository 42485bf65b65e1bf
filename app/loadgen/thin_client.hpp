// A client that keeps a connection and has no world: it shakes hands, sends the inputs that it is
// given, and decrypts and acknowledges snapshots and events without decoding them.
#pragma once

#include <tactus/app/loadgen/bot_totals.hpp>

namespace tactus::detail {

/// Like a Client, it is handed packets and the time, and reconnects by itself.
class ThinClient {
public:
    ThinClient(const GameType& game, std::string_view ticket, const ClientOptions& options,
               BotStatistics& statistics, Instant now);

    void receive(MutableBytes packet, Instant now);

    /// For an update with no input to send: shakes hands, or keeps the connection alive. With lean
    /// inputs a player may be quiet for a `tick` longer.
    void tend(DatagramSink& sink, Instant now, Duration tick = {});

    /// For an update with input. `write_inputs` appends an InputBatch to the packet.
    void play(DatagramSink& sink, FunctionRef<void(ByteWriter&)> write_inputs, Instant now);

    /// Forgets all but the ticket, and connects again.
    void restart(Instant now);

    void leave(DatagramSink& sink, Instant now);

    bool is_playing() const { return state_ == ClientState::playing; }
    Seat seat() const { return seat_; }

    // Call each a little before `receive` or `play`. They only prefetch, and read no memory.
    void prefetch_for_receive() const {
        prefetch(this, head_bytes());
        connection_.prefetch_for_open();
    }

    void prefetch_for_play() const {
        prefetch(this, head_bytes());
        connection_.prefetch_for_seal();
    }

    void prefetch_send_time() const { connection_.prefetch_send_time(); }

private:
    /// What is needed only between connections, kept out of the way of what every packet needs.
    struct ReconnectState {
        std::uint64_t build_id = 0;
        Cipher cipher = Cipher::chacha_poly;
        Ticket ticket;
        std::optional<Handshaker> handshaker;
        std::uint32_t epoch = 0;
        Duration patience{};  ///< How long to try for a connection.
        Instant give_up_at;
    };

    std::size_t head_bytes() const {
        return reinterpret_cast<const char*>(&connection_) - reinterpret_cast<const char*>(this);
    }

    bool is_linked() const { return is_playing() || state_ == ClientState::loading; }
    void enter(ClientState state, Instant now, DisconnectReason reason = {});
    void shake_hands(Instant now);
    void finish_handshake(Instant now);
    void lose_link(const CloseMessage& close_message, Instant now);
    bool is_timed_out(Instant now);

    void receive_data(MutableBytes packet, Instant now);
    void take_snapshot(const Frames& frames, std::size_t bytes, Instant now);
    ByteWriter begin_packet(DatagramSink& sink, const Frames& frames, Instant now);
    std::size_t finish_packet(DatagramSink& sink, const ByteWriter& packet, Instant now);

    BotTotals& totals_;
    ClientState state_ = ClientState::connecting;
    bool owes_event_ack_ = false;
    std::uint16_t event_offset_ = 0;  ///< The server's stream has arrived up to here.
    Seat seat_;
    Route server_;
    std::uint64_t received_end_ = 0;  ///< One more than the highest packet number that has come.
    Duration timeout_{};
    std::optional<Instant> last_snapshot_at_;
    std::optional<std::uint64_t> challenge_;
    Connection connection_;

    BotStateTracker state_tracker_;
    std::unique_ptr<ReconnectState> reconnect_;
};

}  // namespace tactus::detail
