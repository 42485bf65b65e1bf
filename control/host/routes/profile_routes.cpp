#include <fmt/core.h>

#include <tactus/control/api/profile_json.hpp>
#include <tactus/control/host/routes/profile_routes.hpp>
#include <tactus/match/match_profiler.hpp>

namespace tactus::detail {
namespace {

/// A profile slows its shard, so one that is forgotten stops by itself.
constexpr int usual_profile_seconds = 60;
constexpr int most_profile_seconds = 3600;

Duration profile_length_in(const HttpRequest& request) {
    const Body body = Body::if_any(request, {"seconds"});
    const Json seconds = body.json().value("seconds", Json(usual_profile_seconds));
    if (!seconds.is_number_integer() || seconds < 1 || seconds > most_profile_seconds) {
        body.fail("seconds",
                  fmt::format("must be a whole number from 1 to {}", most_profile_seconds));
    }
    return seconds.get<int>() * 1s;
}

}  // namespace

HttpResponse ProfileRoutes::start_profile(const Call& call, const MatchLock& locked) const {
    const MatchProfiler::Plan plan{profile_length_in(call.request), secure_random<std::uint32_t>()};
    // Afterwards it holds the one that was replaced, which is freed here and not on the shard.
    auto profiler = std::make_shared<MatchProfiler>(locked->map, plan);
    matches.visit(locked->id,
                  [&](Match& running, Instant now) { running.start_profile(profiler, now); });
    return get_profile(call);
}

HttpResponse ProfileRoutes::stop_profile(const Call& call, const MatchLock& locked) const {
    matches.visit(locked->id, [](Match& running, Instant) { running.stop_profile(); });
    return get_profile(call);
}

HttpResponse ProfileRoutes::get_profile(const Call& call) const {
    const std::optional<MatchSummary> match = matches.find(call.match());
    if (!match || match->status >= Match::Status::ended) {
        return answers.for_absent(call);
    }
    ProfileResults results(*match->map);
    std::string_view status;
    matches.visit(match->id, [&](const Match& running, Instant) {
        status = "none";
        if (running.profiler() != nullptr && &running.map() == match->map.get()) {
            results = running.profiler()->results();
            status = running.is_profiled() ? "running" : "stopped";
        }
    });
    if (status.empty()) {
        return answers.for_absent(call);
    }
    Json json{{"status", status}, {"players_reporting", results.players_reporting()}};
    json.update(profile_json(results.describe()));
    return reply(200, json);
}

}  // namespace tactus::detail
