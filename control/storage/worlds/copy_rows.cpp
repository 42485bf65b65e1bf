#include <tactus/control/storage/worlds/copy_rows.hpp>

namespace tactus::detail {

void insert_world(sql::Connection& database, MatchId match) {
    database.run("INSERT INTO worlds (match_id) VALUES ($1) ON CONFLICT DO NOTHING", {match});
}

void insert_copy(sql::Connection& database, const NewCopy& copy, std::uint32_t epoch,
                 CopyReason reason, int kept) {
    const CopyLabel& label = copy.label;
    insert_world(database, copy.match);
    const std::int64_t number =
        database
            .run(
                "UPDATE worlds SET last_copy = last_copy + 1, "
                "last_sequence = CASE WHEN last_sequence > $2 THEN last_sequence ELSE $2 END "
                "WHERE match_id = $1 RETURNING last_copy",
                {copy.match, copy.sequence})
            .rows[0][0]
            .integer();
    if (copy.has_effects) {
        database.run(
            "UPDATE worlds SET effect_epoch = $2, effect_step = $3 "
            "WHERE match_id = $1 AND (effect_epoch, effect_step) < ($2, $3)",
            {copy.match, label.moment.epoch, label.moment.step});
    }
    database.run(
        "DELETE FROM world_copies WHERE match_id = $1 AND (reason = 'effect' OR reason = $2 AND "
        "number NOT IN (SELECT number FROM world_copies WHERE match_id = $1 AND reason = $2 "
        "ORDER BY number DESC LIMIT $3))",
        {copy.match, name_of(reason), kept - 1});
    database.run(
        "INSERT INTO world_copies (match_id, number, reason, epoch, step, time, map, build, "
        "map_hash, checkpoint) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        {copy.match, number, name_of(reason), epoch, label.moment.step, label.time, label.map,
         label.build, label.map_hash, bytes_of(copy.packed)});
}

}  // namespace tactus::detail
