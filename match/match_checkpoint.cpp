// Saves a match's parts, and restores them here or on another host. docs/checkpoints.md has the
// format.
#include <tactus/core/assert.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {
namespace {

constexpr int match_state_version = 1;

}  // namespace

std::size_t Match::checkpoint_room(Checkpoint kind) const {
    const bool moves = kind == Checkpoint::move;
    const std::size_t sessions = moves ? map().seats() * (1 + seats_.session({0}).saved_room()) : 0;
    return 40 + journal_.saved_room() + inputs_.saved_room(moves) +
           simulation().saved_room(moves ? INT32_MAX : 0) + roster().saved_room() +
           Chain::saved_bytes + Spectators::saved_room + sessions;
}

std::size_t Match::save(Checkpoint kind, MutableBytes room, Instant now) const {
    const bool moves = kind == Checkpoint::move;
    ByteWriter out(room);
    out.u8(match_state_version);
    out.u64(map().game().build_id);
    out.u8(static_cast<std::uint8_t>(kind));
    out.u8(static_cast<std::uint8_t>(status()));
    journal_.save(out);
    inputs_.save_instructions(out);
    simulation().save(moves ? context_.settings().steps_in_reach(map().rate()) : 0, out);
    roster().save(now, journeys_.all(), out);
    recorder_.chain().save(out);
    out.u8(spectators_ ? 1 : 0);
    if (spectators_) {
        spectators_->save(out);
    }
    for (int index = 0; moves && index < map().seats(); ++index) {
        const Session& session = seats_.session(seat_at(index));
        out.u8(session.has_streams() ? 1 : 0);
        if (session.has_streams()) {
            session.save(out);
            inputs_.save_inputs(seat_at(index), out);
        }
    }
    require(out.ok(), "a checkpoint fits its room");
    return out.size();
}

std::optional<Problem> Match::restore(Bytes saved) {
    ByteReader in(saved);
    if (const int version = in.u8(); version > match_state_version) {
        return Problem{"the checkpoint is of format " + std::to_string(version) +
                       ", and this version of Tactus reads up to " +
                       std::to_string(match_state_version)};
    }
    if (in.u64() != map().game().build_id && in.ok()) {
        return Problem{"the checkpoint was made by another build of the game"};
    }
    const bool moves = static_cast<Checkpoint>(in.u8()) == Checkpoint::move;
    const auto saved_status = static_cast<Status>(in.u8());
    context_.has_stopped = saved_status >= Status::ended;
    journal_.restore(in);
    inputs_.restore_instructions(in);
    if (const std::optional<Problem> mismatch = context_.simulation.restore(in)) {
        return Problem{"the checkpoint does not fit: " + mismatch->text};
    }
    inputs_.reset_views();
    seats_.restore(saved_status != Status::lobby, journeys_.all(), in);
    recorder_.continue_chain(Chain::read(in));
    if (in.u8() != 0) {
        spectators_ = std::make_unique<Spectators>(plan().hosted);
        spectators_->restore(in);
    }
    for (int index = 0; moves && index < map().seats(); ++index) {
        const Seat seat = seat_at(index);
        if (in.u8() != 0) {
            seats_.session(seat).await(in);
            inputs_.restore_inputs(seat, in);
            if (roster()[seat].status != Occupant::Status::connected) {
                in.fail();
            }
        }
    }
    is_restored_ = true;
    return in.finished() ? std::nullopt : std::optional(Problem{"the checkpoint is damaged"});
}

std::optional<Problem> Match::fork(const RecordedCheckpoint& from) {
    if (const std::optional<Problem> problem = from.restore(context_.simulation)) {
        return Problem{"the checkpoint does not fit: " + problem->text};
    }
    context_.simulation.editable_world().header().endless = plan().endless;
    recorder_.continue_chain({from.link()});
    seats_.inherit(from);
    is_restored_ = true;
    return {};
}

}  // namespace tactus::detail
