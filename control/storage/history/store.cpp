// A match's row: its creation, its owners and its result.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/storage/history/tables.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

MatchRecord read_match(const sql::Row& row) {
    MatchRecord match;
    match.id = row[0].match();
    match.map = row[1].text();
    match.game = row[2].text();
    match.host = row[3].text();
    match.zone = row[4].text();
    match.idempotency_key = row[5].text();
    match.request = row[6].text();
    match.state = named<MatchState>(match_state_names, row[7]);
    match.epoch = row[8].epoch();
    match.recoveries = static_cast<int>(row[9].integer());
    match.step = row[10].step();
    match.players = static_cast<int>(row[11].integer());
    match.created_at = row[12].time();
    match.ended_at = row[13].is_null() ? std::nullopt : std::optional(row[13].time());
    match.end_reason = row[14].text();
    match.outcome = row[15].text();
    match.waiting = is_final(match.state) ? "" : row[16].text();
    match.tags = split_tags(row[17].text());
    return match;
}

std::optional<MatchRecord> select_match(sql::Connection& database, const std::string& clauses,
                                        sql::Value value) {
    std::vector<MatchRecord> found = select_matches(database, clauses, {value});
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

/// Decides a claim. The caller has locked the match's row.
ClaimResult::Kind judge(sql::Connection& database, const Claim& claim, const MatchRecord& match) {
    if (is_final(match.state)) {
        return ClaimResult::Kind::finished;
    }
    if (match.epoch != claim.epoch) {
        const sql::Answer same = database.run(
            "SELECT 1 FROM match_epochs "
            "WHERE match_id = $1 AND epoch = $2 AND host = $3 AND from_step = $4",
            {claim.match, match.epoch, claim.host, claim.step});
        const bool repeated = match.epoch == claim.new_epoch() && !same.rows.empty();
        return repeated ? ClaimResult::Kind::granted : ClaimResult::Kind::stale_epoch;
    }
    const sql::Answer ahead = database.run(
        "SELECT 1 FROM matches WHERE id = $1 AND outbox_step > $2", {claim.match, claim.step});
    return ahead.rows.empty() ? ClaimResult::Kind::granted : ClaimResult::Kind::stale_checkpoint;
}

}  // namespace

std::vector<MatchRecord> select_matches(sql::Connection& database, const std::string& clauses,
                                        const std::vector<sql::Value>& values) {
    const sql::Answer answer = database.run(
        "SELECT id, map, game, host, zone, idempotency_key, request, status, epoch, recoveries, "
        "step, players, created_at, ended_at, end_reason, outcome, waiting, tags FROM matches " +
            clauses,
        values);
    std::vector<MatchRecord> matches(answer.rows.size());
    std::ranges::transform(answer.rows, matches.begin(), read_match);
    return matches;
}

bool insert_match(sql::Connection& database, const NewMatch& match, WallTime time) {
    const sql::Answer answer = database.run(
        "INSERT INTO matches (id, map, game, host, zone, idempotency_key, request, created_at, "
        "tags) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING",
        {match.id, match.map, match.game, match.host, match.zone,
         sql::null_if_empty(match.idempotency_key), match.request, time, joined_tags(match.tags)});
    return answer.changed == 1;
}

void hand_over(sql::Connection& database, const Claim& claim, MatchRecord& match) {
    match.epoch = claim.new_epoch();
    match.waiting.clear();
    const std::string from_host = std::exchange(match.host, claim.host);
    match.zone = claim.zone;
    match.step = claim.step;
    match.recoveries += claim.cause == EpochCause::recovery ? 1 : 0;
    database.run(
        "UPDATE matches SET epoch = $2, host = $3, zone = $4, step = $5, recoveries = $6, "
        "waiting = NULL WHERE id = $1",
        {match.id, match.epoch, match.host, match.zone, match.step, match.recoveries});
    database.run(
        "INSERT INTO match_epochs (match_id, epoch, host, from_host, from_step, cause, time) "
        "VALUES ($1, $2, $3, $4, $5, $6, $7)",
        {match.id, match.epoch, match.host, from_host, match.step,
         epoch_cause_names[static_cast<int>(claim.cause)], wall_time_now()});
    for (const std::string table : {"match_events", "player_sessions"}) {
        database.run("UPDATE " + table + " SET voided = TRUE WHERE match_id = $1 AND step > $2",
                     {match.id, claim.step});
    }
}

std::optional<MatchRecord> lock_match(sql::Connection& database, MatchId match) {
    return select_match(database, "WHERE id = $1" + database.for_update(), match);
}

ClaimResult claim_match(sql::Connection& database, const Claim& claim) {
    ClaimResult result;
    if (std::optional<MatchRecord> match = lock_match(database, claim.match)) {
        result = {judge(database, claim, *match), std::move(*match)};
    }
    if (result.kind == ClaimResult::Kind::granted && result.match.epoch == claim.epoch) {
        hand_over(database, claim, result.match);
    }
    return result;
}

bool record_result(sql::Connection& database, MatchId match, std::uint32_t epoch,
                   const MatchResult& result) {
    const std::string_view status = match_state_names[static_cast<int>(result.state)];
    const sql::Answer ended = database.run(
        "UPDATE matches SET status = $3, ended_at = $4, end_reason = $5, outcome = $6 "
        "WHERE id = $1 AND epoch = $2 AND ended_at IS NULL RETURNING step",
        {match, epoch, status, result.time, sql::null_if_empty(result.reason),
         sql::null_if_empty(result.outcome)});
    if (ended.rows.empty()) {
        return false;
    }
    const auto outcome = nlohmann::ordered_json::parse(result.outcome, nullptr, false);
    const std::string body = dump_json(
        {{"status", status},
         {"reason", result.reason.empty() ? nullptr : nlohmann::ordered_json(result.reason)},
         {"outcome", outcome.is_discarded() ? nullptr : outcome}});
    database.run(
        "INSERT INTO outbox (match_id, sequence, step, time, type, body) "
        "VALUES ($1, $2, $3, $4, 'result', $5) ON CONFLICT DO NOTHING",
        {match, Delivery::result_sequence, ended.rows[0][0].step(), result.time, body});
    return true;
}

HistoryStore::HistoryStore(const std::string& url)
    : connections_(std::make_unique<ConnectionPool>(url)) {}

HistoryStore::~HistoryStore() = default;

void HistoryStore::check() {
    connections_->borrow()->run("SELECT 1");
}

bool HistoryStore::is_postgres() const {
    return connections_->is_postgres();
}

const std::string& HistoryStore::name() const {
    return connections_->name();
}

Creation HistoryStore::create(const NewMatch& match) {
    const auto database = connections_->borrow();
    // The loop repeats only if the conflicting match was discarded at that moment.
    for (;;) {
        MatchRecord made{match};
        made.created_at = wall_time_now();
        if (insert_match(*database, match, made.created_at)) {
            return {std::move(made), true};
        }
        std::optional<MatchRecord> first =
            select_match(*database, "WHERE idempotency_key = $1", match.idempotency_key);
        first = first ? first : select_match(*database, "WHERE id = $1", match.id);
        if (first) {
            return {std::move(*first), false};
        }
    }
}

void HistoryStore::discard(MatchId match, std::uint32_t epoch) {
    const auto database = connections_->borrow();
    database->begin();
    const sql::Answer deleted = database->run(
        "DELETE FROM matches WHERE id = $1 AND epoch = $2 AND status = 'lobby'", {match, epoch});
    if (deleted.changed > 0) {
        database->run("DELETE FROM match_epochs WHERE match_id = $1", {match});
    }
    database->commit();
}

ClaimResult HistoryStore::claim(const Claim& claim) {
    const auto database = connections_->borrow();
    database->begin();
    ClaimResult result = claim_match(*database, claim);
    database->commit();
    return result;
}

bool HistoryStore::finish(MatchId match, std::uint32_t epoch, const MatchResult& result) {
    const auto database = connections_->borrow();
    database->begin();
    const bool finished = record_result(*database, match, epoch, result);
    database->commit();
    return finished;
}

std::optional<MatchRecord> HistoryStore::find(MatchId match) {
    return select_match(*connections_->borrow(), "WHERE id = $1", match);
}

std::optional<MatchRecord> HistoryStore::find_by_key(const std::string& idempotency_key) {
    return select_match(*connections_->borrow(), "WHERE idempotency_key = $1", idempotency_key);
}

}  // namespace tactus::detail
