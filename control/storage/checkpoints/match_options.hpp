// What a backend chose for one match, beyond its map. It stays with the match for life.
#pragma once

#include <cstdint>

#include <tactus/control/storage/history/tags.hpp>

namespace tactus::detail {

struct MatchOptions {
    Tags tags{};
    std::optional<std::uint64_t> seed{};

    /// The rules that replace the map's, as a JSON object with sorted members. Empty: none.
    std::string rules{};

    /// Whether it is played differently from its map's other matches.
    bool is_custom() const { return seed || !rules.empty(); }

    /// Whether a join that names only these tags may be given the match. Nobody is put under other
    /// rules unasked, except in a world, which is the only one of its sort.
    bool is_found_by_tags(bool is_persistent) const {
        return !tags.empty() || !is_custom() || is_persistent;
    }

    friend bool operator==(const MatchOptions&, const MatchOptions&) = default;
};

}  // namespace tactus::detail
