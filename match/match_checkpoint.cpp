// Saving a match and taking it up again, here or on another host. docs/checkpoints.md has the
// format.
#include <string>

#include <tactus/core/assert.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {
namespace {

constexpr int checkpoint_version = 1;

}  // namespace

std::size_t Match::checkpoint_room(Checkpoint kind) const {
    const bool moves = kind == Checkpoint::move;
    std::size_t room = 64 + simulation_.saved_room(moves ? INT32_MAX : 0) + Chain::saved_bytes +
                       Spectators::saved_room + roster_.saved_room() + outcome_.capacity() +
                       instructions_.capacity();
    if (moves) {
        room += inputs_.saved_room() + players_.size() * (1 + players_[0].session.saved_room());
    }
    return room;
}

std::size_t Match::save(Checkpoint kind, MutableBytes room, Instant now) const {
    const bool moves = kind == Checkpoint::move;
    ByteWriter out(room);
    out.u8(checkpoint_version);
    out.u64(map().game().build_id);
    out.u8(static_cast<std::uint8_t>(kind));
    out.u8(static_cast<std::uint8_t>(status_));
    out.u64(journal_.sequence());
    out.u8(has_outcome_ ? 1 : 0);
    out.sized_bytes(outcome_);
    out.sized_bytes(instructions_);
    simulation_.save(moves ? settings().steps_in_reach(map().rate()) : 0, out);
    roster_.save(now, out);
    recorder_.chain().save(out);
    out.u8(spectators_ ? 1 : 0);
    if (spectators_) {
        spectators_->save(out);
    }
    for (int index = 0; moves && index < map().seats(); ++index) {
        const Seat seat = seat_at(index);
        out.u8(session(seat).has_streams() ? 1 : 0);
        if (session(seat).has_streams()) {
            session(seat).save(out);
            inputs_.save(step_input_, world().step(), seat, out);
        }
    }
    require(out.ok(), "a checkpoint fits its room");
    return out.size();
}

std::optional<Problem> Match::restore(Bytes saved) {
    ByteReader in(saved);
    if (const int version = in.u8(); version > checkpoint_version) {
        return Problem{"the checkpoint is of format " + std::to_string(version) +
                       ", and this version of Tactus reads up to " +
                       std::to_string(checkpoint_version)};
    }
    if (in.u64() != map().game().build_id && in.ok()) {
        return Problem{"the checkpoint was made by another build of the game"};
    }
    const bool moves = static_cast<Checkpoint>(in.u8()) == Checkpoint::move;
    status_ = std::min(static_cast<Status>(in.u8()), Status::ended);
    journal_.continue_from(in.u64());
    has_outcome_ = in.u8() != 0;
    for (std::vector<std::uint8_t>* buffer : {&outcome_, &instructions_}) {
        const Bytes bytes = in.sized_bytes();
        if (bytes.size() > buffer->capacity()) {
            in.fail();
        } else {
            buffer->assign(bytes.begin(), bytes.end());
        }
    }
    if (const std::optional<Problem> mismatch = simulation_.restore(in)) {
        return Problem{"the checkpoint does not fit: " + mismatch->text};
    }
    roster_.restore(world(), in);
    recorder_.continue_chain(Chain::read(in));
    if (in.u8() != 0) {
        spectators_ = std::make_unique<Spectators>(plan_.hosted);
        spectators_->restore(in);
    }
    for (int index = 0; index < map().seats(); ++index) {
        const Seat seat = seat_at(index);
        step_input_.view(seat) = View::of(world().step());
        if (moves && in.u8() != 0) {
            session(seat).await(in);
            inputs_.restore(step_input_, world().step(), seat, in);
            if (roster_[seat].status != Occupant::Status::connected) {
                in.fail();
            }
        }
    }
    is_restored_ = true;
    return in.finished() ? std::nullopt : std::optional(Problem{"the checkpoint is damaged"});
}

std::optional<Problem> Match::fork(const RecordedCheckpoint& from) {
    if (const std::optional<Problem> problem = from.restore(simulation_)) {
        return Problem{"the checkpoint does not fit: " + problem->text};
    }
    simulation_.editable_world().header().endless = plan_.endless;
    recorder_.continue_chain({from.link()});
    const Duration hold =
        std::max(settings().connection.seat_hold, settings().connection.ticket_lifetime);
    for (int index = 0; index < map().seats(); ++index) {
        if (const Seat seat = seat_at(index); world().seat(seat).occupied) {
            roster_.inherit(world(), seat, from.name_at(seat), secure_random<std::uint64_t>() | 1,
                            hold);
        }
    }
    is_restored_ = true;
    return {};
}

void Match::take_up(Instant now) {
    roster_.restart_deadlines(now);
    if (spectators_) {
        spectators_->restart_deadlines(now);
    }
    for (int index = 0; index < map().seats(); ++index) {
        const Seat seat = seat_at(index);
        if (roster_[seat].is_here() && roster_[seat].travelling) {
            roster_.turn_back(seat, world().step() + 1);
        }
        if (session(seat).state() == Session::State::awaited) {
            ++players_connected_;
            has_sessions_ = has_commands_[index] = true;
            active_at_[index] = world().step();
        } else if (roster_[seat].status == Occupant::Status::connected) {
            note_session(JournalEntry::Kind::disconnected, seat, DisconnectReason::moved);
            roster_.hold(seat, now + settings().connection.seat_hold, world().step() + 1);
        }
    }
}

void Match::freeze() {
    is_frozen_ = true;
    services_->has_rescheduled = true;
}

void Match::thaw() {
    is_frozen_ = false;
    services_->has_rescheduled = true;
}

void Match::hand_over(const CloseMessage& close_message, Instant now) {
    for (Player& player : players_) {
        if (player.session.is_in_use()) {
            player.session.close(*services_, close_message, now);
        }
    }
    if (spectators_) {
        spectators_->close(*services_, close_message, now);
    }
    players_connected_ = 0;
    status_ = Status::handed_over;
    thaw();
}

}  // namespace tactus::detail
