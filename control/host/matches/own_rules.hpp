// Gives one match other rules than its map's, by making it a map of its own.
#pragma once

#include <map>
#include <mutex>

#include <tactus/match/settings.hpp>

namespace tactus::detail {

/// `rules` is JSON, as in MatchOptions. The problem names the field, or is the game's own refusal.
Result<HostedMap> with_own_rules(const HostedMap& hosted, const std::string& rules);

/// Lets the matches that have one map and the same rules share a copy. Any thread may call it.
class OwnRulesCache {
public:
    /// As `with_own_rules`.
    Result<HostedMap> get(const HostedMap& hosted, const std::string& rules);

private:
    std::mutex mutex_;
    std::map<std::pair<std::uint64_t, std::string>, std::weak_ptr<const Map>> made_;
};

}  // namespace tactus::detail
