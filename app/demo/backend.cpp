#include <tactus/app/demo/backend.hpp>
#include <tactus/control/http/origin.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// A request calls the API from one of the API's own threads, so other requests must not tie up the
/// remaining threads by waiting long for the lock.
constexpr Duration demo_lock_timeout = 1s;

/// The HTTP status for a match that is full or has ended.
constexpr int conflict = 409;

}  // namespace

void DemoBackend::open(const std::string& url, const std::string& api_key) {
    const std::scoped_lock lock(mutex_);
    matches_.emplace(api_.emplace(url, api_key), games_, signals_);
}

void DemoBackend::close() {
    const std::scoped_lock lock(mutex_);
    matches_.reset();
    api_.reset();
}

HttpResponse DemoBackend::answer(const HttpRequest& request) {
    if (!has_allowed_origin(request, {})) {
        return problem(403, "the demo serves only its own pages");
    }
    const std::unique_lock lock(mutex_, std::chrono::system_clock::now() + demo_lock_timeout);
    if (!lock || !api_) {
        return problem(503, "the demo is busy; try again");
    }
    try {
        if (request.method == "GET" && request.path == "/demo/maps") {
            return list_maps();
        }
        if (request.method == "GET" && request.path == "/demo/bank") {
            return tell_balance(request);
        }
        if (request.method == "POST" && request.path == "/demo/tickets") {
            return issue_ticket(request);
        }
    } catch (const ApiRefusal& refusal) {
        return problem(refusal.status, refusal.what());
    }
    return problem(404, "the demo has GET /demo/maps, GET /demo/bank and POST /demo/tickets");
}

HttpResponse DemoBackend::list_maps() {
    Json listed = Json::array();
    for (const RemoteMap& map : api_->maps()) {
        listed.push_back({{"name", map.name}, {"game", map.game}});
    }
    return reply(200, {{"maps", listed}});
}

HttpResponse DemoBackend::tell_balance(const HttpRequest& request) {
    const auto player = request.query.find("player");
    if (player == request.query.end()) {
        return problem(400, "say whose gold, as in /demo/bank?player=ada");
    }
    return reply(200, {{"gold", bank_.balance_of(player->second, *api_)}});
}

HttpResponse DemoBackend::issue_ticket(const HttpRequest& request) {
    const Body body(request, {"map", "player", "resume"});
    const std::string player = body.has("player") ? body.player() : "";
    if (player.starts_with("bot-")) {
        return problem(400, "names that start with \"bot-\" are the bots' own; choose another");
    }
    const std::vector<RemoteMap> known = api_->maps();
    const auto map = std::ranges::find(known, body.text("map"), &RemoteMap::name);
    if (map == known.end()) {
        return problem(400, "there is no map \"" + excerpt(body.text("map")) + "\"");
    }

    if (!player.empty()) {
        if (const auto ticket = return_to_seat(*map, player, body.flag("resume"))) {
            return *ticket;
        }
    }
    for (const std::string& match : matches_->running(*map)) {
        if (const auto ticket = ticket_for(*map, match, player)) {
            return *ticket;
        }
    }
    return ticket_for(*map, matches_->start(*map), player)
        .value_or(problem(conflict, "the map has no place left beside its bots"));
}

std::optional<HttpResponse> DemoBackend::return_to_seat(const RemoteMap& map,
                                                        const std::string& player, bool resumes) {
    const Json seats = api_->get("players/" + percent_encoded(player)).at("seats");
    std::optional<HttpResponse> ticket;
    for (const Json& seat : seats) {
        const Json& match = seat.at("match");
        const auto id = match.at("id").get<std::string>();
        const bool is_in_world = map.game == game_with_portals && match.at("game") == map.game;
        if (match.at("map") == map.name || (is_in_world && resumes)) {
            ticket = ticket ? ticket : ticket_for(map, id, player);
            if (!ticket && is_in_world) {
                throw HttpError(503, "the player is between two maps; try again");
            }
        } else if (is_in_world) {
            // A portal takes nobody to a match that has their name already. It would make another.
            api_->post("matches/" + id + "/kick", {{"player", player}});
        }
    }
    return ticket;
}

std::optional<HttpResponse> DemoBackend::ticket_for(const RemoteMap& map, const std::string& match,
                                                    const std::string& player) {
    try {
        const std::string ticket =
            player.empty() ? api_->spectator_ticket(match) : api_->ticket(match, player);
        return reply(201, {{"match", match}, {"game", map.game}, {"ticket", ticket}});
    } catch (const ApiRefusal& refusal) {
        if (refusal.status != conflict) {
            throw;
        }
        return {};
    }
}

}  // namespace tactus::detail
