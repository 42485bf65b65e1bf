// A match's seats: who has each, and the session through which they play. Every change to a seat
// goes through here, and is counted, logged and put in the journal.
#pragma once

#include <tactus/core/lazy_pages.hpp>
#include <tactus/match/input_intake.hpp>
#include <tactus/match/journal_writer.hpp>
#include <tactus/match/recording/sections.hpp>

namespace tactus::detail {

class Seats {
public:
    Seats(const MatchContext& context, const TickScheduler& scheduler, const InputIntake& inputs,
          JournalWriter& journal);

    const Roster& roster() const { return roster_; }
    Session& session(Seat seat) { return sessions_[seat.index]; }
    const Session& session(Seat seat) const { return sessions_[seat.index]; }
    std::span<Session> sessions() { return sessions_; }

    int connected() const { return connected_; }
    bool has_had_a_player() const { return has_had_a_player_; }

    /// Every player has been told why their connection ended.
    bool are_all_closed() const;

    /// None if the match is full, frozen or has stopped.
    std::optional<SeatGrant> reserve(const PlayerInfo& player, std::uint64_t serial, Instant now);

    /// Gives the seat to a new connection. Any other must have been disconnected.
    void connect(Seat seat, const Connection& connection, const Address& address, Instant now);

    /// The client has the map, so the game may hear of the player.
    void start_playing(Seat seat, Instant now);

    /// Ends the seat's connection, if it has one.
    void disconnect(Seat seat, DisconnectReason reason, Instant now);

    /// Takes the seat away, and with it every ticket for it.
    void release(Seat seat, DisconnectReason reason, Instant now);

    /// Releases the seats whose deadline has come.
    void release_overdue(Instant now);

    /// The player has a seat in another match. This one is kept until the deadline.
    void depart(Seat seat, Instant deadline, Instant now);
    void turn_back(Seat seat, Step step) { roster_.turn_back(seat, step); }

    /// At the game's wish.
    void kick(Seat seat, Duration delay);

    /// The game has eliminated the player, who may have to leave.
    void eliminate(Seat seat);

    /// Marks the player as a likely cheat, once.
    void flag(Seat seat);

    /// Closes every connection, and tells the game and the journal nothing.
    void hand_over(const CloseMessage& close_message, Instant now);

    /// Adds the seat changes that the game has yet to hear.
    void tell_game(StepInput& step_input) { roster_.tell(step_input, &context_.world()); }

    Notice notice(Notice::Kind kind, Seat seat) const;

    /// Gives each session its turn in a tick: one that has timed out is ended, one that is loading
    /// or closing sends what it must, and for one that is playing it calls `send(seat, session)`.
    /// Before each it calls `prefetch_after(index)`.
    void serve(Instant now, const auto& prefetch_after, const auto& send);

    // In a checkpoint.
    void restore(bool has_had_a_player, std::span<Journey> journeys, ByteReader& in);

    /// Holds a seat for each player of a recorded world.
    void inherit(const RecordedCheckpoint& from);

    /// When a restored match starts. A player whose session did not come along must reconnect.
    void resume(Instant now);

private:
    void hold(Seat seat, DisconnectReason reason, Instant now);
    void journal_session(JournalEntry::Kind kind, Seat seat, DisconnectReason reason = {});
    void prefetch_sessions_after(std::size_t index) const;

    const MatchContext& context_;
    const TickScheduler& scheduler_;
    const InputIntake& inputs_;
    JournalWriter& journal_;

    LazyPages spills_;
    std::vector<Session> sessions_;
    int connected_ = 0;
    bool has_had_a_player_ = false;

    /// False only if all are closed, so that an empty match need not look at every seat.
    bool may_have_sessions_ = false;
    Roster roster_;
};

void Seats::serve(Instant now, const auto& prefetch_after, const auto& send) {
    if (!std::exchange(may_have_sessions_, false)) {
        return;
    }
    const ConnectionSettings& limits = context_.settings().connection;
    const Duration interval = scheduler_.interval();
    for (std::size_t index = 0; index < sessions_.size(); ++index) {
        const Seat seat = seat_at(index);
        Session& link = sessions_[index];
        if (link.state() == Session::State::closed) {
            continue;
        }
        may_have_sessions_ = true;
        prefetch_sessions_after(index);
        prefetch_after(index);
        link.begin_tick(interval, now);
        const auto fault = link.is_in_use() ? link.age(interval, limits.timeout) : std::nullopt;
        if (fault && can_reconnect(*fault)) {
            hold(seat, *fault, now);
        } else if (fault) {
            release(seat, *fault, now);
        } else if (link.state() != Session::State::playing) {
            link.send_housekeeping(*context_.services, limits, interval, now);
        } else {
            send(seat, link);
            if (context_.services->unreliable_events.has_any(seat)) [[unlikely]] {
                link.send_unreliable(*context_.services, seat, now);
            }
        }
    }
}

}  // namespace tactus::detail
