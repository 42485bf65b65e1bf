// Paged queries. Each page starts from the last row of the one before, by an index.
#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/storage/history/tables.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

/// A WHERE clause and its parameters.
struct Conditions {
    std::string text = "WHERE TRUE";
    std::vector<sql::Value> values{};

    /// Each ? stands for one of `given`.
    void add(std::string condition, std::initializer_list<sql::Value> given = {}) {
        for (const sql::Value& value : given) {
            condition.replace(condition.find('?'), 1, parameter(value));
        }
        text += " AND " + condition;
    }

    void order(const std::string& columns, std::size_t limit) {
        text += " ORDER BY " + columns + " LIMIT " + parameter(limit);
    }

    std::string parameter(const sql::Value& value) {
        values.push_back(value);
        return "$" + std::to_string(values.size());
    }
};

/// What events and sessions have in common. A row's first five columns are those that they share.
sql::Answer select_rows(sql::Connection& database, const std::string& columns_and_table,
                        MatchId match, const RowFilter& filter, Conditions where) {
    where.add("match_id = ?", {match});
    where.add("step BETWEEN ? AND ?",
              {std::max(filter.from_step.value_or(Step{INT64_MIN}),
                        filter.after ? filter.after->step : Step{INT64_MIN}),
               filter.to_step.value_or(Step{INT64_MAX})});
    if (const std::optional<RowKey>& after = filter.after) {
        where.add("(step, epoch, ordinal) > (?, CAST(? AS bigint), ?)",
                  {after->step, after->epoch, after->ordinal});
    }
    if (!filter.with_voided) {
        where.add("NOT voided");
    }
    where.order("step, epoch, ordinal", filter.limit);
    return database.run(
        "SELECT step, epoch, ordinal, time, voided, " + columns_and_table + " " + where.text,
        where.values);
}

/// The id column is signed, so the upper half of the ids comes before the lower.
std::vector<MatchRecord> select_by_id(sql::Connection& database, const Conditions& shared,
                                      const MatchFilter& filter) {
    constexpr std::uint64_t half = std::uint64_t{1} << 63;
    std::vector<MatchRecord> found;
    for (const std::uint64_t lowest : {std::uint64_t{0}, half}) {
        const std::uint64_t highest = lowest + (half - 1);
        if (found.size() == filter.limit || filter.after >= MatchId{highest}) {
            continue;
        }
        Conditions where = shared;
        where.add("id BETWEEN ? AND ?",
                  {std::max(lowest, filter.after ? filter.after->value + 1 : 0), highest});
        where.order("id", filter.limit - found.size());
        std::ranges::move(select_matches(database, where.text, where.values),
                          std::back_inserter(found));
    }
    return found;
}

template <class Kind>
Kind read_shared_columns(const sql::Row& row) {
    return {.key = {row[0].step(), row[1].epoch(), row[2].integer()},
            .time = row[3].time(),
            .voided = row[4].integer() != 0};
}

}  // namespace

std::vector<MatchRecord> HistoryStore::matches(const MatchFilter& filter) {
    Conditions where;
    if (filter.running || (filter.state && !is_final(*filter.state))) {
        where.add("ended_at IS NULL");
    }
    if (filter.state) {
        where.add("status = ?", {match_state_names[static_cast<int>(*filter.state)]});
    }
    if (!filter.host.empty()) {
        where.add("host = ?", {filter.host});
    }
    if (!filter.map.empty()) {
        where.add("map = ?", {filter.map});
    }
    if (!filter.player.empty()) {
        where.add(
            "id IN (SELECT match_id FROM player_sessions WHERE player = ? AND "
            "change = 'joined')",
            {filter.player});
    }
    // Not LIKE, in which a tag's own % and _ would count, and which SQLite reads in any case.
    for (const std::string& tag : filter.tags) {
        where.add("replace(',' || tags || ',', ',' || ? || ',', '') <> ',' || tags || ','", {tag});
    }
    const auto database = connections_->borrow();
    if (!filter.newest_first) {
        return select_by_id(*database, where, filter);
    }
    if (filter.after) {
        where.add("(created_at, id) < (?, ?)", {filter.after_created_at, filter.after});
    }
    where.order("created_at DESC, id DESC", filter.limit);
    return select_matches(*database, where.text, where.values);
}

std::vector<MatchId> HistoryStore::matches_not_left_by(const std::string& player) {
    const sql::Answer answer = connections_->borrow()->run(
        "SELECT DISTINCT came.match_id FROM player_sessions AS came "
        "JOIN matches ON matches.id = came.match_id "
        "WHERE came.player = $1 AND came.change = 'joined' AND NOT came.voided AND "
        "matches.ended_at IS NULL AND NOT EXISTS (SELECT 1 FROM player_sessions AS went "
        "WHERE went.match_id = came.match_id AND went.step >= came.step AND "
        "(went.step, went.epoch, went.ordinal) > (came.step, came.epoch, came.ordinal) AND "
        "went.player = $1 AND went.change = 'left' AND NOT went.voided)",
        {player});
    std::vector<MatchId> matches(answer.rows.size());
    std::ranges::transform(answer.rows, matches.begin(),
                           [](const auto& row) { return row[0].match(); });
    return matches;
}

std::vector<std::string> HistoryStore::running_hosts() {
    // It hops through the index from one host to the next, and not from match to match.
    const sql::Answer answer = connections_->borrow()->run(
        "WITH RECURSIVE hosts (host) AS (SELECT min(host) FROM matches WHERE ended_at IS NULL "
        "UNION ALL SELECT (SELECT min(host) FROM matches WHERE ended_at IS NULL AND "
        "host > hosts.host) FROM hosts WHERE host IS NOT NULL) "
        "SELECT host FROM hosts WHERE host IS NOT NULL");
    std::vector<std::string> hosts(answer.rows.size());
    std::ranges::transform(answer.rows, hosts.begin(),
                           [](const auto& row) { return row[0].text(); });
    return hosts;
}

std::vector<EpochRecord> HistoryStore::epochs(MatchId match) {
    const sql::Answer answer = connections_->borrow()->run(
        "SELECT epoch, host, from_step, cause, time, from_host FROM match_epochs "
        "WHERE match_id = $1 ORDER BY epoch",
        {match});
    std::vector<EpochRecord> epochs;
    epochs.reserve(answer.rows.size());
    for (const sql::Row& row : answer.rows) {
        epochs.push_back({row[0].epoch(), row[1].text(), row[2].step(),
                          named<EpochCause>(epoch_cause_names, row[3]), row[4].time(),
                          row[5].text()});
    }
    return epochs;
}

std::vector<EventRow> HistoryStore::events(MatchId match, const RowFilter& filter) {
    Conditions where;
    if (!filter.type.empty()) {
        where.add("type = ?", {filter.type});
    }
    if (!filter.player.empty()) {
        where.add("? IN (actor, target)", {filter.player});
    }
    const sql::Answer answer = select_rows(
        *connections_->borrow(), "type, actor, target, x, y, z, metadata FROM match_events", match,
        filter, where);
    std::vector<EventRow> events;
    for (const sql::Row& row : answer.rows) {
        EventRow& event = events.emplace_back(read_shared_columns<EventRow>(row));
        event.type = row[5].text();
        event.actor = row[6].text();
        event.target = row[7].text();
        if (!row[8].is_null()) {
            event.position = {row[8].real(), row[9].real(), row[10].real()};
        }
        event.metadata = row[11].text();
    }
    return events;
}

std::vector<SessionRow> HistoryStore::sessions(MatchId match, const RowFilter& filter) {
    Conditions where;
    if (!filter.type.empty()) {
        where.add("change = ?", {filter.type});
    }
    if (!filter.player.empty()) {
        where.add("player = ?", {filter.player});
    }
    const sql::Answer answer =
        select_rows(*connections_->borrow(),
                    "change, player, seat, address, acknowledged_step, reason FROM player_sessions",
                    match, filter, where);
    std::vector<SessionRow> sessions;
    for (const sql::Row& row : answer.rows) {
        SessionRow& session = sessions.emplace_back(read_shared_columns<SessionRow>(row));
        session.change = row[5].text();
        session.player = row[6].text();
        session.seat = seat_at(row[7].integer());
        session.address = row[8].text();
        if (!row[9].is_null()) {
            session.acknowledged_step = row[9].step();
        }
        session.reason = row[10].text();
    }
    return sessions;
}

// Ids are drawn before the commit, so a low one may appear after a high one, behind a reader's
// cursor. Positions go only to rows that are committed, and under a lock. It is the readers who
// give them, so that hosts never wait for one another.
void number_deliveries(sql::Connection& database) {
    if (database.run("SELECT 1 FROM outbox WHERE position IS NULL LIMIT 1").rows.empty()) {
        return;
    }
    database.begin();
    const std::int64_t last =
        database.run("SELECT last_position FROM outbox_state" + database.for_update())
            .rows[0][0]
            .integer();
    const sql::Answer numbered = database.run(
        "UPDATE outbox SET position = $1 + fresh.place, stamp = $2 FROM ("
        "SELECT id, row_number() OVER (ORDER BY id) AS place FROM ("
        "SELECT id FROM outbox WHERE position IS NULL ORDER BY id LIMIT 5000) AS oldest"
        ") AS fresh WHERE outbox.id = fresh.id",
        {last, secure_random<std::int64_t>()});
    database.run("UPDATE outbox_state SET last_position = $1", {last + numbered.changed});
    database.commit();
}

Delivery read_delivery(const sql::Row& row) {
    return {{row[0].integer(), row[1].step(), row[2].time(), row[3].text(), row[4].text(),
             row[5].text()},
            row[6].match(),
            row[7].integer(),
            row[8].integer()};
}

std::vector<Delivery> HistoryStore::deliveries(std::int64_t after, std::size_t limit) {
    const auto database = connections_->borrow();
    number_deliveries(*database);
    const sql::Answer answer =
        database->run(std::string("SELECT ") + delivery_columns +
                          " FROM outbox WHERE position > $1 ORDER BY position LIMIT $2",
                      {after, limit});
    std::vector<Delivery> deliveries(answer.rows.size());
    std::ranges::transform(answer.rows, deliveries.begin(), read_delivery);
    return deliveries;
}

}  // namespace tactus::detail
