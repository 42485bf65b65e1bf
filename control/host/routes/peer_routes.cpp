#include <tactus/control/api/answers.hpp>
#include <tactus/control/api/requests.hpp>
#include <tactus/control/host/routes/peer_routes.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

HttpResponse PeerRoutes::resume(const Call& call) const {
    const Body body(call.request, {"epoch", "frozen_at"});
    const auto epoch = static_cast<std::uint32_t>(body.count("epoch", UINT32_MAX - 1));
    const Step frozen_at{static_cast<std::int64_t>(body.count("frozen_at", max_step_number))};
    if (is_lone || !status.takes_matches()) {
        return problem(503, "this host takes no matches");
    }
    try {
        const int shard = starter.resume(
            call.match(), epoch, body.has("frozen_at") ? std::optional(frozen_at) : std::nullopt);
        return {.headers = {{shard_header, std::to_string(shard)}}};
    } catch (const TakeoverRefused& error) {
        return problem(409, error.what());
    } catch (const BadCheckpoint& error) {
        log(LogLevel::error, "match " + call.subject + ": not resumed: " + error.what());
        return problem(422, error.what());
    }
}

HttpResponse PeerRoutes::arrive(const Call& call) const {
    const Body body(call.request, {"player", "team", "luggage", "build", "serial", "outcome"});
    if (body.has("outcome")) {
        const bool has_left = body.text("outcome") == "left";
        return travel.settle(call.match(), body.count("serial", UINT64_MAX), has_left)
                   ? HttpResponse{}
                   : problem(404, "this host does not run the match");
    }
    PlayerInfo player{std::string_view(body.player()),
                      static_cast<Team>(body.count("team", max_teams - 1))};
    const std::optional<std::string> luggage = percent_decoded(body.text("luggage"));
    if (!luggage || !player.luggage.assign(bytes_of(*luggage))) {
        body.fail("luggage", "is malformed or too long");
    }
    const std::optional<TravelDestination> seat =
        travel.receive(call.match(), body.count("build", UINT64_MAX), player,
                       body.count("serial", UINT64_MAX) | 1);
    return seat ? reply(201, {{"seat", seat->grant.seat.index}, {"shard", seat->shard}})
                : problem(409, "the match has no seat for them");
}

}  // namespace tactus::detail
