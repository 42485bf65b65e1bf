#include <fmt/core.h>

#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/tables.hpp>
#include <tactus/control/storage/worlds/copy_rows.hpp>
#include <tactus/control/storage/worlds/world_replacement.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

WallTime epoch_began(sql::Connection& database, MatchId world, std::uint32_t epoch) {
    const sql::Cell began = database
                                .run(
                                    "SELECT coalesce((SELECT time FROM match_epochs WHERE match_id "
                                    "= $1 AND epoch = $2), "
                                    "(SELECT created_at FROM matches WHERE id = $1))",
                                    {world, epoch})
                                .rows[0][0];
    return began.is_null() ? WallTime{} : began.time();
}

bool has_effects_since(sql::Connection& database, MatchId world, WorldMoment moment) {
    // The second test is for messages from a host of release 0.1, which makes no copies.
    return !database
                .run(
                    "SELECT 1 FROM worlds "
                    "WHERE match_id = $1 AND (effect_epoch, effect_step) > ($2, $3) "
                    "UNION SELECT 1 FROM matches WHERE id = $1 AND outbox_step > $3",
                    {world, moment.epoch, moment.step})
                .rows.empty();
}

void refuse_to_undo_effects(sql::Connection& database, const WorldReplacement& replacement) {
    const SavedMatch& saved = replacement.saved;
    // Epochs and steps say nothing of a copy that has been played on elsewhere.
    const bool is_foreign =
        replacement.epoch_began &&
        *replacement.epoch_began != epoch_began(database, saved.match, saved.epoch);
    if (has_effects_since(database, saved.match,
                          is_foreign ? WorldMoment{} : WorldMoment{saved.epoch, saved.step})) {
        throw InputError(fmt::format(
            "{} the world {} has delivered outbox messages or had travellers. Going back does not "
            "take those back, so what was banked or carried away would exist twice, and what was "
            "carried in would be lost. Choose a later copy, or give --force",
            is_foreign ? "that file is from another database, and in this one" : "since that copy,",
            to_string(saved.match)));
    }
}

/// So that the operator can change their mind. Routine copies are soon replaced.
void keep_latest_copy(sql::Connection& database, MatchId world, int kept) {
    database.run(
        "UPDATE world_copies SET reason = 'before_restore' WHERE match_id = $1 AND "
        "number = (SELECT last_copy FROM worlds WHERE match_id = $1) AND reason <> "
        "'before_migration'",
        {world});
    database.run(
        "DELETE FROM world_copies WHERE match_id = $1 AND reason = 'before_restore' "
        "AND number NOT IN (SELECT number FROM world_copies "
        "WHERE match_id = $1 AND reason = 'before_restore' ORDER BY number DESC LIMIT $2)",
        {world, kept});
}

std::string next_owner(const MatchRecord& world, const WorldReplacement& replacement) {
    if (replacement.is_for_any_host || !world.host.starts_with(lone_host_prefix)) {
        return std::string(no_host);
    }
    return replacement.lone_host.empty() ? world.host : replacement.lone_host;
}

}  // namespace

WallTime epoch_began(HistoryStore& history, MatchId world, std::uint32_t epoch) {
    return epoch_began(*history.connections().borrow(), world, epoch);
}

MatchRecord replace_world(WorldCopies& copies, WorldReplacement replacement) {
    SavedMatch& saved = replacement.saved;
    const int kept = copies.settings().copies_kept;
    const auto database = copies.history().connections().borrow();
    database->begin();
    const auto row_for = [&](MatchId id) {
        insert_match(*database, {id, saved.map, replacement.game, std::string(no_host)},
                     wall_time_now());
        return lock_match(*database, id).value();
    };
    MatchRecord world = row_for(saved.match);
    if (is_final(world.state) && replacement.reason == CopyReason::restore) {
        throw InputError(fmt::format(
            "the world {} has ended; export a copy and import it, to make a new world of it",
            to_string(world.id)));
    }
    if (!replacement.is_forced) {
        refuse_to_undo_effects(*database, replacement);
    }
    if (is_final(world.state)) {
        // A match has one result, so this is a new world.
        saved.match = {secure_random<std::uint64_t>() | 1};
        saved.history.clear();
        world = row_for(saved.match);
    }
    keep_latest_copy(*database, world.id, kept);
    const Claim claim{world.id,   world.epoch, next_owner(world, replacement),
                      world.zone, saved.step,  EpochCause::recovery,
                      saved.epoch};
    hand_over(*database, claim, world);
    world.waiting = fmt::format("no host has resumed it since its {}", name_of(replacement.reason));
    database->run("UPDATE matches SET outbox_step = NULL, waiting = $2, tags = $3 WHERE id = $1",
                  {world.id, world.waiting, joined_tags(saved.options.tags)});
    world.tags = saved.options.tags;
    saved.epoch = world.epoch;
    saved.time = wall_time_now();
    insert_copy(*database, NewCopy::of(saved, saved.pack(), replacement.reason), world.epoch,
                replacement.reason, kept);
    database->run("UPDATE worlds SET open_migrations = 0 WHERE match_id = $1", {world.id});
    database->commit();
    return world;
}

}  // namespace tactus::detail
