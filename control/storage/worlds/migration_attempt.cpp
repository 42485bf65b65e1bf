#include <fmt/core.h>

#include <tactus/control/storage/checkpoints/crash_record.hpp>
#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/worlds/copy_rows.hpp>
#include <tactus/control/storage/worlds/migration_attempt.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {

MigrationAttempt::MigrationAttempt(HistoryStore& history, MatchId world, std::uint64_t build)
    : history_(history), world_(world), build_(build) {
    const auto database = history_.connections().borrow();
    insert_world(*database, world);
    const sql::Answer counted = database->run(
        "UPDATE worlds SET migration_build = $2, "
        "open_migrations = CASE WHEN migration_build = $2 THEN open_migrations + 1 ELSE 1 END "
        "WHERE match_id = $1 AND (migration_build <> $2 OR open_migrations < $3)",
        {world, build, crashes_to_quarantine});
    if (counted.changed == 0) {
        throw UnfitCheckpoint(fmt::format(
            "two hosts have died while migrating the world to build {:016x}; mend its migrate "
            "hook, and then raise the game's version or restore the world's latest copy",
            build));
    }
}

MigrationAttempt::~MigrationAttempt() {
    try {
        history_.connections().borrow()->run(
            "UPDATE worlds SET open_migrations = open_migrations - 1 "
            "WHERE match_id = $1 AND migration_build = $2 AND open_migrations > 0",
            {world_, build_});
    } catch (const std::exception& error) {
        log(LogLevel::warning, error.what());
    }
}

}  // namespace tactus::detail
