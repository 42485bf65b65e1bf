#include <thread>

#include <fmt/format.h>

#include <tactus/app/loadgen/api_client.hpp>
#include <tactus/app/profile/commands.hpp>
#include <tactus/app/profile/recorded_match.hpp>
#include <tactus/app/profile/tables.hpp>
#include <tactus/control/api/profile_json.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr Duration profile_poll_interval = 500ms;

/// A recording has its map's level and rules, but not how the map was tuned.
HostedMap tuning_for(const Recording& recording, const ProfileRecordingCommand& command,
                     Games games) {
    const GameType& game = recording.game_among(games);
    const MapCatalog catalog(command.maps, games);
    const std::string name = command.map.empty() ? recording.title().map : command.map;
    if (std::ranges::count(catalog.names(), name) == 0) {
        throw InputError(no_such_map(name, catalog.names()) +
                         "; a recording lacks its map's tuning, so give --maps or --map");
    }
    HostedMap hosted = catalog.load(name);
    if (&hosted.map->game() != &game) {
        throw InputError(
            fmt::format(R"(the map "{}" is of the game "{}", and the recording of "{}")",
                        printable(name), hosted.map->game().name, game.name));
    }
    return hosted;
}

/// If the match ends or moves meanwhile, this gives what had been counted by then.
Json await_profile(ApiClient& api, const std::string& match, Json profile) {
    while (profile.at("status") == "running") {
        std::this_thread::sleep_for(profile_poll_interval);
        std::string why_lost = "it has moved";
        try {
            if (Json newer = api.profile(match); newer.at("status") != "none") {
                profile = std::move(newer);
                continue;
            }
        } catch (const ApiRefusal& refusal) {
            why_lost = refusal.what();
        }
        fmt::print(stderr, "The match's profile was cut short: {}\n", why_lost);
        profile["status"] = "stopped";
    }
    return profile;
}

}  // namespace

int ProfileMatchCommand::run(Games /*games*/) const {
    if (!parse_unsigned(match, 16)) {
        throw InputError(fmt::format(
            R"("{}" is not a match's id; for a file, use "simulate --profile" or "replay profile")",
            excerpt(match)));
    }
    ApiClient api(url, api_key_for(url, data_dir));
    Json started = api.start_profile(match, seconds);
    fmt::print(stderr, "Profiling the match for {} s\n", seconds);
    print_profile(await_profile(api, match, std::move(started)), json);
    return 0;
}

int ProfileRecordingCommand::run(Games games) const {
    const Recording recording = Recording::load(file);
    const HostedMap tuning = tuning_for(recording, *this, games);
    print_profile(profile_json(profile_recording(recording, tuning, round_trip_ms * 1ms)), json);
    return 0;
}

}  // namespace tactus::detail
