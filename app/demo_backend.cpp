#include <tactus/app/demo_backend.hpp>
#include <tactus/control/api/answers.hpp>
#include <tactus/control/api/body.hpp>
#include <tactus/control/http/origin.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr int most_bots_in_a_match = 11;
constexpr std::size_t most_demo_matches = 16;

/// Its matches are filled by server bots. Other games' bots connect, as players do.
constexpr std::string_view game_with_server_bots = "outpost";

/// A request calls the API from one of the API's own threads, so other requests must not tie up the
/// remaining threads by waiting long for the lock.
constexpr Duration demo_lock_timeout = 1s;

/// The HTTP status for a match that is full or has ended.
constexpr int conflict = 409;

}  // namespace

void DemoBackend::open(const std::string& url, const std::string& api_key) {
    const std::scoped_lock lock(mutex_);
    url_ = url;
    api_key_ = api_key;
    api_.emplace(url, api_key);
}

void DemoBackend::close() {
    const std::scoped_lock lock(mutex_);
    matches_.clear();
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
        if (request.method == "POST" && request.path == "/demo/tickets") {
            return issue_ticket(request);
        }
    } catch (const ApiRefusal& refusal) {
        return problem(refusal.status, refusal.what());
    }
    return problem(404, "the demo has GET /demo/maps and POST /demo/tickets");
}

HttpResponse DemoBackend::list_maps() {
    Json maps = Json::array();
    for (const RemoteMap& map : api_->maps()) {
        maps.push_back({{"name", map.name}, {"game", map.game}});
    }
    return reply(200, {{"maps", maps}});
}

HttpResponse DemoBackend::issue_ticket(const HttpRequest& request) {
    const Body body(request, {"map", "player"});
    if (body.has("player") && body.player().starts_with("bot-")) {
        return problem(400, "names that start with \"bot-\" are the bots' own; choose another");
    }
    const std::vector<RemoteMap> maps = api_->maps();
    const auto map = std::ranges::find(maps, body.text("map"), &RemoteMap::name);
    if (map == maps.end()) {
        return problem(400, "there is no map \"" + excerpt(body.text("map")) + "\"");
    }
    const auto ticket_for = [&](const DemoMatch& demo_match) {
        const std::string& match = demo_match.id;
        const std::string ticket =
            body.has("player") ? api_->ticket(match, body.player()) : api_->spectator_ticket(match);
        return reply(201, {{"match", match}, {"game", map->game}, {"ticket", ticket}});
    };

    matches_.remove_if([&](const DemoMatch& demo_match) { return api_->has_ended(demo_match.id); });
    for (const DemoMatch& demo_match : matches_) {
        try {
            if (demo_match.map == map->name) {
                return ticket_for(demo_match);
            }
        } catch (const ApiRefusal& refusal) {
            if (refusal.status != conflict) {
                throw;
            }
        }
    }
    if (matches_.size() == most_demo_matches) {
        return problem(503, "every match of the demo is full");
    }
    return ticket_for(start_match(*map));
}

DemoBackend::DemoMatch& DemoBackend::start_match(const RemoteMap& map) {
    if (map.game == game_with_server_bots) {
        return matches_.emplace_back(DemoMatch{map.name, create_filled_match(map), nullptr});
    }
    const LoadPlan plan{.map = map.name,
                        .players = std::clamp(map.max_players / 2, 1, most_bots_in_a_match)};
    auto bots = std::make_unique<LoadRun>(url_, api_key_, plan, games_, signals_);
    bots->add_match();
    return matches_.emplace_back(DemoMatch{map.name, bots->newest_match(), std::move(bots)});
}

/// It ends with its round, so that its bots do not play on for nobody.
std::string DemoBackend::create_filled_match(const RemoteMap& map) const {
    const std::string body = dump_json({{"map", map.name}, {"fill_to", map.max_players}});
    const HttpResponse response = HttpClient(url_, api_key_).request("POST", "/v1/matches", body);
    const Json answer = Json::parse(response.body);
    if (response.status >= 300) {
        throw ApiRefusal(response.status, answer.at("detail").get<std::string>());
    }
    return answer.at("id").get<std::string>();
}

}  // namespace tactus::detail
