#include <tactus/control/host/matches/first_world.hpp>
#include <tactus/control/host/matches/match_builder.hpp>
#include <tactus/control/storage/worlds/world_copies.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_matches_of_a_world_map = 1000;

}  // namespace

HostedMap FirstWorld::plan(HostedMap hosted, const std::optional<Tags>& tags) const {
    if (hosted.settings.is_persistent() && has_unended_match(hosted.map->name(), tags)) {
        hosted.settings = with_empty_timeout(hosted.settings);
    }
    return hosted;
}

bool FirstWorld::has_unended_match(const std::string& map, const std::optional<Tags>& tags) const {
    const auto counts = [&](const Tags& its_tags) { return !tags || *tags == its_tags; };
    for (const std::shared_ptr<MatchEntry>& entry : registry.live()) {
        if (entry->map->name() == map && counts(entry->options->tags)) {
            return true;
        }
    }
    const std::vector<MatchRecord> matches = history.matches({.running = true,
                                                              .map = map,
                                                              .limit = max_matches_of_a_world_map,
                                                              .tags = tags.value_or(Tags{})});
    const std::vector<std::string> live =
        cluster != nullptr ? cluster->leases.host_ids() : std::vector<std::string>{};
    bool is_running = false;
    for (const MatchRecord& match : matches) {
        // Lone hosts that share a database have worlds of their own.
        const bool is_ours = match.host == self.id || match.host == no_host ||
                             (cluster != nullptr && !match.host.starts_with(lone_host_prefix));
        // A match that this host is still starting has no summary yet.
        const std::optional<MatchSummary> here = registry.summary(match.id);
        if (!is_ours || !counts(match.tags) || (here && here->status >= Match::Status::ended)) {
            continue;
        }
        if (!here && (match.host == self.id || std::ranges::count(live, match.host) == 0)) {
            throw HttpError(503, "that map's match " + to_string(match.id) + " waits for a host");
        }
        is_running = true;
    }
    return is_running;
}

}  // namespace tactus::detail
