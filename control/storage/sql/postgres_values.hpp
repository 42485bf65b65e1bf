// Values in the forms that PostgreSQL takes and gives.
#pragma once

#include <tactus/control/storage/sql/connection.hpp>

namespace tactus::detail::sql {

/// A parameter in text format, whose type the server works out. None for a null.
std::optional<std::string> postgres_text(const Value& value);

/// Every `stride`th value, as an array in binary format.
std::string postgres_array(Type type, std::span<const Value> values, std::size_t stride);

std::string_view postgres_name(Type type);

/// From binary format.
Cell postgres_cell(unsigned type_id, std::string_view bytes);

}  // namespace tactus::detail::sql
