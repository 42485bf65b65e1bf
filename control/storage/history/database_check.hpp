// A server's first look at its database.
#pragma once

#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {

/// A database that is down may come back, so that only gets a warning. One that a later version has
/// migrated is an InputError.
inline void check_database(HistoryStore& history) {
    try {
        history.check();
    } catch (const DatabaseError& error) {
        if (error.kind() == DatabaseError::Kind::newer_schema) {
            throw InputError(error.what());
        }
        log(LogLevel::warning, error.what());
    }
}

}  // namespace tactus::detail
