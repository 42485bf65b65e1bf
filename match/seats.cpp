#include <tactus/core/compiler.hpp>
#include <tactus/match/seats.hpp>

namespace tactus::detail {
namespace {

/// How long an eliminated player stays, so that the events which say why reach them.
constexpr Duration time_to_see_why = 2s;

/// For a seat whose deadline has come.
DisconnectReason reason_to_lose_seat(const Occupant& occupant) {
    if (occupant.status == Occupant::Status::reserved) {
        return DisconnectReason::ticket_expired;
    }
    if (occupant.kicked) {
        return DisconnectReason::kicked;
    }
    return occupant.dismissed ? DisconnectReason::eliminated : DisconnectReason::seat_lost;
}

}  // namespace

Seats::Seats(const MatchContext& context, const TickScheduler& scheduler, const InputIntake& inputs,
             JournalWriter& journal)
    : context_(context),
      scheduler_(scheduler),
      inputs_(inputs),
      journal_(journal),
      spills_(context.map().seats() *
              SessionRoom::of(context.map(), context.settings().connection).total()),
      roster_(context.map().seats(), &context.map().game()) {
    const SessionRoom room = SessionRoom::of(context.map(), context.settings().connection);
    sessions_.reserve(roster_.size());
    for (int index = 0; index < roster_.size(); ++index) {
        sessions_.emplace_back(room, spills_.bytes().subspan(index * room.total(), room.total()));
    }
}

bool Seats::are_all_closed() const {
    return std::ranges::all_of(
        sessions_, [](const Session& link) { return link.state() == Session::State::closed; });
}

TACTUS_NOINLINE Notice Seats::notice(Notice::Kind kind, Seat seat) const {
    return {.kind = kind,
            .match = context_.plan.id,
            .seat = seat,
            .player = roster_[seat].player.name,
            .address = session(seat).address()};
}

void Seats::journal_session(JournalEntry::Kind kind, Seat seat, DisconnectReason reason) {
    const Occupant& occupant = roster_[seat];
    if (occupant.has_connected) {
        journal_.add({.kind = kind,
                      .actor = seat,
                      .actor_name = occupant.player.name.view(),
                      .serial = occupant.serial,
                      .address = session(seat).address(),
                      .last_acknowledged = inputs_.newest_input(seat),
                      .reason = reason});
    }
}

std::optional<SeatGrant> Seats::reserve(const PlayerInfo& player, std::uint64_t serial,
                                        Instant now) {
    if (context_.has_stopped || scheduler_.is_frozen()) {
        return {};
    }
    const Instant deadline = now + context_.settings().connection.ticket_lifetime;
    const Seat seat = roster_.reserve(player, serial, deadline);
    return seat ? std::optional(SeatGrant{context_.plan.id, seat, roster_[seat].serial})
                : std::nullopt;
}

void Seats::connect(Seat seat, const Connection& connection, const Address& address, Instant now) {
    const bool is_returning = roster_[seat].has_connected;
    session(seat).open(connection, address, context_.plan.hosted.download(), false);
    roster_.connect(seat, scheduler_.next_step(now));
    ++connected_;
    has_had_a_player_ = true;
    may_have_sessions_ = true;

    (is_returning ? context_.counters().reconnections : context_.counters().connections).add();
    context_.services->notices.post(
        notice(is_returning ? Notice::Kind::reconnected : Notice::Kind::connected, seat));
    journal_session(is_returning ? JournalEntry::Kind::reconnected : JournalEntry::Kind::joined,
                    seat);
}

void Seats::start_playing(Seat seat, Instant now) {
    if (session(seat).state() != Session::State::loading) {
        return;
    }
    if (context_.world().header().fill_to > 0 && is_input_only(context_.settings().sync.model) &&
        !session(seat).can(steps_server_bots)) {
        release(seat, DisconnectReason::wrong_version, now);
        return;
    }
    session(seat).start_playing();
    roster_.start_playing(seat, scheduler_.next_step(now));
}

TACTUS_NOINLINE void Seats::disconnect(Seat seat, DisconnectReason reason, Instant now) {
    if (!session(seat).is_in_use()) {
        return;
    }
    journal_session(JournalEntry::Kind::disconnected, seat, reason);
    session(seat).close(*context_.services, {reason}, now);
    --connected_;
    context_.counters().disconnects[static_cast<int>(reason)].add();
    Notice told = notice(Notice::Kind::disconnected, seat);
    told.reason = reason;
    context_.services->notices.post(told);
}

TACTUS_NOINLINE void Seats::hold(Seat seat, DisconnectReason reason, Instant now) {
    disconnect(seat, reason, now);
    roster_.hold(seat, now + context_.settings().connection.seat_hold, scheduler_.next_step(now));
}

TACTUS_NOINLINE void Seats::release(Seat seat, DisconnectReason reason, Instant now) {
    const Occupant::Status status = roster_[seat].status;
    if (status == Occupant::Status::vacant) {
        return;
    }
    if (status == Occupant::Status::departed) {
        // Its old tickets go on pointing the way until the seat is taken again.
        roster_.release(seat, DisconnectReason::travelled, scheduler_.next_step(now));
        return;
    }
    if (status != Occupant::Status::connected) {
        Notice told = notice(Notice::Kind::seat_released, seat);
        told.reason = reason;
        context_.services->notices.post(told);
    }
    disconnect(seat, reason, now);
    journal_session(JournalEntry::Kind::left, seat, reason);
    roster_.release(seat, reason, scheduler_.next_step(now));
}

void Seats::release_overdue(Instant now) {
    roster_.each_overdue(
        now, [&](Seat seat) { release(seat, reason_to_lose_seat(roster_[seat]), now); });
}

void Seats::depart(Seat seat, Instant deadline, Instant now) {
    disconnect(seat, DisconnectReason::travelled, now);
    journal_session(JournalEntry::Kind::left, seat, DisconnectReason::travelled);
    roster_.depart(seat, deadline, scheduler_.next_step(now));
}

void Seats::kick(Seat seat, Duration delay) {
    if (roster_.is_known_to_game(seat)) {
        roster_.dismiss(seat, scheduler_.clock().instant_of(context_.world().step()) + delay, true);
    }
}

void Seats::eliminate(Seat seat) {
    if (context_.settings().after_elimination == AfterElimination::leave &&
        roster_.is_known_to_game(seat)) {
        roster_.dismiss(seat,
                        scheduler_.clock().instant_of(context_.world().step()) + time_to_see_why);
    }
}

TACTUS_NOINLINE void Seats::flag(Seat seat) {
    if (roster_[seat].flagged) {
        return;
    }
    roster_.flag(seat);
    context_.counters().players_flagged.add();
    journal_.add({.kind = JournalEntry::Kind::flagged,
                  .actor = seat,
                  .actor_name = roster_[seat].player.name.view()});
    context_.services->notices.post(notice(Notice::Kind::flagged, seat));
}

void Seats::hand_over(const CloseMessage& close_message, Instant now) {
    for (Session& link : sessions_) {
        if (link.is_in_use()) {
            link.close(*context_.services, close_message, now);
        }
    }
    connected_ = 0;
}

void Seats::prefetch_sessions_after(std::size_t index) const {
    if (index + 2 < sessions_.size()) {
        sessions_[index + 2].prefetch_head();
        sessions_[index + 2].connection().prefetch_for_seal();
    }
    if (index + 1 < sessions_.size()) {
        sessions_[index + 1].connection().prefetch_send_time();
        sessions_[index + 1].events().prefetch_waiting();
    }
}

void Seats::restore(bool has_had_a_player, std::span<Journey> journeys, ByteReader& in) {
    has_had_a_player_ = has_had_a_player;
    roster_.restore(context_.world(), journeys, in);
}

void Seats::inherit(const RecordedCheckpoint& from) {
    const ConnectionSettings& limits = context_.settings().connection;
    for (int index = 0; index < roster_.size(); ++index) {
        if (const Seat seat = seat_at(index); context_.world().seat(seat).occupied) {
            roster_.inherit(context_.world(), seat, from.name_at(seat),
                            secure_random<std::uint64_t>() >> 1 | 1,
                            std::max(limits.seat_hold, limits.ticket_lifetime));
        }
    }
}

void Seats::resume(Instant now) {
    roster_.restart_deadlines(now);
    for (int index = 0; index < roster_.size(); ++index) {
        const Seat seat = seat_at(index);
        if (session(seat).state() == Session::State::awaited) {
            ++connected_;
            may_have_sessions_ = true;
        } else if (roster_[seat].status == Occupant::Status::connected) {
            journal_session(JournalEntry::Kind::disconnected, seat, DisconnectReason::moved);
            roster_.hold(seat, now + context_.settings().connection.seat_hold,
                         context_.world().step() + 1);
        }
    }
}

}  // namespace tactus::detail
