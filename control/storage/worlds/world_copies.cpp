#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/tables.hpp>
#include <tactus/control/storage/worlds/copy_rows.hpp>
#include <tactus/control/storage/worlds/world_copies.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {
namespace {

CopyLabel read_copy_label(const sql::Row& row) {
    return {row[0].integer(),
            named<CopyReason>(copy_reason_names, row[1]),
            {row[2].epoch(), row[3].step()},
            row[4].time(),
            row[5].text(),
            static_cast<std::uint64_t>(row[6].integer()),
            static_cast<std::uint64_t>(row[7].integer()),
            row[8].integer()};
}

/// One periodic copy in each day, and one in each hour, is kept apart from the rest.
CopyReason reason_to_keep(sql::Connection& database, const NewCopy& copy,
                          const MatchRecord& world) {
    const auto has_passed = [&](Duration period, CopyReason since) {
        const sql::Cell last =
            database
                .run("SELECT max(time) FROM world_copies WHERE match_id = $1 AND reason = $2",
                     {copy.match, name_of(since)})
                .rows[0][0];
        return copy.label.time - (last.is_null() ? world.created_at : last.time()) >= period;
    };
    if (copy.label.reason != CopyReason::periodic) {
        return copy.label.reason;
    }
    if (has_passed(24h, CopyReason::daily)) {
        return CopyReason::daily;
    }
    return has_passed(1h, CopyReason::hourly) ? CopyReason::hourly : CopyReason::periodic;
}

}  // namespace

bool WorldCopies::add(const NewCopy& copy, const NewMatch& row) {
    const std::uint32_t epoch = copy.label.moment.epoch;
    const auto database = history_.connections().borrow();
    database->begin();
    insert_match(*database, row, wall_time_now());
    const std::optional<MatchRecord> world = lock_match(*database, copy.match);
    const bool counts = world && !is_final(world->state) && world->epoch <= epoch;
    if (counts) {
        // The database may have come from a backup and missed the world's later moves, or a
        // coordinator may have taken a host that was cut off for dead.
        if (world->epoch < epoch || !world->waiting.empty()) {
            database->run(
                "UPDATE matches SET epoch = $2, host = $3, zone = $4, waiting = NULL WHERE id = $1",
                {copy.match, epoch, row.host, row.zone});
        }
        insert_copy(*database, copy, epoch, reason_to_keep(*database, copy, *world),
                    settings_.copies_kept);
    }
    database->commit();
    return counts;
}

ClaimResult WorldCopies::claim(const Claim& claim, const NewCopy& from) {
    const auto database = history_.connections().borrow();
    database->begin();
    ClaimResult result = claim_match(*database, claim);
    if (result.kind == ClaimResult::Kind::granted) {
        insert_copy(*database, from, claim.new_epoch(), from.label.reason, settings_.copies_kept);
    }
    database->commit();
    return result;
}

std::vector<CopyLabel> WorldCopies::labels(MatchId world, std::size_t limit) {
    const sql::Answer answer = history_.connections().borrow()->run(
        "SELECT number, reason, epoch, step, time, map, build, map_hash, length(checkpoint) "
        "FROM world_copies WHERE match_id = $1 ORDER BY number DESC LIMIT $2",
        {world, limit});
    std::vector<CopyLabel> found(answer.rows.size());
    std::ranges::transform(answer.rows, found.begin(), read_copy_label);
    return found;
}

std::optional<CopyLabel> WorldCopies::latest(MatchId world) {
    std::vector<CopyLabel> newest = labels(world, 1);
    return newest.empty() ? std::nullopt : std::optional(std::move(newest.front()));
}

std::optional<std::string> WorldCopies::read(MatchId world, std::int64_t number) {
    const sql::Answer answer = history_.connections().borrow()->run(
        "SELECT checkpoint FROM world_copies WHERE match_id = $1 AND number = $2", {world, number});
    return answer.rows.empty() ? std::nullopt : std::optional(answer.rows[0][0].text());
}

std::uint64_t WorldCopies::last_sequence(MatchId world) {
    // A host of release 0.1 delivers messages without making copies.
    const sql::Answer answer = history_.connections().borrow()->run(
        "SELECT (SELECT last_sequence FROM worlds WHERE match_id = $1), "
        "(SELECT max(sequence) FROM outbox WHERE match_id = $1)",
        {world});
    return std::max({answer.rows[0][0].integer(), answer.rows[0][1].integer(), std::int64_t{0}});
}

bool WorldCopies::is_world(MatchId match) {
    return !history_.connections()
                .borrow()
                ->run("SELECT 1 FROM worlds WHERE match_id = $1", {match})
                .rows.empty();
}

std::vector<MatchRecord> WorldCopies::worlds(bool with_ended) {
    return select_matches(*history_.connections().borrow(),
                          std::string("WHERE id IN (SELECT match_id FROM worlds) ") +
                              (with_ended ? "" : "AND ended_at IS NULL ") +
                              "ORDER BY created_at, id",
                          {});
}

void WorldCopies::note_waiting(const MatchRecord& world, const std::string& reason, bool disowns) {
    if (world.waiting == reason && !disowns) {
        return;
    }
    const auto database = history_.connections().borrow();
    database->begin();
    const sql::Answer noted = database->run(
        "UPDATE matches SET waiting = $3, host = $4 WHERE id = $1 AND epoch = $2 AND ended_at IS "
        "NULL",
        {world.id, world.epoch, reason, disowns ? no_host : std::string_view(world.host)});
    if (noted.changed > 0) {
        insert_world(*database, world.id);
    }
    database->commit();
    if (noted.changed > 0) {
        log(LogLevel::warning, "match " + to_string(world.id) + ": the world waits: " + reason);
    }
}

}  // namespace tactus::detail
