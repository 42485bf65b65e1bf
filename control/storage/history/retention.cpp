#include <fmt/core.h>

#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/outbox_cursor.hpp>
#include <tactus/control/storage/history/retention.hpp>
#include <tactus/control/storage/history/tables.hpp>

namespace tactus::detail {
namespace {

/// In one statement, so that SQLite's other writers never wait long.
constexpr int rows_expired_at_once = 2000;

class Sweep {
public:
    Sweep(sql::Connection& database, WallTime cutoff, std::stop_token stop)
        : database_(database), cutoff_(cutoff), stop_(std::move(stop)) {}

    void matches() {
        WallTime created_at;
        MatchId id;
        for (bool is_done = false; !is_done && !stop_.stop_requested();) {
            const sql::Answer page = database_.run(
                "SELECT created_at, id, ended_at FROM matches WHERE created_at < $1 AND "
                "(created_at, id) > ($2, $3) ORDER BY created_at, id LIMIT 500",
                {cutoff_, created_at, id});
            for (const sql::Row& row : page.rows) {
                created_at = row[0].time();
                id = row[1].match();
                match(id, !row[2].is_null() && row[2].time() < cutoff_);
            }
            is_done = page.rows.empty();
        }
    }

    void outbox(bool has_webhook) {
        const std::string statement = fmt::format(
            "DELETE FROM outbox WHERE time < $1 AND position <= (SELECT {} FROM outbox_state) AND "
            "position IN (SELECT position FROM outbox WHERE position IS NOT NULL "
            "ORDER BY position LIMIT {}) RETURNING {}",
            has_webhook ? "webhook_position" : "last_position", rows_expired_at_once,
            delivery_columns);
        do {
            number_deliveries(database_);
        } while (!stop_.stop_requested() && delete_messages(statement));
    }

    std::int64_t deleted = 0;

private:
    /// The newest one's mark is kept, so that the cursor of a reader who had them all can still be
    /// checked.
    bool delete_messages(const std::string& statement) {
        database_.begin();
        const sql::Answer gone = database_.run(statement, {cutoff_});
        OutboxCursor newest;
        for (const sql::Row& row : gone.rows) {
            const OutboxCursor cursor = OutboxCursor::at(read_delivery(row));
            newest = cursor.position > newest.position ? cursor : newest;
        }
        if (newest.mark) {
            database_.run(
                "UPDATE outbox_state SET expired_position = $1, expired_mark = $2 "
                "WHERE expired_position < $1",
                {newest.position, *newest.mark});
        }
        database_.commit();
        deleted += std::ssize(gone.rows);
        return !gone.rows.empty();
    }

    /// Rows are found by step, which rises with time, so `time` needs no index.
    void match(MatchId id, bool has_expired) {
        const WallTime never{std::chrono::sys_days{std::chrono::year{9999} / 1 / 1}};
        for (const char* table : {"match_events", "player_sessions"}) {
            const std::string statement = fmt::format(
                "DELETE FROM {0} WHERE match_id = $1 AND time < $2 AND step <= (SELECT max(step) "
                "FROM (SELECT step FROM {0} WHERE match_id = $1 ORDER BY step LIMIT {1}) AS "
                "oldest)",
                table, rows_expired_at_once);
            while (delete_some(statement, {id, has_expired ? never : cutoff_})) {
            }
        }
        // The match goes last, so that a sweep which is cut short finds it again.
        if (has_expired) {
            for (const std::string table : {"match_epochs", "world_copies", "worlds"}) {
                delete_some("DELETE FROM " + table + " WHERE match_id = $1", {id});
            }
            delete_some("DELETE FROM matches WHERE id = $1", {id});
        }
    }

    bool delete_some(const std::string& statement, const std::vector<sql::Value>& values) {
        const std::int64_t count =
            stop_.stop_requested() ? 0 : database_.run(statement, values).changed;
        deleted += count;
        return count > 0;
    }

    sql::Connection& database_;
    WallTime cutoff_;
    std::stop_token stop_;
};

}  // namespace

std::int64_t expire_history(HistoryStore& store, WallTime cutoff, bool has_webhook,
                            const std::stop_token& stop) {
    const auto database = store.connections().borrow();
    Sweep sweep(*database, cutoff, stop);
    sweep.matches();
    sweep.outbox(has_webhook);
    return sweep.deleted;
}

}  // namespace tactus::detail
