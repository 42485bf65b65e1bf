#include <tactus/control/host/matches/match_builder.hpp>
#include <tactus/control/host/matches/watchdog.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

std::unique_ptr<HostedMatch> MatchBuilder::make(MatchId id, const HostedMap& hosted,
                                                bool is_endless, const RecordedCheckpoint* origin) {
    const MatchPlan plan{.id = id,
                         .hosted = hosted,
                         .seed = secure_random<std::uint64_t>(),
                         .endless = is_endless,
                         .keeps_journal = true,
                         .is_recorded = recorder_.records(hosted.settings)};
    auto made = thread_.run([&] { return std::make_unique<HostedMatch>(plan); });
    if (const auto problem = origin != nullptr ? made->match.fork(*origin) : std::nullopt) {
        throw UnfitCheckpoint(problem->text);
    }
    return made;
}

HostedMap MatchBuilder::map_for(const SavedMatch& saved) const {
    std::vector<HostedMap> versions = maps_.replaced();
    const auto current = maps_.current();
    if (const auto named = current->find(saved.map); named != current->end()) {
        versions.insert(versions.begin(), named->second);
    }
    auto fitting = std::ranges::find_if(versions, [&](const HostedMap& version) {
        return version.map->name() == saved.map && version.map->hash() == saved.map_hash;
    });
    // A persistent world goes on in an edited map, if it still fits.
    if (fitting == versions.end() && saved.is_persistent && current->contains(saved.map)) {
        fitting = versions.begin();
    }
    if (fitting == versions.end()) {
        throw UnfitCheckpoint("the checkpoint is of the map \"" + excerpt(saved.map) +
                              "\", which this host lacks or has in another version");
    }
    HostedMap hosted = *fitting;
    if (!saved.is_persistent) {
        hosted.settings = with_empty_timeout(hosted.settings);
    }
    return hosted;
}

std::unique_ptr<HostedMatch> MatchBuilder::restore(const SavedMatch& saved,
                                                   std::uint32_t epoch) const {
    const CrashContext crash_context(saved.match, saved.step);
    const HostedMap hosted = map_for(saved);
    auto made =
        std::make_unique<HostedMatch>(MatchPlan{.id = saved.match,
                                                .hosted = hosted,
                                                .epoch = epoch,
                                                .keeps_journal = true,
                                                .is_recorded = recorder_.records(hosted.settings)});
    if (const std::optional<Problem> problem = made->match.restore(bytes_of(saved.state))) {
        throw UnfitCheckpoint(problem->text);
    }
    return made;
}

MatchSettings with_empty_timeout(MatchSettings settings) {
    if (settings.empty_timeout == Duration{}) {
        settings.empty_timeout = MatchSettings{}.empty_timeout;
    }
    return settings;
}

}  // namespace tactus::detail
