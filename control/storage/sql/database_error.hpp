// The error for a database that could not do what was asked.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace tactus::detail {

/// The message holds no password. After `unavailable`, a write may or may not have been committed.
class DatabaseError : public std::runtime_error {
public:
    enum class Kind : std::uint8_t {
        unavailable,  ///< Trying again may help.
        bad_data,     ///< The database will never take these values.
        newer_schema,
    };

    DatabaseError(Kind kind, const std::string& message) : runtime_error(message), kind_(kind) {}

    Kind kind() const { return kind_; }

private:
    Kind kind_;
};

}  // namespace tactus::detail
