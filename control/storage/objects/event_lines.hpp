// Events as analysis tools read them: a line of JSON for each, and the whole in gzip.
#pragma once

#include <span>

#include <tactus/control/storage/history/records.hpp>

namespace tactus::detail {

std::string write_event_lines(MatchId match, std::span<const EventRow> events);

/// None if the bytes are not such a file.
std::optional<std::vector<EventRow>> read_event_lines(std::string_view file);

}  // namespace tactus::detail
