// Many matches' batches in one transaction, each conditional on its epoch.
#include <map>

#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/storage/history/tables.hpp>

namespace tactus::detail {
namespace {

using sql::null_if_empty;

/// Rows on their way into one statement.
template <std::size_t Count>
struct Gathered {
    std::array<sql::Column, Count> columns;
    std::vector<sql::Value> values{};

    void add(const std::array<sql::Value, Count>& row) {
        values.insert(values.end(), row.begin(), row.end());
    }

    sql::Answer run(sql::Connection& database, const std::string& statement) const {
        return database.run_for(statement, columns, values);
    }

    /// Returns how many were new.
    std::int64_t insert(sql::Connection& database, const std::string& table) const {
        std::string names;
        for (const sql::Column& column : columns) {
            names += (names.empty() ? "" : ", ") + std::string(column.name);
        }
        return run(database,
                   "INSERT INTO " + table + " (" + names + ") {rows} ON CONFLICT DO NOTHING")
            .changed;
    }
};

template <std::size_t Count>
Gathered<Count> gather(const sql::Column (&columns)[Count]) {
    return {std::to_array(columns)};
}

class BatchTransaction {
    using enum sql::Type;

public:
    BatchTransaction(sql::Connection& database, std::span<const HistoryBatch* const> batches)
        : database_(database), batches_(batches) {}

    WriteReport run() {
        std::size_t events = 0;
        for (const HistoryBatch* batch : batches_) {
            events += batch->events.size();
        }
        events_.values.reserve(events * events_.columns.size());

        database_.begin();
        lock_matches();
        for (const HistoryBatch* batch : batches_) {
            if (const auto found = matches_.find(batch->match); found != matches_.end()) {
                take(*batch, found->second);
            }
        }
        report_.rows += events_.insert(database_, "match_events");
        report_.rows += sessions_.insert(database_, "player_sessions");
        report_.rows += messages_.insert(database_, "outbox");
        update_matches();
        for (const HistoryBatch* batch : batches_) {
            if (batch->result &&
                record_result(database_, batch->match, batch->epoch, *batch->result)) {
                report_.rows += 1;
            }
        }
        database_.commit();
        return std::move(report_);
    }

private:
    struct Progress {
        MatchState state = MatchState::lobby;
        Step step;
        std::int64_t players = 0;
        std::optional<Step> outbox_step;  ///< The step of the latest message in the outbox.

        friend bool operator==(const Progress&, const Progress&) = default;
    };

    struct LockedMatch {
        std::uint32_t epoch = 0;
        std::string host;
        Progress stored;
        Progress latest;
    };

    /// Until the commit, no claim can come between the reading of an epoch and the rows that depend
    /// on it. Every writer locks in the same order.
    void lock_matches() {
        auto ids = gather({{"id", integer}});
        for (const HistoryBatch* batch : batches_) {
            if (batch->opening) {
                insert_match(database_, *batch->opening, wall_time_now());
            }
            ids.add({batch->match});
        }
        const sql::Answer locked =
            ids.run(database_,
                    "SELECT id, epoch, host, status, step, players, outbox_step FROM matches "
                    "WHERE id IN ({rows}) ORDER BY id" +
                        database_.for_update());
        for (const sql::Row& row : locked.rows) {
            const Progress progress{named<MatchState>(match_state_names, row[3]), row[4].step(),
                                    row[5].integer(),
                                    row[6].is_null() ? std::nullopt : std::optional(row[6].step())};
            matches_[row[0].match()] = {row[1].epoch(), row[2].text(), progress, progress};
        }
    }

    void take(const HistoryBatch& batch, LockedMatch& match) {
        const bool is_owner = batch.epoch >= match.epoch;
        const bool is_over = is_final(match.stored.state);
        if (!is_owner || (is_over && !batch.result)) {
            report_.superseded.push_back(
                {batch.match, batch.epoch, match.epoch, match.host, match.stored.state});
        } else if (!is_over && batch.step >= match.latest.step) {
            match.latest.state = batch.started ? MatchState::active : match.latest.state;
            match.latest.step = batch.step;
            match.latest.players = batch.players;
        }
        const Step last = is_owner ? Step{INT64_MAX} : last_step_that_counts(batch);
        for (const EventRow& event : batch.events) {
            if (event.key.step <= last) {
                add(batch.match, event);
            }
        }
        for (const SessionRow& session : batch.sessions) {
            if (session.key.step <= last) {
                add(batch.match, session);
            }
        }
        for (const OutboxRow& message : batch.messages) {
            if (message.step <= last) {
                messages_.add({batch.match, message.sequence, message.step, message.time,
                               message.type, null_if_empty(message.player), message.body});
                match.latest.outbox_step =
                    std::max(match.latest.outbox_step, std::optional(message.step));
            }
        }
    }

    Step last_step_that_counts(const HistoryBatch& batch) {
        return database_
            .run("SELECT min(from_step) FROM match_epochs WHERE match_id = $1 AND epoch > $2",
                 {batch.match, batch.epoch})
            .rows[0][0]
            .step();
    }

    void add(MatchId match, const EventRow& row) {
        const auto axis = [&](int index) {
            return row.position ? sql::Value((*row.position)[index]) : sql::Value();
        };
        events_.add({match, row.key.step, row.key.epoch, row.key.ordinal, row.time, row.type,
                     null_if_empty(row.actor), null_if_empty(row.target), axis(0), axis(1), axis(2),
                     null_if_empty(row.metadata)});
    }

    void add(MatchId match, const SessionRow& row) {
        sessions_.add({match, row.key.step, row.key.epoch, row.key.ordinal, row.time, row.change,
                       row.player, row.seat.index, null_if_empty(row.address),
                       row.acknowledged_step, null_if_empty(row.reason)});
    }

    void update_matches() {
        auto changes = gather({{"id", integer},
                               {"status", text},
                               {"step", integer},
                               {"players", integer},
                               {"outbox_step", integer}});
        for (const auto& [id, match] : matches_) {
            if (const Progress& now = match.latest; now != match.stored) {
                changes.add({id, match_state_names[static_cast<int>(now.state)], now.step,
                             now.players, now.outbox_step});
            }
        }
        changes.run(database_,
                    "UPDATE matches SET status = latest.status, step = latest.step, "
                    "players = latest.players, outbox_step = latest.outbox_step "
                    "FROM ({rows}) AS latest WHERE matches.id = latest.id");
    }

    sql::Connection& database_;
    std::span<const HistoryBatch* const> batches_;
    std::map<MatchId, LockedMatch> matches_;
    WriteReport report_;

    // clang-format off
    Gathered<12> events_ = gather({
        {"match_id", integer}, {"step", integer}, {"epoch", integer}, {"ordinal", integer},
        {"time", time}, {"type", text}, {"actor", text}, {"target", text},
        {"x", real}, {"y", real}, {"z", real}, {"metadata", json}});
    Gathered<11> sessions_ = gather({
        {"match_id", integer}, {"step", integer}, {"epoch", integer}, {"ordinal", integer},
        {"time", time}, {"change", text}, {"player", text}, {"seat", integer}, {"address", text},
        {"acknowledged_step", integer}, {"reason", text}});
    Gathered<7> messages_ = gather({
        {"match_id", integer}, {"sequence", integer}, {"step", integer}, {"time", time},
        {"type", text}, {"player", text}, {"body", json}});
    // clang-format on
};

}  // namespace

WriteReport HistoryStore::write(std::span<const HistoryBatch* const> batches) {
    return BatchTransaction(*connections_->borrow(), batches).run();
}

}  // namespace tactus::detail
