// Saves a match's parts, and restores them here or on another host. docs/checkpoints.md has the
// format.
#include <tactus/core/assert.hpp>
#include <tactus/match/match.hpp>
#include <tactus/match/match_migration.hpp>
#include <tactus/match/migration_output.hpp>

namespace tactus::detail {
namespace {

/// For a checkpoint with no schema. Only a persistent world can be given one.
Problem with_upgrade_step(const std::string& cause, bool is_persistent) {
    return {is_persistent ? cause + "; " + std::string(schema_upgrade_step) : cause};
}

}  // namespace

std::vector<std::uint8_t> Match::schema_if_persistent() const {
    if (context_.settings().empty_timeout != Duration{}) {
        return {};
    }
    return WorldSchema::of(map()).encode();
}

std::size_t Match::checkpoint_room(Checkpoint kind) const {
    const bool moves = kind == Checkpoint::move;
    const std::size_t sessions = moves ? map().seats() * (1 + seats_.session({0}).saved_room()) : 0;
    const std::size_t schema = schema_.empty() ? 0 : 16 + schema_.size();
    return 40 + schema + journal_.saved_room() + inputs_.saved_room(moves) +
           simulation().saved_room(moves ? INT32_MAX : 0) + roster().saved_room() +
           Chain::saved_bytes + Spectators::saved_room + sessions;
}

std::size_t Match::save(Checkpoint kind, MutableBytes room, Instant now) const {
    const bool moves = kind == Checkpoint::move;
    ByteWriter out(room);
    const bool has_schema = !schema_.empty();
    out.u8(has_schema ? schema_state_format : plain_state_format);
    out.u64(map().game().build_id);
    if (has_schema) {
        out.sized_bytes(schema_);
    }
    out.u8(static_cast<std::uint8_t>(kind));
    out.u8(static_cast<std::uint8_t>(status()));
    journal_.save(out);
    inputs_.save_instructions(out);
    // With this length, a reader that lacks the game can skip the rewind buffer.
    ByteWriter length(out.rest());
    out.skip(has_schema ? 4 : 0);
    const std::size_t before = out.size();
    simulation().save(moves ? context_.settings().steps_in_reach(map().rate()) : 0, out);
    if (has_schema) {
        length.u32(out.size() - before);
    }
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
    const int format = in.u8();
    if (std::optional<Problem> problem = check_state_format(format)) {
        return problem;
    }
    const bool is_same_build = in.u64() == map().game().build_id;
    if (format == schema_state_format) {
        // The build id does not cover how wide an integer is stored, so the schemas must agree too.
        const bool fits = std::ranges::equal(
            in.sized_bytes(), schema_.empty() ? WorldSchema::of(map()).encode() : schema_);
        return is_same_build && fits ? restore_parts(in, true) : migrate(saved);
    }
    if (!is_same_build && in.ok()) {
        return with_upgrade_step("the checkpoint was made by another build of the game",
                                 !schema_.empty());
    }
    return restore_parts(in, false);
}

std::optional<Problem> Match::migrate(Bytes saved) {
    Result<StoredMatch> old_match = StoredMatch::read(saved);
    if (!old_match) {
        return Problem{old_match.problem()};
    }
    MatchMigration migration(*old_match, map());
    MigrationReport& report = migration.report();
    if (std::optional<Problem> problem = report.problem()) {
        return problem;
    }
    was_migrated_ = true;
    const std::vector<std::uint8_t> state = migration.result().write();
    ByteReader in(state);
    in.bytes(1 + sizeof(GameType::build_id));
    in.sized_bytes();
    if (std::optional<Problem> problem = restore_parts(in, true)) {
        return problem;
    }

    MigrationOutput output(map().game(), roster(), journal_, report);
    // Without their luggage, which the game unpacked when they joined.
    context_.simulation.migrate(migration.world(), output, [&](Seat seat) {
        return PlayerIdentity{roster().name_in_game(seat), world().seat(seat).team};
    });
    eliminated_by_migration_ = std::move(output.eliminated_seats);
    migration_notes_ = report.notes();
    return report.problem();
}

std::optional<Problem> Match::restore_parts(ByteReader& in, bool has_schema) {
    const bool moves = static_cast<Checkpoint>(in.u8()) == Checkpoint::move;
    const auto saved_status = static_cast<Status>(in.u8());
    context_.has_stopped = saved_status >= Status::ended;
    journal_.restore(in);
    inputs_.restore_instructions(in);
    const std::size_t length = has_schema ? in.u32() : 0;
    const std::size_t before = in.rest().size();
    Simulation& restored = context_.simulation;
    if (const std::optional<Problem> mismatch =
            was_migrated_ ? restored.restore_without_hooks(in) : restored.restore(in)) {
        return has_schema ? damaged_checkpoint()
                          : with_upgrade_step("the checkpoint does not fit: " + mismatch->text,
                                              !schema_.empty());
    }
    if (has_schema && before - in.rest().size() != length) {
        in.fail();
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
    make_bots_if_wanted();
    is_restored_ = true;
    return in.finished() ? std::nullopt : std::optional(damaged_checkpoint());
}

std::optional<Problem> Match::fork(const RecordedCheckpoint& from) {
    if (const std::optional<Problem> problem = from.restore(context_.simulation)) {
        return Problem{"the checkpoint does not fit: " + problem->text};
    }
    context_.simulation.editable_world().header().endless = plan().endless;
    context_.simulation.editable_world().header().fill_to = plan().fill_to;
    recorder_.continue_chain({from.link()});
    seats_.inherit(from);
    is_restored_ = true;
    return {};
}

}  // namespace tactus::detail
