// The SQL that hosts and operators share to add a copy.
#pragma once

#include <tactus/control/storage/sql/connection.hpp>
#include <tactus/control/storage/worlds/world_copy.hpp>

namespace tactus::detail {

/// Marks the match as a persistent world, if it is not yet.
void insert_world(sql::Connection& database, MatchId match);

/// In a transaction that has locked the match's row: adds the copy as the world's latest, under
/// `epoch` and `reason`, and keeps the newest `kept` that have that reason.
void insert_copy(sql::Connection& database, const NewCopy& copy, std::uint32_t epoch,
                 CopyReason reason, int kept);

}  // namespace tactus::detail
