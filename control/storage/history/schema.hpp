// The history's tables, and bringing a database up to date with them.
#pragma once

#include <tactus/control/storage/sql/connection.hpp>

namespace tactus::detail {

/// Applies the migrations that the database lacks, all or none. Several processes may do so at
/// once. Throws a DatabaseError, of kind `newer_schema` if a later version of Tactus has migrated
/// it.
void migrate(sql::Connection& database, const std::string& name);

/// How many migrations there are.
std::size_t latest_schema_version();

}  // namespace tactus::detail
