// The SQL that more than one part of the store needs.
#pragma once

#include <algorithm>

#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/storage/sql/connection.hpp>

namespace tactus::detail {

/// `clauses` is all that follows "FROM matches".
std::vector<MatchRecord> select_matches(sql::Connection& database, const std::string& clauses,
                                        const std::vector<sql::Value>& values);

/// False if its id or its key is taken.
bool insert_match(sql::Connection& database, const NewMatch& match, WallTime time);

/// In a transaction: reads the match's row, which then cannot change until the commit.
std::optional<MatchRecord> lock_match(sql::Connection& database, MatchId match);

/// In a transaction: decides the claim, and carries it out if it is granted.
ClaimResult claim_match(sql::Connection& database, const Claim& claim);

/// Carries a claim out, on a match whose row is locked.
void hand_over(sql::Connection& database, const Claim& claim, MatchRecord& match);

/// In a transaction: ends the match and puts its result in the outbox, if it is running under that
/// epoch.
bool record_result(sql::Connection& database, MatchId match, std::uint32_t epoch,
                   const MatchResult& result);

/// Gives a position to outbox rows that have none.
void number_deliveries(sql::Connection& database);

/// The columns of the outbox that `read_delivery` takes.
inline constexpr const char* delivery_columns =
    "sequence, step, time, type, player, body, match_id, position, stamp";
Delivery read_delivery(const sql::Row& row);

/// The enumerator whose name a column holds.
template <class Enum, std::size_t Count>
Enum named(const std::array<std::string_view, Count>& names, const sql::Cell& cell) {
    return static_cast<Enum>(std::find(names.begin(), names.end() - 1, cell.text()) -
                             names.begin());
}

}  // namespace tactus::detail
