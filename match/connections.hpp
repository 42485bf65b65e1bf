// A match as the gateway sees it: who may connect, and what each authentic packet does. Wherever it
// takes a seat, it also takes a spectator's place.
#pragma once

#include <tactus/match/snapshot_source.hpp>
#include <tactus/match/spectators/spectators.hpp>
#include <tactus/match/sync.hpp>
#include <tactus/net/protocol/handshake.hpp>

namespace tactus::detail {

/// A player's packet that has been decrypted, and came from their session's address.
struct ArrivedPacket {
    AuthenticPacket packet;
    ConnectionId id;
    Instant arrived_at;
    Seat seat;
};

class Connections {
public:
    /// `spectators` is null until the match has had one.
    Connections(const MatchContext& context, TickScheduler& scheduler, Seats& seats,
                InputIntake& inputs, Sync& sync, const SnapshotSource& snapshots,
                const std::unique_ptr<Spectators>& spectators);

    /// None if every place is taken, the match has no Spectators, or it is frozen or has stopped.
    std::optional<SeatGrant> reserve_spectator(std::uint64_t serial, Instant now);

    /// Why the holder of a ticket may not connect, if they may not.
    std::optional<DisconnectReason> refusal(const SeatGrant& grant) const;
    Welcome welcome(Seat seat, ConnectionId id) const;

    /// Gives the seat to a connection that has proved itself, in place of any that had it.
    /// One that `resumes` the session's streams is the same player still: the game is not told.
    void connect(Seat seat, const Connection& connection, const Address& address, Instant now,
                 bool resumes = false);

    Session& session(Seat seat) {
        return is_spectator(seat) ? spectators_->session(seat) : seats_.session(seat);
    }

    /// How many packets a client may send.
    Rate packet_rate() const { return packet_rate_; }

    /// Checks all of an authentic packet, and only then acts on any of it. So one that is dropped
    /// changes nothing.
    std::optional<DropReason> receive(Seat seat, const OpenedPacket& packet, const Address& from,
                                      Instant now);

    /// The same for a batch, in order. It counts those that it drops.
    void receive_all(std::span<const ArrivedPacket> packets);

    /// Asks for what `receive_all` will need of this player. It reads their connection.
    void prefetch_player(Seat seat) const {
        inputs_.prefetch_sender(seat);
        seats_.session(seat).events().prefetch_waiting();
        seats_.session(seat).connection().prefetch_send_time();
    }

private:
    void receive(InputIntake::Terms& terms, const ArrivedPacket& arrived);

    /// For a packet with nothing but inputs and acknowledgements.
    void receive_inputs(InputIntake::Terms& terms, Seat seat, Session& link,
                        const OpenedPacket& packet, const InputFrames& frames, Instant now);
    void drop(DropReason reason) const;

    /// Shows those same packets to their sessions' taps. The rest are shown one by one.
    void tap_inputs(std::span<const ArrivedPacket> packets);

    /// The rare frames: all but inputs, commands and acknowledgements.
    void handle_requests(Seat seat, const Frames& frames, Instant now);

    const MatchContext& context_;
    TickScheduler& scheduler_;
    Seats& seats_;
    InputIntake& inputs_;
    Sync& sync_;
    const SnapshotSource& snapshots_;
    const std::unique_ptr<Spectators>& spectators_;
    Rate packet_rate_;
};

}  // namespace tactus::detail
