#include <fmt/core.h>

#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/tables.hpp>
#include <tactus/control/storage/worlds/copy_rows.hpp>
#include <tactus/control/storage/worlds/world_replacement.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {
namespace {

bool has_effects_since(sql::Connection& database, const SavedMatch& saved) {
    // The second test is for messages from a host of release 0.1, which makes no copies.
    return !database
                .run(
                    "SELECT 1 FROM worlds WHERE match_id = $1 AND (effect_epoch, effect_step) > "
                    "($2, $3) "
                    "UNION SELECT 1 FROM matches WHERE id = $1 AND outbox_step > $3",
                    {saved.match, saved.epoch, saved.step})
                .rows.empty();
}

/// So that the operator can change their mind. Routine copies are soon replaced.
void keep_latest_copy(sql::Connection& database, MatchId world, int kept) {
    database.run(
        "UPDATE world_copies SET reason = 'before_restore' WHERE match_id = $1 AND "
        "number = (SELECT last_copy FROM worlds WHERE match_id = $1) AND reason <> "
        "'before_migration'",
        {world});
    database.run(
        "DELETE FROM world_copies WHERE match_id = $1 AND reason = 'before_restore' AND number NOT "
        "IN "
        "(SELECT number FROM world_copies WHERE match_id = $1 AND reason = 'before_restore' "
        "ORDER BY number DESC LIMIT $2)",
        {world, kept});
}

std::string next_owner(const MatchRecord& world, const WorldReplacement& replacement) {
    if (!world.host.starts_with(lone_host_prefix)) {
        return std::string(no_host);
    }
    return replacement.lone_host.empty() ? world.host : replacement.lone_host;
}

}  // namespace

MatchRecord replace_world(WorldCopies& copies, WorldReplacement replacement) {
    SavedMatch& saved = replacement.saved;
    const int kept = copies.settings().copies_kept;
    const auto database = copies.history().connections().borrow();
    database->begin();
    insert_match(*database, {saved.match, saved.map, replacement.game, std::string(no_host)},
                 wall_time_now());
    MatchRecord world = lock_match(*database, saved.match).value();
    if (is_final(world.state)) {
        throw InputError(fmt::format(
            "the world {} has ended; export a copy and import it, to make a new world of it",
            to_string(world.id)));
    }
    if (!replacement.is_forced && has_effects_since(*database, saved)) {
        throw InputError(
            fmt::format("since that copy, the world {} has delivered outbox messages or had "
                        "travellers. Going back "
                        "does not take those back, so what was banked or carried away would exist "
                        "twice, and what "
                        "was carried in would be lost. Choose a later copy, or give --force",
                        to_string(world.id)));
    }
    keep_latest_copy(*database, world.id, kept);
    const Claim claim{world.id,   world.epoch, next_owner(world, replacement),
                      world.zone, saved.step,  EpochCause::recovery,
                      saved.epoch};
    hand_over(*database, claim, world);
    world.waiting = fmt::format("no host has resumed it since its {}", name_of(replacement.reason));
    database->run("UPDATE matches SET outbox_step = NULL, waiting = $2 WHERE id = $1",
                  {world.id, world.waiting});
    saved.epoch = world.epoch;
    insert_copy(*database, NewCopy::of(saved, saved.pack(), replacement.reason), world.epoch,
                replacement.reason, kept);
    database->commit();
    return world;
}

}  // namespace tactus::detail
