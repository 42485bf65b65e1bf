// The words that a backend puts on a match, to find it by and to keep sorts of match apart.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tactus::detail {

inline constexpr std::size_t max_tags = 16;
inline constexpr std::size_t max_tag_bytes = 64;

/// In order, and each once.
using Tags = std::vector<std::string>;

inline constexpr std::string_view what_tags_are =
    "at most 16 tags, each of 1 to 64 ASCII characters with no space or comma";

/// None unless the words are `what_tags_are`.
std::optional<Tags> tags_from(std::vector<std::string> words);

/// With commas between, as in a query and in the database.
std::string joined_tags(const Tags& tags);
std::vector<std::string> split_tags(std::string_view text);

inline bool has_all(const Tags& tags, const Tags& wanted) {
    return std::ranges::includes(tags, wanted);
}

}  // namespace tactus::detail
